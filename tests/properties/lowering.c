/* The properties of the IR, of lowering and of the shape ops. */
#include "tests/support/support.h"

#include "fuzz/generate/gradients.h"
#include "fuzz/generate/indices.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "lib/fast/view.h"
#include "lib/ir/builder.h"
#include "lib/ref/denote.h"
#include "oracle/check/report.h"

static bool any_op(ls_op op) {
    return true;
}

static const profile everything = {
    .allows = any_op, .most_ops = 12, .layer_percent = 50, .special_percent = 30};

static void lowering_preserves_meaning(void **state) {
    bool seen[LS_OP_TOTAL] = {false};
    int judged = 0;
    FOR_SEEDS(d, 600) {
        draft made = draft_start(&d, &everything, 120);
        ls_shape shape = random_shape(&d, 40);
        add_random_source(&made, &shape);
        add_random_ops(&made, 10);
        draw_gradients(&made, NULL);
        for (size_t id = 0; id < made.c->node_count; id++)
            seen[made.c->nodes[id].op] = made.is_output[id] = true;
        draft_seal(&made);
        assert_true(fit_indices(&made, 0));
        verdict v;
        check_case(made.c, &(check_options){.backend = &fast_backend, .max_memory = 0x1p30}, &v);
        bool overflows = v.outcome == OUTCOME_DECLINED && strstr(v.message, "more than 32 bits");
        if (v.outcome != OUTCOME_OK && !overflows) {
            report_verdict(stderr, "generated", &v);
            fail();
        }
        judged += !overflows;
        case_free(made.c);
    }
    assert_in_range(judged, 570, 600);
    for (int op = 0; op < LS_OP_TOTAL; op++)
        assert_true(seen[op]);
}

/* An input of `shape`, and then `length` negations in a chain. */
static ls_graph *chain(const ls_shape *shape, int64_t length) {
    ls_graph *graph = present(ls_graph_new(NULL));
    assert_int_equal(ls_graph_input(graph, (size_t)shape->rank, shape->extents, NULL), 0);
    for (int64_t id = 0; id < length; id++)
        assert_int_equal(ls_graph_add(graph, LS_OP_NEG, &id, 1, NULL, 0, NULL), id + 1);
    return graph;
}

/* Frees the graph. */
static void assert_both_refuse(ls_graph *graph, ls_status kind, int64_t node, const char *words) {
    ls_error errors[2];
    assert_null(ls_lower(graph, IDS(0), &errors[0]));
    assert_null(ls_ref_denote(graph, NULL, &errors[1]));
    for (int i = 0; i < 2; i++) {
        assert_int_equal(errors[i].kind, kind);
        assert_int_equal(errors[i].node, node);
        assert_contains(errors[i].message, words);
    }
    ls_graph_free(graph);
}

static void input_impossible(void **state) {
    FOR_SEEDS(d, 100) {
        ls_shape shape = random_shape(&d, 50);
        int64_t length = random_between(&d, 0, 20);
        ls_graph *graph = chain(&shape, length);
        assert_int_equal(ls_graph_input(graph, (size_t)shape.rank, shape.extents, NULL), -1);
        ls_node forced = graph->nodes[0];
        assert_int_equal(ls_graph_record(graph, &forced, true, NULL), LS_MISPLACED_INPUT);
        assert_both_refuse(graph, LS_MISPLACED_INPUT, length + 1, "only the first node");
    }
}

/* The builder refuses such graphs, so these are damaged after it is done. */
static void typed_index(void **state) {
    FOR_SEEDS(d, 100) {
        ls_shape shape = {2, {random_between(&d, 2, 9), 3}};
        int64_t length = random_between(&d, 1, 20);
        int64_t victim = random_between(&d, 1, length);
        ls_graph *graph = chain(&shape, length);
        int64_t stray = chance(&d, 50) ? victim + random_between(&d, 0, 30) : -victim;
        graph->nodes[victim].parents.items = &stray;
        assert_both_refuse(graph, LS_BAD_PARENT, victim, "is not an earlier node");

        graph = chain(&shape, 0);
        int64_t row = ls_graph_param(graph, EXTENTS(3), NULL);
        int64_t sum = ls_graph_add(graph, LS_OP_ADD, IDS(0, 0), NULL, 0, NULL);
        ls_graph_node(graph, sum)->parents.items = (int64_t[]){0, row}; // with no broadcast
        assert_both_refuse(graph, LS_SHAPE_MISMATCH, sum, "parent 2 has shape [3]");
    }
}

