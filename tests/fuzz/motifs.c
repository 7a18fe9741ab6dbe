/* The plan of motifs reaches what it lists, in its order, and keeps to what was asked for. */
#include "tests/fuzz/mutants.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/large.h"
#include "fuzz/generate/motifs.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/generate/subgraph.h"
#include "fuzz/generate/types.h"
#include "fuzz/targets/target.h"

#include <stdlib.h>

enum {
    CHAINED_OPS = LS_OP_TOTAL - 4, /* All but the three sources and `gradient`. */
    LIKELY_PAIRS = 32 * 32,
    CELLS = 300,
    ROUNDS = 3,
};

static draft make(dice *d, const profile *wanted, const planned_motif *plan) {
    draft made = draft_start(d, wanted, 2 * (int64_t)CELLS);
    add_planned_motif(&made, plan, CELLS, 0);
    return made;
}

static bool has_pair(const test_case *c, ls_op producer, ls_op consumer) {
    for (size_t id = 0; id < c->node_count; id++)
        for (size_t i = 0; c->nodes[id].op == consumer && i < c->nodes[id].parents.length; i++)
            if (c->nodes[c->nodes[id].parents.items[i]].op == producer)
                return true;
    return false;
}

static planned_motif pair_at(uint32_t turn) {
    return turn < LIKELY_PAIRS
               ? motif_at(motifs_target.cases, MOTIF_LIKELY_PAIR, turn)
               : motif_at(motifs_target.cases, MOTIF_OTHER_PAIR, turn - LIKELY_PAIRS);
}

/* A bit for each rank at which an op was seen to give a type, or to take it. */
typedef struct signatures {
    unsigned gives[LS_OP_TOTAL][LS_TYPE_TOTAL], takes[LS_OP_TOTAL][LS_TYPE_TOTAL];
} signatures;

static void note_signatures(signatures *seen, const draft *d) {
    for (size_t id = 0; id < d->c->node_count; id++) {
        const case_node *node = &d->c->nodes[id];
        seen->gives[node->op][d->shapes[id].type] |= 1U << d->shapes[id].rank;
        if (ls_op_is_source(node->op))
            continue;
        const ls_shape *lead = &d->shapes[node->parents.items[ls_op_typed_parent(node->op)]];
        seen->takes[node->op][lead->type] |= 1U << lead->rank;
    }
}

/* A pair can be formed if the producer ever gives a type and a rank that the consumer ever takes.
 */
static void the_plan_reaches_every_pair_that_can_be_formed(void **state) {
    static signatures seen;
    static int listed[LS_OP_TOTAL][LS_OP_TOTAL];
    static bool is_reached[LS_OP_TOTAL][LS_OP_TOTAL];
    dice d = {0};
    int reached[ROUNDS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t turn = 0; turn < CHAINED_OPS * CHAINED_OPS; turn++) {
            planned_motif plan = pair_at(turn);
            const ls_op *ops = plan.ops.ops;
            assert_int_equal(listed[ops[0]][ops[1]]++, round);
            if (is_reached[ops[0]][ops[1]])
                continue;
            draft made = make(&d, motifs_target.cases, &plan);
            note_signatures(&seen, &made);
            reached[round] += is_reached[ops[0]][ops[1]] = has_pair(made.c, ops[0], ops[1]);
            case_free(made.c);
        }
    }
    int missed = 0;
    for (uint32_t turn = 0; turn < CHAINED_OPS * CHAINED_OPS; turn++) {
        planned_motif plan = pair_at(turn);
        const ls_op *ops = plan.ops.ops;
        bool can_form = false;
        FOR_EACH_TYPE (type)
            can_form |= (seen.gives[ops[0]][type] & seen.takes[ops[1]][type]) != 0;
        if (can_form && !is_reached[ops[0]][ops[1]]) {
            print_message("missed: %s, %s\n", ls_ops[ops[0]].name, ls_ops[ops[1]].name);
            missed++;
        }
    }
    print_message("pairs reached in each round: %d, %d, %d\n", reached[0], reached[1], reached[2]);
    assert_int_equal(missed, 0);
    assert_true(reached[0] > CHAINED_OPS * CHAINED_OPS * 9 / 10);
}

