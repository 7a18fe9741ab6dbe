/* What a lowered program allocates. The linker sends the library's calls through these wrappers. */
#include "tests/support/support.h"

#include <stdatomic.h>

static atomic_size_t calls, bytes;

// NOLINTBEGIN(bugprone-reserved-identifier)
#define COUNTED(name, parameters, arguments, size)                                                 \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        calls++;                                                                                   \
        bytes += (size);                                                                           \
        return __real_##name arguments;                                                            \
    }
COUNTED(malloc, (size_t size), (size), size)
COUNTED(calloc, (size_t count, size_t size), (count, size), (count * size))
COUNTED(realloc, (void *old, size_t size), (old, size), size)
COUNTED(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
// NOLINTEND(bugprone-reserved-identifier)

enum {
    CELLS = 1 << 14,
    LINKS = 500,
};

/* No two values have the same size, and no two neighbours can be fused. */
static void a_long_chain_needs_few_tensors_and_only_once(void **state) {
    ls_graph *graph = present(ls_graph_new(NULL));
    int64_t last = ls_graph_input(graph, EXTENTS(CELLS), NULL);
    for (int i = 0; i < LINKS; i++) {
        ls_attr all_but_one[] = {{LS_KEY_AXIS}, {LS_KEY_START, .integer = 1}};
        last = ls_graph_add(graph, LS_OP_SLICE, &last, 1, all_but_one, 2, NULL);
        last = ls_graph_add(graph, LS_OP_NEG, &last, 1, NULL, 0, NULL);
    }
    ls_program *program = present(ls_lower(graph, &last, 1, NULL));
    ls_tensor *x = present(ls_tensor_new(EXTENTS(CELLS), NULL));
    ls_tensor *y = present(ls_tensor_new(EXTENTS(CELLS - LINKS), NULL));
    for (int run = 0; run < 3; run++) {
        x->cells[CELLS - 1] = (float)run;
        calls = bytes = 0;
        assert_int_equal(
            ls_run(program, (const ls_tensor *[]){x}, 1, &y, 1, &(ls_schedule){.threads = 1}, NULL),
            LS_OK);
        assert_true(y->cells[CELLS - LINKS - 1] == (float)run);
        if (run == 0)
            assert_in_range(bytes, sizeof(float) * CELLS, sizeof(float) * CELLS * 3);
        else
            assert_int_equal(calls, 0);
    }
    ls_tensor_free(y);
    ls_tensor_free(x);
    ls_program_free(program);
    ls_graph_free(graph);
}

static float cell_in(ls_type type, int number) {
    return ls_is_float(type) ? (float)number : ls_integer_cell(number);
}

/* The matrix of these windows would hold each cell of x 49 times. */
static void assert_convolves_in_little_memory(ls_type type, bool is_transposed) {
    ls_tensor *x = present(ls_tensor_new(EXTENTS(2, 4, 48, 48), NULL));
    ls_tensor *w = present(ls_tensor_new(EXTENTS(4, 2, 7, 7), NULL));
    x->shape.type = w->shape.type = type;
    x->cells[x->count - 1] = cell_in(type, 3);
    w->cells[w->count - 1 - 49 / 2] = cell_in(type, 5); // the middle of the last window
    ls_attr attrs[] = {{LS_KEY_PADS, .list = (int64_t[]){3, 3, 3, 3}, .length = 4},
                       {LS_KEY_GROUPS, .integer = 2},
                       {LS_KEY_TRANSPOSED, .integer = is_transposed}};
    bytes = 0;
    ls_tensor *y = present(ls_apply(LS_OP_CONV, (const ls_tensor *[]){x, w}, 2, attrs,
                                    COUNT_OF(attrs), NULL, &(ls_schedule){.threads = 1}, NULL));
    size_t image = sizeof(float) * (size_t)x->count;
    assert_in_range(bytes, image, 7 * image);
    assert_true(ls_number_of(y->shape.type, y->cells[y->count - 1]) == 15);
    ls_tensor_free(y);
    ls_tensor_free(w);
    ls_tensor_free(x);
}

static void a_convolution_builds_no_matrix_of_its_windows(void **state) {
    static const ls_type types[] = {LS_F32, LS_BF16, LS_I8};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        assert_convolves_in_little_memory(types[i], false);
        assert_convolves_in_little_memory(types[i], true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_chain_needs_few_tensors_and_only_once),
        cmocka_unit_test(a_convolution_builds_no_matrix_of_its_windows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
