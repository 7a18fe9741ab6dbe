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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_chain_needs_few_tensors_and_only_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