/* The op in a graph of two nodes, on the fast runtime, which must agree with the reference. */
static ls_tensor *through_graph(ls_op op, const ls_attrs *attrs, const ls_tensor *input) {
    ls_graph *graph = chain(&input->shape, 0);
    ls_attr packed[LS_KEY_TOTAL];
    size_t count = ls_attrs_pack(attrs, op, packed);
    assert_int_equal(ls_graph_add(graph, op, IDS(0), packed, count, NULL), 1);
    ls_program *program = present(ls_lower(graph, IDS(1), NULL));
    ls_tensor *result = NULL;
    assert_int_equal(ls_run(program, &input, 1, &result, 1, NULL, NULL), LS_OK);
    ls_tensor **values = present(ls_ref_denote(graph, &input, NULL));
    assert_same_tensor(result, values[1]);
    ls_ref_values_free(graph, values);
    ls_program_free(program);
    ls_graph_free(graph);
    return result;
}

static void detach(void **state) {
    FOR_SEEDS(d, 300) {
        ls_shape shape = random_shape(&d, 100);
        ls_tensor *input = random_tensor(&d, &shape);
        ls_tensor *result = through_graph(LS_OP_DETACH, &(ls_attrs){0}, input);
        assert_same_tensor(result, input);
        ls_tensor_free(result);
        ls_tensor_free(input);
    }
    verdict v = verdict_of("lockstep 1\nx = input [2] iota\ny = detach x -> [1,2]", &fast_backend);
    assert_int_equal(v.refusal, LS_SHAPE_MISMATCH);
}

static void shape_ops(void **state) {
    static const ls_op ops[] = {LS_OP_RESHAPE, LS_OP_FLATTEN, LS_OP_BROADCAST_TO, LS_OP_SUM};
    FOR_SEEDS(d, 800) {
        ls_op op = RANDOM_ITEM(&d, ops);
        ls_shape shape = random_shape(&d, 60);
        ls_shape target =
            op == LS_OP_RESHAPE ? regrouped_shape(&d, &shape) : widened_shape(&d, &shape, 300);
        ls_attrs attrs = {.of[LS_KEY_SHAPE].list = ls_shape_as_list(&target)};
        ls_tensor *input = random_tensor(&d, &shape);
        ls_tensor *lowered = through_graph(op, &attrs, input);
        ls_tensor *direct = apply(op, &attrs, input, NULL, NULL);
        assert_same_tensor(lowered, direct);
        ls_tensor_free(lowered);
        ls_tensor_free(direct);
        ls_tensor_free(input);
    }
}

static void swaps(void **state) {
    FOR_SEEDS(d, 400) {
        ls_shape shape = random_shape(&d, 300);
        int64_t axes[LS_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
        shuffle(&d, axes, (size_t)shape.rank);
        ls_attrs attrs = {.of[LS_KEY_AXES].list = {(size_t)shape.rank, axes}};
        ls_tensor *value = random_tensor(&d, &shape);
        ls_tensor *permuted = through_graph(LS_OP_PERMUTE, &attrs, value);

        int depths[LS_MAX_SWAPS];
        int count = ls_swaps_for(attrs.of[LS_KEY_AXES].list, depths);
        for (int i = 0; i < count; i++) {
            attrs.of[LS_KEY_DEPTH].integer = depths[i];
            ls_tensor *swapped = through_graph(LS_OP_SWAP, &attrs, value);
            ls_tensor_free(value);
            value = swapped;
        }
        assert_same_tensor(value, permuted);
        ls_tensor_free(value);
        ls_tensor_free(permuted);
    }
}

static void concat_extent(void **state) {
    FOR_SEEDS(d, 300) {
        ls_tensor *parts[5];
        size_t count = random_index(&d, 6);
        ls_shape shape = {2, {0, random_between(&d, 0, 5)}};
        int64_t total = 0;
        for (size_t i = 0; i < count; i++) {
            total += shape.extents[0] = random_between(&d, 0, 6);
            parts[i] = random_tensor(&d, &shape);
        }
        ls_tensor *whole = present(ls_apply(LS_OP_CONCAT, (const ls_tensor *const *)parts, count,
                                            &(ls_attr){.key = LS_KEY_AXIS}, 1, NULL, NULL, NULL));
        assert_int_equal(ls_tensor_extents(whole)[0], total);
        int64_t p = 0;
        for (size_t i = 0; i < count; i++) {
            for (int64_t cell = 0; cell < parts[i]->count; cell++)
                assert_int_equal(ls_word_of(whole->cells[p++]), ls_word_of(parts[i]->cells[cell]));
            ls_tensor_free(parts[i]);
        }
        ls_tensor_free(whole);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lowering_preserves_meaning),
        cmocka_unit_test(input_impossible),
        cmocka_unit_test(typed_index),
        cmocka_unit_test(detach),
        cmocka_unit_test(shape_ops),
        cmocka_unit_test(swaps),
        cmocka_unit_test(concat_extent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
