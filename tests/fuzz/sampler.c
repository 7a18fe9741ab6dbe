/* Which failing inputs are saved for triage, and how a campaign moves on from them. */
#include "tests/support/support.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/shared/sampler.h"
#include "fuzz/targets/target.h"

#include <stdlib.h>
#include <string.h>

static shared_state *shared;

static int start(void **state) {
    shared = present(calloc(1, sizeof *shared));
    shared->inbox = path_of("%s/lockstep-inbox-XXXXXX", P_tmpdir);
    shared->info.is_foreign = true;
    shared->triggers.patience = 3;
    return mkdtemp(shared->inbox.text) == NULL;
}

static int end(void **state) {
    bool is_removed = tree_remove(shared->inbox.text);
    free(shared);
    return !is_removed;
}

static test_case *two_ops(const char *source, const char *first, const char *second) {
    return parse(
        path_of("lockstep 1\nx = input %s\np = %s x\ny = %s p\n", source, first, second).text);
}

/* Has `y` fail, alone or with `p`, and returns what became of the input. */
static sample_fate fail_at(const char *source, const char *first, const char *second,
                           bool is_pair) {
    test_case *c = two_ops(source, first, second);
    verdict v = {OUTCOME_DIVERGENCE, MISMATCH_WRONG_VALUE, .node = "y"};
    snprintf(v.together, sizeof v.together, "%s", is_pair ? "p y" : "");
    uint64_t before[SAMPLE_FATES];
    for (sample_fate fate = 0; fate < SAMPLE_FATES; fate++)
        before[fate] = shared->fates[fate];
    path text = path_of("%s %s %s", source, first, second);
    sample_failure(shared, text.text, strlen(text.text), c, &v);
    case_free(c);
    sample_fate fate = 0;
    while (fate < SAMPLE_FATES && shared->fates[fate] == before[fate])
        fate++;
    return fate;
}

static void a_new_kind_is_saved_however_many_wait_and_the_rest_are_counted(void **state) {
    shared->waiting = 1000;
    assert_int_equal(fail_at("[2] {nan, 1}", "neg", "exp", false), SAMPLE_SAVED);
    assert_int_equal(fail_at("[2] {nan, 2}", "abs", "exp", false), SAMPLE_REPEATED);
    assert_int_equal(fail_at("[9] cycle {nan}", "neg", "exp", false), SAMPLE_CROWDED_OUT);
    assert_int_equal(fail_at("[2] {nan, 1}", "neg", "log", false), SAMPLE_SAVED);
    assert_int_equal(fail_at("[2] {nan, 1}", "abs", "exp", true), SAMPLE_SAVED);
    assert_int_equal(fail_at("[2] {1, 2}", "neg", "exp", false), SAMPLE_SAVED);
    assert_int_equal(count_samples(shared->inbox.text), 4);
    shared->waiting = 0;
    assert_int_equal(fail_at("[9] cycle {nan}", "neg", "exp", false), SAMPLE_SAVED);
}

static void a_new_kind_that_cannot_be_saved_is_counted_and_stays_new(void **state) {
    assert_true(tree_remove(shared->inbox.text));
    assert_int_equal(fail_at("[2] iota", "neg", "exp", false), SAMPLE_LOST);
    assert_true(folder_make(shared->inbox.text));
    shared->waiting = 1000;
    assert_int_equal(fail_at("[2] iota", "neg", "exp", false), SAMPLE_SAVED);
}

static void under_a_spent_condition_only_new_kinds_are_saved_and_they_wait(void **state) {
    shared->triggers.findings[CONDITION_EMPTY] = 10;
    assert_int_equal(fail_at("[0] iota", "neg", "exp", false), SAMPLE_SAVED);
    assert_int_equal(fail_at("[0,1,1] iota", "neg", "exp", false), SAMPLE_REPEATED);
    assert_int_equal(fail_at("[3] iota", "neg", "log", false), SAMPLE_SAVED);
    listing list = folder_list(shared->inbox.text);
    assert_int_equal(list.count, 2);
    assert_contains(list.entries[0]->d_name, "log");
    assert_true(sample_is_urgent(list.entries[0]->d_name));
    assert_true(sample_is_new(list.entries[1]->d_name));
    assert_false(sample_is_urgent(list.entries[1]->d_name));
    listing_free(&list);
}

static int percent_tried(const char *source, const char *first, const char *second) {
    test_case *c = two_ops(source, first, second);
    dice d = {0};
    int tried = 0;
    for (int i = 0; i < 1000; i++)
        tried += is_worth_trying(&shared->triggers, c, &d);
    case_free(c);
    return tried / 10;
}

static void only_the_trigger_that_fails_is_tried_less(void **state) {
    for (int i = 0; i < 3; i++)
        fail_at("[2] iota", "neg", "exp", true);
    assert_in_range(percent_tried("[5] iota", "neg", "exp"), 40, 60);
    for (int i = 0; i < 30; i++) {
        fail_at("[2] iota", "neg", "exp", true);
        fail_at("[2] {nan, 1}", "neg", "log", false);
    }
    assert_in_range(percent_tried("[5] iota", "neg", "exp"), 2, 8);
    assert_int_equal(percent_tried("[5] iota", "abs", "exp"), 100);
    assert_in_range(percent_tried("[5] cycle {inf}", "abs", "log"), 2, 8);
    assert_int_equal(percent_tried("[5] iota", "abs", "log"), 100);
}

static void count_conditions(int counts[CONDITIONS]) {
    profile wanted = *shapes_target.cases;
    wanted.spoiled_percent = 0;
    wanted.triggers = &shared->triggers;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        char *text = present(fresh_case(&wanted, seed));
        test_case *c = parse(text);
        counts[condition_of(c, -1)]++;
        case_free(c);
        free(text);
    }
}

static void a_condition_with_many_findings_is_drawn_less_but_still_drawn(void **state) {
    int before[CONDITIONS] = {0};
    int after[CONDITIONS] = {0};
    count_conditions(before);
    shared->triggers.findings[CONDITION_EMPTY] = shared->triggers.findings[CONDITION_SPECIAL] = 40;
    count_conditions(after);
    assert_in_range(after[CONDITION_EMPTY], 1, before[CONDITION_EMPTY] / 5);
    assert_in_range(after[CONDITION_SPECIAL], 1, before[CONDITION_SPECIAL] / 5);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_new_kind_is_saved_however_many_wait_and_the_rest_are_counted),
        TEST(a_new_kind_that_cannot_be_saved_is_counted_and_stays_new),
        TEST(under_a_spent_condition_only_new_kinds_are_saved_and_they_wait),
        TEST(only_the_trigger_that_fails_is_tried_less),
        TEST(a_condition_with_many_findings_is_drawn_less_but_still_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
