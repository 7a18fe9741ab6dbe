/* The generator's typed cases: what they reach, and that they keep to what was asked for. */
#include "tests/fuzz/mutants.h"

#include "fuzz/generate/large.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/generate/types.h"
#include "fuzz/targets/target.h"
#include "lib/ref/convert.h"
#include "oracle/case/template.h"

#include <math.h>
#include <stdlib.h>

static const ls_node *node_at(const instance *built, int64_t id) {
    return ls_graph_node(built->graph, id);
}

typedef struct reached {
    ls_type_set leads[LS_OP_TOTAL];
    int mismatches, mixed_products, short_blocks;
} reached;

static void note_reach(const instance *built, void *context) {
    reached *seen = context;
    const test_case *c = built->c;
    if (c->expectation_count > 0) {
        seen->mismatches += c->expectations[0].refusal == LS_TYPE_MISMATCH;
        return;
    }
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (ls_op_is_source(node->op))
            continue;
        const ls_shape *x =
            &node_at(built, node->parents.items[ls_op_typed_parent(node->op)])->shape;
        seen->leads[node->op] |= LS_ONLY(x->type);
        seen->mixed_products += node->op == LS_OP_MATMUL &&
                                node_at(built, node->parents.items[1])->shape.type != x->type;
        if (ls_attrs_hold(&node->attrs, node->op, LS_KEY_BLOCK)) {
            int64_t extent = x->extents[(node->attrs.of[LS_KEY_AXIS].integer + x->rank) % x->rank];
            int64_t block = node->attrs.of[LS_KEY_BLOCK].integer;
            seen->short_blocks += extent > block && extent % block != 0;
        }
    }
}

static void every_op_meets_every_type_that_it_takes(void **state) {
    reached seen = {0};
    each_mutant(graph_target.cases, 25000, note_reach, &seen);
    FOR_EACH_OP (op) {
        ls_type_set taken = ls_ops[op].types | (op == LS_OP_DEQUANTIZE ? 0 : LS_ONLY(LS_F32));
        if (!ls_op_is_source(op) && seen.leads[op] != taken)
            fail_msg("%s met the types %#x, not %#x", ls_ops[op].name, seen.leads[op], taken);
    }
    assert_true(seen.mismatches > 0 && seen.mixed_products > 0 && seen.short_blocks > 0);
}

static void note_types(const instance *built, void *context) {
    *(ls_type_set *)context |= case_types(built->c);
}

static void only_the_chosen_types_are_made(void **state) {
    const ls_type_set halves = LS_ONLY(LS_F16) | LS_ONLY(LS_BF16);
    profile wanted = *graph_target.cases;
    wanted.excluded_types = LS_ALL_TYPES & ~halves;
    ls_type_set seen = 0;
    each_mutant(&wanted, 1000, note_types, &seen);
    assert_int_equal(seen, halves | LS_ONLY(LS_BOOL) | LS_INDEX_TYPES);

    // Those three come only as conditions, masks and indices.
    FOR_EACH_OP (op)
        if (auxiliary_types(only_op(op)))
            ops_add(&wanted.excluded, op);
    seen = 0;
    each_mutant(&wanted, 500, note_types, &seen);
    assert_int_equal(seen, halves);
}

static void assert_supported(const instance *built, void *context) {
    for (size_t id = 0; id < built->c->node_count; id++) {
        const ls_node *node = node_at(built, (int64_t)id);
        if (ls_op_is_source(node->op))
            assert_true(supports_source(context, &node->shape) &&
                        supports_words(context, built->sources[id]));
        else
            assert_null(support_lacks(context, node->op, &node->attrs, &node->shape,
                                      node->parents.length, ls_operand_shape,
                                      &(ls_node_in_graph){built->graph, node}));
    }
}

static void declare(support *s, profile *wanted, ls_op op, op_support of) {
    ops_add(&s->ops, op);
    s->of[op] = of;
    wanted->excluded = ops_other_than(s->ops);
}

