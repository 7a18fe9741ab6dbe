/* Generating, judging and reducing as a library, on fused kernels for the composites. */
#include "tests/support/support.h"

#include "fuzz/harness/harness.h"
#include "lib/tensor/poison.h"
#include "oracle/case/file.h"
#include "tests/support/fused.h"

#include <stdlib.h>

#ifdef LS_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#define TOLERATE_LEAKS() __lsan_disable()
#else
#define TOLERATE_LEAKS()
#endif

enum {
    CASES = 1500,
};

static char *ieee;
static long allocations_left = -1; /* The one that finds this at 0 fails. */

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap names these.
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);

void *__wrap_malloc(size_t size) {
    return allocations_left >= 0 && allocations_left-- == 0 ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return allocations_left >= 0 && allocations_left-- == 0 ? NULL : __real_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

static harness *open_with(fused_flaw flaw, const char *contract_text) {
    case_error error;
    the_fused_flaw = flaw;
    return present(harness_open(&fused_plugin, contract_text, 1e9, &error));
}

/* The first generated case that fails, or NULL. */
static char *first_finding(const harness *h, int *judged) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        case_error error;
        verdict v = {.outcome = OUTCOME_DECLINED};
        char *text = harness_generate(h, seed, &error);
        if (text)
            harness_judge(h, text, &v);
        if (verdict_status(&v) == STATUS_FINDING)
            return text;
        *judged += v.outcome == OUTCOME_OK && ops_have(v.judged_ops, LS_OP_LINEAR);
        free(text);
    }
    return NULL;
}

static void sound_fused_kernels_raise_no_alarm(void **state) {
    harness *h = open_with(FUSED_SOUND, ieee);
    int judged = 0;
    char *text = first_finding(h, &judged);
    if (text)
        fail_msg("an alarm on\n%s", text);
    assert_in_range(judged, CASES / 5, CASES);
    harness_close(h);
}

static void they_need_the_liberties_of_their_composites(void **state) {
    harness *h = open_with(
        FUSED_SOUND,
        "contract 1\nallow any-nan\nallow fma\nallow any-order matmul\nbound silu ulp=4\n");
    free(present(first_finding(h, &(int){0})));
    harness_close(h);
}

/* The sigmoid of -104.5 rounds to 0, but its product with -104.5 is a subnormal. */
static void a_bound_counts_from_the_true_value(void **state) {
    const char *text = "lockstep 2\nx = input [2] {-104.5, 1}\ny = silu x\n";
    const char *const contracts[] = {"contract 1\nbound silu ulp=1\n",
                                     "contract 1\nbound mul ulp=1\n"};
    for (int i = 0; i < 2; i++) {
        verdict v;
        harness *h = open_with(FUSED_SOUND, contracts[i]);
        harness_judge(h, text, &v);
        assert_int_equal(v.outcome, i == 0 ? OUTCOME_OK : OUTCOME_DIVERGENCE);
        harness_close(h);
    }
}

static void each_flaw_is_found_and_reduced_to_its_composite(void **state) {
    for (fused_flaw flaw = FUSED_SILU_OFF; flaw <= FUSED_BIAS_IN_HALF; flaw++) {
        harness *h = open_with(flaw, ieee);
        char *text = present(first_finding(h, &(int){0}));
        verdict v;
        char *reduced = present(harness_reduce(h, text, 1e9, &v));
        test_case *c = parse(reduced);
        op_set others =
            ops_without(case_ops(c), only_op(flaw == FUSED_SILU_OFF ? LS_OP_SILU : LS_OP_LINEAR));
        if (ops_any(others) || c->node_count > 4 || v.table.total != 1)
            fail_msg("not minimal:\n%s", reduced);
        the_fused_flaw = FUSED_SOUND;
        assert_null(harness_reduce(h, reduced, 1e9, &v));
        assert_int_equal(v.outcome, OUTCOME_OK);
        case_free(c);
        free(reduced);
        free(text);
        harness_close(h);
    }
}

static void bad_input_is_an_error(void **state) {
    case_error error;
    assert_null(harness_open(&fused_plugin, "contract 1\nallow anything\n", 1e9, &error));
    assert_int_equal(error.at.line, 2);
    assert_null(harness_open(&(ls_plugin){.name = "empty"}, NULL, 1e9, &error));
    harness *h = open_with(FUSED_SOUND, NULL);
    verdict v;
    assert_null(harness_reduce(h, "no case", 1, &v));
    assert_int_equal(v.outcome, OUTCOME_SYNTAX);
    harness_close(h);
}

/* Every so many allocations, one fails. The process must live, and never be told that all is well.
 */
static void a_lack_of_memory_is_an_error(void **state) {
    const char *text = "lockstep 2\nx = input [3] iota\nn = neg x\ny = silu n\n";
    harness *h = open_with(FUSED_SILU_OFF, ieee);
    int errors[2] = {0};
    TOLERATE_LEAKS();
    for (long failing = 0; failing < 1500; failing += 1 + failing / 20) {
        case_error error = {CASE_SYNTAX};
        verdict v;
        allocations_left = failing;
        free(harness_generate(h, 1, &error));
        errors[0] += error.kind == CASE_LIMIT;
        allocations_left = failing;
        char *reduced = harness_reduce(h, text, 1e9, &v);
        allocations_left = -1;
        assert_int_equal(v.outcome, reduced ? OUTCOME_DIVERGENCE : OUTCOME_LIMIT);
        errors[1] += !reduced;
        free(reduced);
    }
    assert_true(errors[0] > 0 && errors[1] > 0);
    harness_close(h);
}

int main(void) {
    case_error error;
    ieee = case_file_load(LOCKSTEP_SOURCE "/contracts/ieee.contract", &(size_t){0}, &error);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_fused_kernels_raise_no_alarm),
        cmocka_unit_test(they_need_the_liberties_of_their_composites),
        cmocka_unit_test(a_bound_counts_from_the_true_value),
        cmocka_unit_test(each_flaw_is_found_and_reduced_to_its_composite),
        cmocka_unit_test(bad_input_is_an_error),
        cmocka_unit_test(a_lack_of_memory_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
