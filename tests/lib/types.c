/* Types in the public API. */
#include "tests/support/support.h"

static ls_error error;

static ls_tensor *integers(ls_type type, int32_t first, int32_t second) {
    ls_tensor *tensor = present(ls_tensor_new(EXTENTS(2), NULL));
    memcpy(ls_tensor_cells(tensor), (int32_t[]){first, second}, 2 * sizeof first);
    assert_int_equal(ls_tensor_set_type(tensor, type, NULL), LS_OK);
    return tensor;
}

static void a_result_gets_its_type(void **state) {
    ls_tensor *bytes = integers(LS_U8, 200, 255);
    ls_tensor *into = present(ls_tensor_new(0, NULL, NULL));
    assert_ptr_equal(ls_binary(LS_OP_MATMUL, bytes, bytes, into, NULL, &error), into);
    assert_int_equal(ls_tensor_type(into), LS_I32);
    assert_int_equal(ls_integer_of(into->cells[0]), 200 * 200 + 255 * 255);
    ls_tensor *joined = present(ls_apply(LS_OP_CONCAT, (const ls_tensor *[]){bytes, bytes}, 2,
                                         &(ls_attr){LS_KEY_AXIS}, 1, NULL, NULL, &error));
    assert_int_equal(ls_tensor_type(joined), LS_U8);
    ls_tensor_free(joined);
    ls_tensor_free(into);
    ls_tensor_free(bytes);
}

static void wrong_types_are_refused(void **state) {
    ls_tensor *bytes = integers(LS_I8, 1, 2);
    ls_tensor *floats = present(ls_tensor_new(EXTENTS(2), NULL));
    const ls_tensor *parent = floats;
    assert_null(ls_binary(LS_OP_ADD, bytes, floats, NULL, NULL, &error));
    assert_int_equal(error.kind, LS_TYPE_MISMATCH);
    assert_null(ls_apply(LS_OP_CAST, &parent, 1, &(ls_attr){LS_KEY_TYPE, .integer = LS_TYPE_TOTAL},
                         1, NULL, NULL, &error));
    assert_int_equal(error.kind, LS_BAD_ARGUMENT);
    assert_int_equal(ls_tensor_set_type(floats, (ls_type)LS_TYPE_TOTAL, NULL), LS_BAD_ARGUMENT);
    assert_int_equal(ls_tensor_set_type(NULL, LS_F16, NULL), LS_BAD_ARGUMENT);

    ls_graph *graph = ls_graph_new(NULL);
    assert_true(ls_graph_source(graph, LS_OP_NEG, bytes, NULL) < 0);
    assert_true(ls_graph_source(graph, LS_OP_INPUT, NULL, NULL) < 0);
    assert_int_equal(ls_graph_source(graph, LS_OP_INPUT, bytes, NULL), 0);
    assert_int_equal(ls_graph_source(graph, LS_OP_CONST, bytes, NULL), 1);
    assert_int_equal(ls_graph_add(graph, LS_OP_MUL, IDS(0, 1), NULL, 0, NULL), 2);
    ls_program *program = present(ls_lower(graph, IDS(2), NULL));
    ls_tensor *result = NULL;
    assert_int_equal(ls_run(program, &parent, 1, &result, 1, NULL, &error), LS_TYPE_MISMATCH);
    assert_int_equal(ls_run(program, (const ls_tensor *[]){bytes}, 1, &result, 1, NULL, NULL),
                     LS_OK);
    assert_int_equal(ls_integer_of(result->cells[1]), 4);
    ls_tensor_free(result);
    ls_program_free(program);
    ls_graph_free(graph);
    ls_tensor_free(floats);
    ls_tensor_free(bytes);
}

/* No case can ask this of the fast runtime, since the reference refuses first. */
static void an_i64_is_refused_just_past_32_bits(void **state) {
    static const struct {
        ls_op op;
        int32_t left, fitting, too_far;
    } samples[] = {{LS_OP_ADD, INT32_MAX - 1, 1, 2}, {LS_OP_SUB, -INT32_MAX + 1, 1, 2},
                   {LS_OP_MUL, 46341, 46340, 46341}, {LS_OP_MUL, 65536, 1, 65536},
                   {LS_OP_MATMUL, 1 << 30, 1, 2},    {LS_OP_MATMUL, 1 << 30, -1, -2}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        for (int is_too_far = 0; is_too_far < 2; is_too_far++) {
            ls_tensor *left = integers(LS_I64, 0, samples[i].left);
            ls_tensor *right =
                integers(LS_I64, 0, is_too_far ? samples[i].too_far : samples[i].fitting);
            error.kind = LS_OK;
            ls_tensor *result = ls_binary(samples[i].op, left, right, NULL, NULL, &error);
            assert_int_equal(result == NULL, is_too_far);
            assert_int_equal(error.kind, is_too_far ? LS_PAST_32_BITS : LS_OK);
            ls_tensor_free(result);
            ls_tensor_free(left);
            ls_tensor_free(right);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_gets_its_type),
        cmocka_unit_test(wrong_types_are_refused),
        cmocka_unit_test(an_i64_is_refused_just_past_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
