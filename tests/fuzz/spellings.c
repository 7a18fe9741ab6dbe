/* The generator's spellings and idioms. */
#include "tests/fuzz/mutants.h"

#include "fuzz/targets/target.h"
#include "oracle/case/edit.h"
#include "oracle/case/spelling.h"

enum {
    MUTANTS = 3000,
};

typedef struct sightings {
    uint64_t words[LS_OP_TOTAL];
    int spelled, dynamic, other_opset;
    int own_slices, whole_folds; /* The idioms that take several nodes. */
} sightings;

static void look(const instance *built, void *context) {
    sightings *seen = context;
    const test_case *c = built->c;
    seen->spelled += case_has_spellings(c);
    seen->dynamic += c->settings[SETTING_DYNAMIC] != DYNAMIC_NONE;
    seen->other_opset += c->settings[SETTING_OPSET] != 0;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (node->spelling == SPELLED_PLAIN)
            continue;
        assert_int_equal(case_refusal(c).kind, LS_OK);
        seen->words[node->op] |= UINT64_C(1) << node->spelling;
        const int64_t *parents = node->parents.items;
        if (node->op == LS_OP_UPDATE && c->nodes[parents[1]].op == LS_OP_SLICE)
            seen->own_slices += c->nodes[parents[1]].parents.items[0] == parents[0];
        if (node->spelling == SPELLED_NO_AXIS)
            seen->whole_folds += c->nodes[parents[0]].op == LS_OP_FLATTEN;
    }
}

static sightings sightings_for(const support *s) {
    profile wanted = *graph_target.cases;
    wanted.supports = s;
    sightings seen = {0};
    each_mutant(&wanted, MUTANTS, look, &seen);
    return seen;
}

static support takes_every_op(void) {
    support s = support_start();
    s.ops = ops_other_than(NO_OPS);
    for (int op = 0; op < LS_OP_TOTAL; op++)
        s.of[op] =
            (op_support){.takes = LS_TAKES_BROADCAST | LS_TAKES_EMPTY, .types = LS_ALL_TYPES};
    return s;
}

static void a_backend_without_spellings_gets_none(void **state) {
    support s = takes_every_op();
    assert_int_equal(sightings_for(&s).spelled, 0);
    assert_int_equal(sightings_for(NULL).spelled, 0);
}

static void a_backend_gets_just_those_that_it_has(void **state) {
    support s = takes_every_op();
    s.settings = 1U << SETTING_DYNAMIC;
    s.spellings[LS_OP_CONST] = SPELLED(INT) | SPELLED(FULL);
    s.spellings[LS_OP_ADD] = SPELLED(METHOD) | SPELLED(FOREACH);
    s.spellings[LS_OP_UPDATE] = SPELLED(IN_PLACE) | SPELLED(INDEX);
    s.spellings[LS_OP_ARGMAX] = SPELLED(NO_AXIS);
    sightings seen = sightings_for(&s);
    assert_memory_equal(seen.words, s.spellings, sizeof s.spellings);
    assert_in_range(seen.spelled, MUTANTS / 10, MUTANTS * 9 / 10);
    assert_true(seen.dynamic > 0 && seen.other_opset == 0);
    assert_true(seen.own_slices > 0 && seen.whole_folds > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_backend_without_spellings_gets_none),
        cmocka_unit_test(a_backend_gets_just_those_that_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
