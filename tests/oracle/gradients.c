/* Gradients in graphs and cases: their refusals, their cost and their expansion. */
#include "oracle/case/edit.h"
#include "oracle/case/expand.h"
#include "oracle/support/files.h"
#include "tests/support/support.h"

#define XY "lockstep 6\nx = input [3] {1, 2, 3}\ng = param [3] {1, 1, 2}\ny = mul x x\n"

static void a_gradient_that_does_not_fit_is_refused(void **state) {
    static const struct {
        const char *nodes;
        ls_status kind;
        const char *words;
    } samples[] = {
        {"d = gradient x y", LS_BAD_ARITY, "pairs of a y and its dy"},
        {"d = gradient x y g y", LS_BAD_ARITY, "not 4 parents"},
        {"h = param [] {1}\nd = gradient x y h", LS_SHAPE_MISMATCH, "a y is [3], but its dy is []"},
        {"h = cast g type=f16\nd = gradient x y h", LS_TYPE_MISMATCH, "its dy is f16[3]"},
        {"b = less x g\nd = gradient x b b", LS_TYPE_MISMATCH, "must be a float"},
        {"b = less x g\nd = gradient b y g", LS_TYPE_MISMATCH, "takes no bool"},
        {"d = gradient x y g\ne = gradient x d g", LS_BAD_PARENT, "no second derivatives"},
        {"d = gradient x y g\nk = detach d\nm = mul k x\ne = gradient x m d", LS_OK, ""},
        {"v = param [16777217] iota\nw = windows v window=[1]\nd = gradient v w w", LS_TOO_LARGE,
         "over 2^24"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        test_case *c = parse(path_of(XY "%s", samples[i].nodes).text);
        ls_error refusal = case_refusal(c);
        assert_int_equal(refusal.kind, samples[i].kind);
        assert_contains(refusal.message, samples[i].words);
        case_free(c);
    }
}

static void a_direct_call_has_no_gradient(void **state) {
    const ls_tensor *one = present(ls_tensor_new(0, NULL, NULL));
    ls_error error;
    assert_null(ls_apply(LS_OP_GRADIENT, (const ls_tensor *[]){one, one, one}, 3, NULL, 0, NULL,
                         NULL, &error));
    assert_int_equal(error.kind, LS_BAD_ARGUMENT);
    ls_tensor_free((ls_tensor *)one);
}

/* The nodes of a chain of products, with the gradient for each of its params. */
static size_t nodes_for_chain(int64_t length) {
    ls_graph *graph = present(ls_graph_new(NULL));
    int64_t y = ls_graph_input(graph, EXTENTS(2), NULL);
    for (int64_t i = 0; i < length; i++)
        y = ls_graph_add(graph, LS_OP_MUL, IDS(y, ls_graph_param(graph, EXTENTS(2), NULL)), NULL, 0,
                         NULL);
    for (int64_t param = 1; param < y; param += 2)
        assert_true(ls_graph_add(graph, LS_OP_GRADIENT, IDS(param, y, 0), NULL, 0, NULL) > y);
    size_t nodes = graph->node_count;
    ls_graph_free(graph);
    return nodes;
}

static void gradients_of_the_same_ys_share_their_steps(void **state) {
    assert_in_range(nodes_for_chain(2000), 4 * 2000, 5 * 2000);
}

static void the_lists_of_ys_are_limited(void **state) {
    ls_graph *graph = present(ls_graph_new(NULL));
    ls_error error = {LS_OK};
    int lists = 0;
    for (int64_t x = ls_graph_input(graph, 0, NULL, NULL); error.kind == LS_OK; lists++) {
        int64_t dy = ls_graph_param(graph, 0, NULL, NULL);
        ls_graph_add(graph, LS_OP_GRADIENT, IDS(x, x, dy), NULL, 0, &error);
    }
    assert_int_equal(error.kind, LS_TOO_LARGE);
    assert_int_equal(lists, 257);
    ls_graph_free(graph);
}

static void the_backward_graph_is_a_case_with_the_same_values(void **state) {
    test_case *c = parse(XY "unread = param [] {5}\nd = gradient x y g x g\n"
                            "e = gradient y y g x g\nagain = gradient x y g x g\n"
                            "none = gradient unread y g x g\noutput d e again none\n"
                            "expect d [3] {3, 5, 14}\nexpect e [3] {1, 1, 2}\n"
                            "expect again [3] {3, 5, 14}\nexpect none [] {0}");
    instance built;
    assert_true(instance_open(&built, c));
    test_case *expanded = case_expand(&built, only_op(LS_OP_GRADIENT), 0, c->node_count);
    assert_false(case_has_gradient(expanded));
    const test_case *both[] = {c, expanded};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        verdict v;
        check_case(both[i], &(check_options){.backend = &fast_backend, .max_memory = 0x1p30}, &v);
        assert_int_equal(v.outcome, OUTCOME_OK);
    }
    case_free(expanded);
    instance_close(&built);
    case_free(c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gradient_that_does_not_fit_is_refused),
        cmocka_unit_test(a_direct_call_has_no_gradient),
        cmocka_unit_test(gradients_of_the_same_ys_share_their_steps),
        cmocka_unit_test(the_lists_of_ys_are_limited),
        cmocka_unit_test(the_backward_graph_is_a_case_with_the_same_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
