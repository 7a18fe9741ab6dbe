/* The mutator, built once with each structured target's profile. */
#include "tests/support/support.h"

#include "fuzz/engine/this_target.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/mutate.h"

enum {
    ROOM = 8192,
};

static void mutants_are_as_intended_and_reach_every_op_and_rank(void **state) {
    static char texts[2][ROOM + 1] = {"lockstep 1\nx = input [9999999,99] iota\ny = add x z",
                                      "\xff"};
    int uses[LS_OP_TOTAL] = {0};
    bool ranks[LS_MAX_RANK + 1] = {false};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        char *text = texts[seed % 2];
        const char *donor = seed % 5 == 0 ? texts[1 - seed % 2] : "";
        size_t length = mutate(this_target->cases, seed, (bytes){text, strlen(text)},
                               (bytes){donor, strlen(donor)}, text, ROOM);
        text[length] = '\0';
        assert_contains(text, "threads=");
        // Now and then the generator lets an i64 outgrow its word, to test that this is refused.
        verdict v = verdict_of(text, &fast_backend);
        if (v.outcome != OUTCOME_OK &&
            !(v.outcome == OUTCOME_DECLINED && strstr(v.message, "32 bits")))
            fail_msg("%s", text);
        test_case *c = parse(text);
        for (size_t id = 0; c->expectation_count == 0 && id < c->node_count; id++) {
            uses[c->nodes[id].op]++;
            if (c->nodes[id].has_declared)
                ranks[c->nodes[id].declared.length] = true;
        }
        case_free(c);
    }
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++)
        if (!ls_op_is_source(op))
            assert_int_equal(uses[op] > 0, this_target->cases->allows(op));
    // `bits` draws rows and scalars; the other targets draw every rank.
    int highest_rank = strcmp(this_target->name, "bits") == 0 ? 1 : LS_MAX_RANK;
    for (int rank = 0; rank <= highest_rank; rank++)
        if (!ranks[rank])
            fail_msg("no op had a result of rank %d", rank);
}

static void a_seed_decides_the_mutant_and_the_room_is_kept(void **state) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        char texts[2][300];
        size_t length = mutate(this_target->cases, seed, (bytes){0}, (bytes){0}, texts[0], seed);
        assert_true(length <= seed);
        assert_int_equal(mutate(this_target->cases, seed, (bytes){0}, (bytes){0}, texts[1], seed),
                         length);
        assert_memory_equal(texts[0], texts[1], length);
    }
}

static void a_count_of_cells_stops_past_the_limit(void **state) {
    const int64_t limit = INT64_C(1) << 40;
    assert_int_equal(cells_in(&(ls_shape){2, {limit, 1}}), limit);
    assert_int_equal(cells_in(&(ls_shape){2, {limit, limit}}), limit + 1);
    assert_int_equal(cells_in(&(ls_shape){3, {limit, limit, 0}}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mutants_are_as_intended_and_reach_every_op_and_rank),
        cmocka_unit_test(a_seed_decides_the_mutant_and_the_room_is_kept),
        cmocka_unit_test(a_count_of_cells_stops_past_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
