/* The rules that join two findings, each with a pair that it joins and pairs that only just miss.
 */
#include "tests/support/support.h"

#include "triage/same_cause.h"

/* A record as triage files it, with a signature of its own. `more` may replace any key. */
static json_t *record_of(const char *ops, const char *needs, const char *more) {
    json_t *record =
        present(json_pack("{ss+++ ss ss ss}", "signature", "peer: ", ops, ": wrong-value: ", needs,
                          "kind", "wrong-value", "ops", ops, "needs", needs));
    assert_int_equal(json_object_update_new(record, present(json_loads(more, 0, NULL))), 0);
    return record;
}

static bool joins(json_t *filed, json_t *newcomer) {
    bool is_joined = have_same_cause(filed, newcomer);
    json_decref(filed);
    json_decref(newcomer);
    return is_joined;
}

#define PLAIN "{}"
#define ROUGH "{\"is_rough\": true}"
#define CRASH "{\"is_memory_fault\": true, \"kind\": \"crash\"}"

static void an_unfinished_finding_joins_one_that_it_may_shrink_to(void **state) {
    assert_true(joins(record_of("exp", "", PLAIN), record_of("add exp", "broadcast", ROUGH)));
    assert_false(joins(record_of("exp", "", PLAIN), record_of("add exp", "broadcast", PLAIN)));
    assert_false(joins(record_of("exp", "", PLAIN), record_of("add log", "broadcast", ROUGH)));
    assert_false(joins(record_of("exp", "threads", PLAIN), record_of("add exp", "", ROUGH)));
}

static void an_unfinished_finding_takes_in_only_one_with_all_its_ops(void **state) {
    assert_true(joins(record_of("add", "broadcast", ROUGH), record_of("add", "", PLAIN)));
    assert_false(joins(record_of("add exp", "broadcast", ROUGH), record_of("add", "", PLAIN)));
}

static void any_layout_is_one_trigger(void **state) {
    assert_true(joins(record_of("add", "order", CRASH), record_of("add", "layout", PLAIN)));
    assert_false(joins(record_of("add", "order", CRASH), record_of("add", "", PLAIN)));
    assert_false(joins(record_of("add", "order", CRASH), record_of("mul", "layout", PLAIN)));
}

static void selections_join_if_they_need_the_same(void **state) {
    assert_true(joins(record_of("where", "broadcast", PLAIN),
                      record_of("relu_backward", "broadcast", PLAIN)));
    assert_false(
        joins(record_of("where", "broadcast", PLAIN), record_of("relu_backward", "", PLAIN)));
    assert_false(
        joins(record_of("where", "broadcast", PLAIN), record_of("add", "broadcast", PLAIN)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unfinished_finding_joins_one_that_it_may_shrink_to),
        cmocka_unit_test(an_unfinished_finding_takes_in_only_one_with_all_its_ops),
        cmocka_unit_test(any_layout_is_one_trigger),
        cmocka_unit_test(selections_join_if_they_need_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