static void the_likeliest_triples_come_first_and_once(void **state) {
    static bool is_seen[LS_OP_TOTAL][LS_OP_TOTAL][LS_OP_TOTAL];
    op_set used = NO_OPS;
    int count = 0;
    for (int turn = 0; turn < 20 * 20 * 20; turn++) {
        planned_motif plan = motif_at(motifs_target.cases, MOTIF_TRIPLE, (uint32_t)turn);
        const ls_op *ops = plan.ops.ops;
        assert_false(is_seen[ops[0]][ops[1]][ops[2]]);
        is_seen[ops[0]][ops[1]][ops[2]] = true;
        for (size_t i = 0; i < 3; i++) {
            // An op comes only when all the triples of those before it have.
            if (!ops_have(used, ops[i])) {
                assert_int_equal(turn, count * count * count);
                count++;
            }
            ops_add(&used, ops[i]);
        }
    }
}

static void every_block_is_made_whole_at_other_sizes(void **state) {
    size_t count;
    const model *models = built_in_models(&count);
    dice d = {0};
    int blocks = 0;
    for (const model *from = models; from < models + count; from++) {
        for (size_t i = 0; i < from->sinks.length; i++, blocks++) {
            planned_motif plan = {MOTIF_BLOCK, .from = from, .sink = from->sinks.items[i]};
            draft made = make(&d, motifs_target.cases, &plan);
            subgraph block = block_of(&(draft){.profile = motifs_target.cases}, from, plan.sink);
            size_t found = 0;
            for (size_t id = 0; id < made.c->node_count; id++) {
                assert_in_range(cells_in(&made.shapes[id]), 1, CELLS);
                found += found < block.count &&
                         made.c->nodes[id].op == from->c->nodes[block.ids[found]].op;
            }
            if (found < block.count || block.count == MOST_CUT_OPS)
                fail_msg("`%s` was not made whole", from->c->nodes[plan.sink].name);
            case_free(made.c);
        }
    }
    print_message("%d blocks\n", blocks);
}

static void every_composite_is_expanded(void **state) {
    dice d = {0};
    op_set left = ops_without(ops_where(ls_op_is_composite), only_op(LS_OP_GRADIENT));
    for (uint32_t turn = 0; turn < 2 * LS_OP_TOTAL; turn++) {
        planned_motif plan = motif_at(motifs_target.cases, MOTIF_EXPANSION, turn);
        draft made = make(&d, motifs_target.cases, &plan);
        if (made.c->node_count > 0 && !ops_have(case_ops(made.c), plan.ops.ops[0]))
            left = ops_without(left, only_op(plan.ops.ops[0]));
        case_free(made.c);
    }
    FOR_OPS_IN (op, left)
        fail_msg("%s was never expanded", ls_ops[op].name);
}

typedef struct census {
    op_set ops;
    ls_type_set types;
    bool has_pair[LS_OP_TOTAL][LS_OP_TOTAL];
} census;

static void note_case(const instance *built, void *context) {
    census *seen = context;
    const test_case *c = built->c;
    seen->ops = ops_union(seen->ops, case_ops(c));
    seen->types |= case_types(c);
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        for (size_t i = 0; i < node->parents.length; i++)
            seen->has_pair[c->nodes[node->parents.items[i]].op][node->op] = true;
}

