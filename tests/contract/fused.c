/* Fused kernels for composites, as a plugin: sound ones pass, and flawed ones are made small. */
#include "tests/support/support.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/shared/state.h"
#include "fuzz/targets/target.h"
#include "oracle/backends/plugin/plugin.h"
#include "oracle/case/file.h"
#include "oracle/check/check.h"
#include "tests/support/fused.h"
#include "triage/reduce/reduce.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CASES = 1500,
};

static char *ieee;
static backend *fused;
static check_terms terms;

static void use(fused_flaw flaw, const char *contract_text) {
    case_error error;
    the_fused_flaw = flaw;
    assert_true(contract_read(&terms.liberties, contract_text, strlen(contract_text), &error));
}

static verdict verdict_on(const char *text) {
    verdict v;
    test_case *c = parse(text);
    check_case(c, &(check_options){fused, 1e9, .terms = &terms}, &v);
    case_free(c);
    return v;
}

/* The first generated case that fails, or NULL. */
static char *first_finding(int *judged) {
    backend_info info = backend_info_of(fused);
    profile wanted = profile_within(graph_target.cases, &info, &terms, ops_lacked_by(&info));
    for (uint64_t seed = 0; seed < CASES; seed++) {
        char *text = fresh_case(&wanted, seed);
        verdict v = text ? verdict_on(text) : (verdict){.outcome = OUTCOME_DECLINED};
        if (verdict_status(&v) == STATUS_FINDING)
            return text;
        *judged += v.outcome == OUTCOME_OK && ops_have(v.judged_ops, LS_OP_LINEAR);
        free(text);
    }
    return NULL;
}

static void sound_fused_kernels_raise_no_alarm(void **state) {
    use(FUSED_SOUND, ieee);
    int judged = 0;
    char *text = first_finding(&judged);
    if (text)
        fail_msg("an alarm on\n%s", text);
    assert_in_range(judged, CASES / 5, CASES);
}

static void they_need_the_liberties_of_their_composites(void **state) {
    use(FUSED_SOUND,
        "contract 1\nallow any-nan\nallow fma\nallow any-order matmul\nbound silu ulp=4\n");
    free(present(first_finding(&(int){0})));
}

/* The sigmoid of -104.5 rounds to 0, but its product with -104.5 is a subnormal. */
static void a_bound_counts_from_the_true_value(void **state) {
    const char *text = "lockstep 2\nx = input [2] {-104.5, 1}\ny = silu x\n";
    use(FUSED_SOUND, "contract 1\nbound silu ulp=1\n");
    assert_int_equal(verdict_on(text).outcome, OUTCOME_OK);
    use(FUSED_SOUND, "contract 1\nbound mul ulp=1\n");
    assert_int_equal(verdict_on(text).outcome, OUTCOME_DIVERGENCE);
}

static unsigned fails_alike(void *first, const char *text, size_t length) {
    verdict v = verdict_on(text);
    return verdict_likeness(first, &v);
}

static void each_flaw_is_found_and_reduced_to_its_composite(void **state) {
    for (fused_flaw flaw = FUSED_SILU_OFF; flaw <= FUSED_BIAS_IN_HALF; flaw++) {
        use(flaw, ieee);
        char *text = present(first_finding(&(int){0}));
        verdict first = verdict_on(text);
        test_case *c = parse(text);
        char *reduced =
            present(reduce(c, &(reduce_job){fails_alike, &first, false, 1e9, INFINITY}));
        case_free(c);
        c = parse(reduced);
        op_set others =
            ops_without(case_ops(c), only_op(flaw == FUSED_SILU_OFF ? LS_OP_SILU : LS_OP_LINEAR));
        if (ops_any(others) || c->node_count > 4 || verdict_on(reduced).table.total != 1)
            fail_msg("not minimal:\n%s", reduced);
        use(FUSED_SOUND, ieee);
        assert_int_equal(verdict_on(reduced).outcome, OUTCOME_OK);
        case_free(c);
        free(reduced);
        free(text);
    }
}

int main(void) {
    case_error error;
    ieee = case_file_load(LOCKSTEP_SOURCE "/contracts/ieee.contract", &(size_t){0}, &error);
    fused = plugin_backend_for(&fused_plugin, &error);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_fused_kernels_raise_no_alarm),
        cmocka_unit_test(they_need_the_liberties_of_their_composites),
        cmocka_unit_test(a_bound_counts_from_the_true_value),
        cmocka_unit_test(each_flaw_is_found_and_reduced_to_its_composite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
