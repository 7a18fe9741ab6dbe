/* The reducer, against the faulty backends in this process. */
#include "tests/support/support.h"

#include "oracle/backends/registry.h"
#include "triage/reduce/reduce.h"

#include <stdlib.h>

static unsigned kinds_on(void *tested, const char *text, size_t length) {
    verdict v = verdict_of(text, tested);
    if (v.outcome != OUTCOME_DIVERGENCE)
        return 0;
    return v.table.kinds ? v.table.kinds : 1U << v.mismatch;
}

static char *reduced(const char *name, const char *text) {
    test_case *c = parse(text);
    char *result =
        reduce(c, &(reduce_job){kinds_on, (void *)own_backend_named(name), false, 1e9, 1e18});
    case_free(c);
    return result;
}

/* And that nothing is left to reduce. */
static void assert_reduces(const char *name, const char *text, const char *part) {
    char *result = present(reduced(name, text));
    assert_contains(result, part);
    char *again = present(reduced(name, result));
    assert_string_equal(again, result);
    free(again);
    free(result);
}

static void a_shared_bug_comes_down_to_the_plainest_op(void **state) {
    assert_reduces("faulty:tail-13",
                   "lockstep 1\nschedule threads=3 grain=7\nsetup offset=3 fpmode=up\n"
                   "x = input [3,15] bits 1\nb = const [15] uniform 2\n"
                   "y = mse_grad x b scale=0.3\ns = sum y\nexpect s [] {0}",
                   "lockstep 1\nx = input [13] cycle {1}\ny = neg x\noutput y\n");
}

static void an_intermediate_value_is_frozen(void **state) {
    assert_reduces("faulty:min-negative-nan",
                   "lockstep 1\nx = input [4,9] iota at {20: -5}\nl = log x\nn = neg l\n"
                   "y = min n x\nt = swap y depth=0",
                   "x = input [] {1}\nn = param [] {0xffc00000}\ny = min n x\noutput y\n");
}

static void a_threshold_is_found_exactly(void **state) {
    assert_reduces("faulty:past-4096", "lockstep 1\nx = input [90,77] uniform 1\ny = exp x",
                   "x = input [4097] iota\ny = neg x\noutput y\n");
}

static void the_grain_shrinks_with_the_case(void **state) {
    assert_reduces("faulty:thread-seam",
                   "lockstep 1\nschedule threads=7\nx = input [40000] iota\ny = relu x",
                   "schedule threads=2 grain=2\nx = input [3] {1, 1, 1}");
}

static void axes_are_dropped_through_a_permutation(void **state) {
    assert_reduces("faulty:identity-permute",
                   "lockstep 1\nx = input [3,1,4,5] uniform 1\n"
                   "p = permute x axes=[0,1,-2,3]\nc = concat p x p axis=-1",
                   "x = input [2,2] iota\np = permute x axes=[0,1]\nc = neg p\n");
}

static void merging_axes_does_not_grow_the_case(void **state) {
    assert_reduces(
        "faulty:identity-permute",
        "lockstep 1\nx = input [2,2] iota\np = permute x axes=[0,1]\nc = concat p axis=0",
        "x = input [2,2] iota\np = permute x axes=[0,1]\nc = neg p\n");
}

static void a_square_stays_square(void **state) {
    assert_reduces("faulty:square-broadcast",
                   "lockstep 1\nx = input [9] iota\nb = param [9,9] bits 1\ny = div x b",
                   "b = param [2,2] ");
}

static void another_fault_does_not_take_over(void **state) {
    // On the way down, a length of 13 fails too.
    assert_reduces("faulty:max-nan-tail+tail-13",
                   "lockstep 1\nx = input [40] iota\nb = param [40] iota at {39: nan}\ny = max x b",
                   "[17] cycle {1} at {16: nan}\ny = max x b\n");
}

static void a_run_that_only_rotates_the_data_goes(void **state) {
    assert_reduces("faulty:max-nan-tail",
                   "lockstep 1\nsetup runs=2\nx = input [17] iota\n"
                   "b = param [17] iota at {0: nan}\ny = max x b",
                   "lockstep 1\nx = input");
}

static void a_refused_graph_stays_refused(void **state) {
    assert_reduces("faulty:wrong-refusal",
                   "lockstep 1\nx = input [2,3] iota\na = exp x\nc = concat a x axis=-3\nd = neg c",
                   "x = input [] {1}\nc = concat x axis=-3\noutput c\nexpect error bad-axis\n");
    assert_null(reduced("fast", "lockstep 1\nx = input [2] iota\ny = neg x"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shared_bug_comes_down_to_the_plainest_op),
        cmocka_unit_test(an_intermediate_value_is_frozen),
        cmocka_unit_test(a_threshold_is_found_exactly),
        cmocka_unit_test(the_grain_shrinks_with_the_case),
        cmocka_unit_test(axes_are_dropped_through_a_permutation),
        cmocka_unit_test(merging_axes_does_not_grow_the_case),
        cmocka_unit_test(a_square_stays_square),
        cmocka_unit_test(another_fault_does_not_take_over),
        cmocka_unit_test(a_run_that_only_rotates_the_data_goes),
        cmocka_unit_test(a_refused_graph_stays_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