static void the_plan_keeps_to_the_chosen_ops_and_types(void **state) {
    static const ls_op chosen[] = {LS_OP_ERF, LS_OP_CUMSUM, LS_OP_SWAP, LS_OP_MUL, LS_OP_RMS_NORM};
    static motif_turns turns;
    static census seen;
    profile wanted = *motifs_target.cases;
    op_set ops = NO_OPS;
    for (size_t i = 0; i < COUNT_OF(chosen); i++)
        ops_add(&ops, chosen[i]);
    wanted.excluded = ops_other_than(ops);
    wanted.excluded_types = LS_ALL_TYPES & ~LS_ONLY(LS_BF16);
    wanted.turns = &turns;
    each_mutant(&wanted, 60, note_case, &seen);
    assert_false(ops_any(ops_without(seen.ops, ops)));
    assert_int_equal(seen.types, LS_ONLY(LS_BF16));
    FOR_OPS_IN (producer, ops)
        FOR_OPS_IN (consumer, ops)
            assert_true(seen.has_pair[producer][consumer]);
    assert_true(turns.small[MOTIF_LIKELY_PAIR] > 0);
}

static void an_op_that_was_never_judged_does_not_wait_for_the_plan(void **state) {
    for (int is_favoured = 0; is_favoured < 2; is_favoured++) {
        static census seen;
        motif_turns turns = {{0}};
        profile wanted = *motifs_target.cases;
        wanted.turns = &turns;
        wanted.favoured = is_favoured ? only_op(LS_OP_KEEP_LEFT) : NO_OPS;
        each_mutant(&wanted, is_favoured ? 600 : 20, note_case, &seen);
        assert_int_equal(ops_have(seen.ops, LS_OP_KEEP_LEFT), is_favoured);
    }
}

/* A convolution whose channels are split into heads, at the sizes of a real model. */
static void windows_of_a_large_model_are_made_small(void **state) {
    test_case *c = parse("lockstep 5\n"
                         "x = input [1,64,56,56] uniform 1\n"
                         "w = const [768,64,3,3] uniform 2\n"
                         "a = conv x w pads=[1,1,1,1]\n"
                         "b = reshape a shape=[1,12,64,3136]\n"
                         "c = swap b depth=2\n"
                         "d = cumsum c axis=-1\n");
    model whole;
    assert_true(model_open(&whole, c));
    static census seen;
    profile wanted = *motifs_target.cases;
    wanted.model = &whole;
    each_mutant(&wanted, 30, note_case, &seen);
    assert_true(seen.has_pair[LS_OP_CONV][LS_OP_RESHAPE] &&
                seen.has_pair[LS_OP_RESHAPE][LS_OP_SWAP] &&
                seen.has_pair[LS_OP_SWAP][LS_OP_CUMSUM]);
    model_close(&whole);
    case_free(c);
}

static bool is_large_fused_reduction(const test_case *c, const case_node *node) {
    if (ls_ops[node->op].rule != LS_RULE_REDUCE)
        return false;
    const case_node *terms = &c->nodes[node->parents.items[0]];
    ls_shape shape;
    return ls_op_is_elementwise(terms->op) && intended_shape(terms->declared, &shape) == LS_OK &&
           shape.rank >= 6 && cells_in(&shape) >= 1 << 14;
}

static void large_cases_soon_fuse_at_a_high_rank(void **state) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        motif_turns turns = {{0}};
        profile wanted = large_cases;
        wanted.large_work = 0x1p20;
        wanted.turns = &turns;
        bool is_met = false;
        for (uint64_t i = 0; i < 30 && !is_met; i++) {
            char *text = present(fresh_case(&wanted, 100 * seed + i));
            test_case *c = parse(text);
            for (size_t id = 0; id < c->node_count; id++)
                is_met |= is_large_fused_reduction(c, &c->nodes[id]);
            case_free(c);
            free(text);
        }
        assert_true(is_met);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plan_reaches_every_pair_that_can_be_formed),
        cmocka_unit_test(the_likeliest_triples_come_first_and_once),
        cmocka_unit_test(every_block_is_made_whole_at_other_sizes),
        cmocka_unit_test(every_composite_is_expanded),
        cmocka_unit_test(the_plan_keeps_to_the_chosen_ops_and_types),
        cmocka_unit_test(an_op_that_was_never_judged_does_not_wait_for_the_plan),
        cmocka_unit_test(windows_of_a_large_model_are_made_small),
        cmocka_unit_test(large_cases_soon_fuse_at_a_high_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
