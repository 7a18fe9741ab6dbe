/* Each part of the check must be able to fail: a backend that misbehaves in one way gets that
 * verdict. */
#include "tests/support/support.h"

#include "lib/tensor/error.h"
#include "lib/tensor/poison.h"
#include "oracle/backends/buffer.h"

#include <fenv.h>
#include <math.h>

#define ONE_OP "lockstep 1\nx = input [4] {nan, 0, 1e-40, 1}\ny = detach x\n"

/* Is called after the fast runtime has done its work. */
static void (*sabotage)(const backend_request *request);

static backend_status run_badly(const void *program, const backend_request *request,
                                ls_error *error) {
    backend_status status = fast_backend.run(program, request, error);
    sabotage(request);
    return status;
}

static verdict verdict_with(void (*after)(const backend_request *), const char *text) {
    backend bad = fast_backend;
    bad.run = run_badly;
    sabotage = after;
    return verdict_of(text, &bad);
}

static struct {
    int cell;
    uint32_t word;
} planted;

static void plant(const backend_request *request) {
    float *cell = request->outputs[0]->cells + planted.cell;
    LS_UNPOISON(cell, sizeof *cell);
    *cell = ls_cell_of(planted.word);
}

static void a_wrong_word_is_named(void **state) {
    static const struct {
        int cell;
        uint32_t word;
        mismatch kind;
    } samples[] = {
        {0, 0, MISMATCH_NAN_LOST},
        {0, 0xffc00000, MISMATCH_NAN_PAYLOAD},
        {1, LS_WORD_SIGN, MISMATCH_ZERO_SIGN},
        {2, 0, MISMATCH_FLUSHED},
        {3, LS_WORD_NAN, MISMATCH_NAN_MADE},
        {3, LS_WORD_ONE + 1, MISMATCH_ROUNDING},
        {3, 0, MISMATCH_WRONG_VALUE},
        {3, UNWRITTEN_WORD, MISMATCH_UNWRITTEN},
        {4, 1, MISMATCH_DIRTY_PADDING},
        {-1, 0, MISMATCH_DIRTY_PADDING},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        planted.cell = samples[i].cell;
        planted.word = samples[i].word;
        verdict v = verdict_with(plant, ONE_OP "setup offset=2");
        assert_int_equal(v.outcome, OUTCOME_DIVERGENCE);
        assert_int_equal(v.mismatch, samples[i].kind);
        assert_string_equal(v.node, "y");
        if (v.mismatch != MISMATCH_DIRTY_PADDING)
            assert_int_equal(v.table.cells[0].coordinates.at[0], planted.cell);
    }
}

static void change_input(const backend_request *request) {
    request->inputs[0]->cells[1] = 5;
}

static void change_rounding(const backend_request *request) {
    fesetround(FE_DOWNWARD);
}

static void side_effects_are_caught(void **state) {
    assert_int_equal(verdict_with(change_input, ONE_OP).mismatch, MISMATCH_CHANGED_INPUT);
    assert_int_equal(verdict_with(change_rounding, ONE_OP).mismatch, MISMATCH_CHANGED_CONTROL);
    assert_int_equal(fegetround(), FE_TONEAREST);
}

static void fail_on_last_variant(const backend_request *request) {
    if (!fast_backend.variant_name(request->variant + 1))
        request->outputs[0]->cells[3] = 7;
}

static void fail_in_second_run(const backend_request *request) {
    if (request->inputs[0]->cells[0] == 0)
        request->outputs[0]->cells[0] = 7;
}

static void every_variant_and_run_is_compared(void **state) {
    assert_string_equal(verdict_with(fail_on_last_variant, ONE_OP).wrong_on, "portable");
    assert_int_equal(verdict_with(fail_in_second_run, ONE_OP).outcome, OUTCOME_OK);
    assert_int_equal(verdict_with(fail_in_second_run, ONE_OP "setup runs=3").run, 1);
}

static void fail_backwards(const backend_request *request) {
    if (request->inputs[0]->strides[0] < 0)
        request->outputs[0]->cells[3] = 7;
}

static void stepped_operands_also_lie_backwards(void **state) {
    assert_int_equal(verdict_with(fail_backwards, ONE_OP).outcome, OUTCOME_OK);
    assert_int_equal(verdict_with(fail_backwards, ONE_OP "setup layout=stepped").by.stepping, 1);
}

static bool has_op(const test_case *c, ls_op op) {
    for (size_t id = 0; id < c->node_count; id++)
        if (c->nodes[id].op == op)
            return true;
    return false;
}

static void fail_with_relu(const backend_request *request) {
    if (has_op(request->c, LS_OP_RELU))
        request->outputs[0]->cells[0] = 7;
}

static void fail_with_relu_and_exp(const backend_request *request) {
    if (has_op(request->c, LS_OP_EXP))
        fail_with_relu(request);
}

static void the_first_bad_node_is_located(void **state) {
    const char *chain =
        "lockstep 1\nx = input [2] iota\na = neg x\nb = relu a\nc = exp b\nd = neg c";
    verdict v = verdict_with(fail_with_relu, chain);
    assert_string_equal(v.statement, "b = relu a");
    assert_int_equal(v.at.line, 4);
    assert_string_equal(verdict_with(fail_with_relu_and_exp, chain).together, "b c");
}

static backend_status apply_nothing(const case_node *node, const backend_request *request,
                                    ls_error *error) {
    return BACKEND_DONE;
}

static backend_status refuse_all(const backend *self, const test_case *c, const ls_graph *graph,
                                 void **lowered, ls_error *error) {
    ls_error_set(error, LS_TOO_LARGE, "no");
    return BACKEND_ERROR;
}

static const ls_shape *rank_0(const void *program, size_t output) {
    static const ls_shape shape;
    return &shape;
}

static void direct_calls_shapes_and_refusals_are_compared(void **state) {
    const char *refused = ONE_OP "z = swap y depth=0\nexpect error bad-axis";
    backend bad = fast_backend;
    bad.apply = apply_nothing;
    verdict v = verdict_of(ONE_OP, &bad);
    assert_true(v.by.direct && v.mismatch == MISMATCH_UNWRITTEN);
    assert_int_equal(verdict_of(refused, &bad).mismatch, MISMATCH_REFUSAL);
    bad = fast_backend;
    bad.output_shape = rank_0;
    assert_int_equal(verdict_of(ONE_OP, &bad).mismatch, MISMATCH_WRONG_SHAPE);
    bad.lower = refuse_all;
    assert_int_equal(verdict_of(ONE_OP, &bad).mismatch, MISMATCH_REFUSAL);
    assert_int_equal(verdict_of(refused, &bad).mismatch, MISMATCH_REFUSAL);
}

static void expectations_can_fail(void **state) {
    static const char *const texts[] = {
        ONE_OP "expect x [4] {nan, -0, 1e-40, 1}",   ONE_OP "expect y [1,4] {nan, 0, 1e-40, 1}",
        ONE_OP "expect y [4] xxh3=0000000000000000", ONE_OP "expect error bad-axis",
        ONE_OP "z = neg x x\nexpect error bad-axis",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(verdict_of(texts[i], &fast_backend).outcome, OUTCOME_FAILED_EXPECT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_word_is_named),
        cmocka_unit_test(side_effects_are_caught),
        cmocka_unit_test(every_variant_and_run_is_compared),
        cmocka_unit_test(stepped_operands_also_lie_backwards),
        cmocka_unit_test(the_first_bad_node_is_located),
        cmocka_unit_test(direct_calls_shapes_and_refusals_are_compared),
        cmocka_unit_test(expectations_can_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