static void a_backend_gets_just_what_it_declares(void **state) {
    static support s;
    s = support_start();
    s.excludes = LS_NO_SUBNORMALS;
    s.least = -3;
    s.most = 1000;
    profile wanted = *graph_target.cases;
    wanted.supports = &s;
    declare(&s, &wanted, LS_OP_ADD, (op_support){0});
    ls_type_set types = 0;
    each_mutant(&wanted, 200, note_types, &types);
    assert_int_equal(types, LS_ONLY(LS_F32));

    declare(&s, &wanted, LS_OP_EXP, (op_support){.types = LS_ONLY(LS_F8E4M3)});
    declare(&s, &wanted, LS_OP_MATMUL,
            (op_support){.parent_types = {LS_ONLY(LS_U8), LS_ONLY(LS_I8)}});
    declare(&s, &wanted, LS_OP_QUANTIZE,
            (op_support){.types = LS_ONLY(LS_F16), .result_types = LS_ONLY(LS_I8)});
    each_mutant(&wanted, 600, assert_supported, &s);
    reached seen = {0};
    each_mutant(&wanted, 600, note_reach, &seen);
    assert_int_equal(seen.leads[LS_OP_EXP], LS_ONLY(LS_F8E4M3));
    assert_int_equal(seen.leads[LS_OP_MATMUL], LS_ONLY(LS_U8));
    assert_int_equal(seen.leads[LS_OP_QUANTIZE], LS_ONLY(LS_F16));
}

typedef struct edges {
    int ties, double_roundings, subnormals, largest, just_too_large;
} edges;

static void note_edges(const instance *built, void *context) {
    edges *seen = context;
    const ls_tensor *x = built->sources[0];
    for (int64_t i = 0; i < x->count && i < 20; i++) {
        float size = fabsf(x->cells[i]);
        float once = ls_ref_round(LS_F8E5M2, size);
        seen->ties += ls_ref_round(LS_F8E5M2, nextafterf(size, 0)) <
                      ls_ref_round(LS_F8E5M2, nextafterf(size, INFINITY));
        seen->double_roundings += once < ls_ref_round(LS_F8E5M2, ls_ref_round(LS_F16, size));
        seen->subnormals += once > 0 && once < ls_types[LS_F8E5M2].least_normal;
        seen->largest += once == ls_types[LS_F8E5M2].most;
        seen->just_too_large += size == 61440;
    }
}

static void a_cast_gets_the_edges_of_its_target(void **state) {
    profile wanted = *graph_target.cases;
    wanted.template_text = "lockstep 4\nx = input [20] iota\ny = cast x type=f8e5m2";
    edges seen = {0};
    each_mutant(&wanted, 1000, note_edges, &seen);
    assert_true(seen.ties > 300 && seen.double_roundings > 150 && seen.subnormals > 150);
    assert_true(seen.largest > 5 && seen.just_too_large > 5);
}

typedef struct rows {
    const char *template_text;
    int64_t longest;
    int ragged;
} rows;

static void note_row(const instance *built, void *context) {
    rows *seen = context;
    assert_true(is_instance_of(built->c, template_of(seen->template_text)));
    int64_t row = node_at(built, 0)->shape.extents[1];
    seen->longest = row > seen->longest ? row : seen->longest;
    seen->ragged += row % 32 != 0;
}

static rows rows_of(const char *template_text, double large_work) {
    profile wanted = large_work > 0 ? large_cases : *graph_target.cases;
    wanted.template_text = template_text;
    wanted.large_work = large_work;
    rows seen = {template_text};
    each_mutant(&wanted, 60, note_row, &seen);
    return seen;
}

#define BLOCKS(k_limits)                                                                           \
    "lockstep 4\ndim m=3\ndim k=64 " k_limits "\ndim blocks=2\n"                                   \
    "q = input i8[m,k] range=[-8,7] uniform 1\n"
#define SCALED "s = param f16[m,blocks] uniform 2\ny = dequantize q s axis=1 block=32"
#define SPLIT "b = reshape q shape=[m,blocks,32]\ny = reduce_max b axes=[2]"

static void a_templates_blocks_follow_its_rows(void **state) {
    rows whole = rows_of(BLOCKS("multiple=32") SCALED, 0);
    assert_true(whole.longest > 256 && whole.ragged == 0);
    assert_true(rows_of(BLOCKS("") SCALED, 0).ragged > 20);
    rows split = rows_of(BLOCKS("") SPLIT, 0);
    assert_true(split.longest > 256 && split.ragged == 0);
    assert_true(rows_of(BLOCKS("multiple=32") SCALED, 0x1p16).longest > 1024);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_op_meets_every_type_that_it_takes),
        cmocka_unit_test(only_the_chosen_types_are_made),
        cmocka_unit_test(a_backend_gets_just_what_it_declares),
        cmocka_unit_test(a_cast_gets_the_edges_of_its_target),
        cmocka_unit_test(a_templates_blocks_follow_its_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
