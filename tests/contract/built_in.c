/* The built-in contracts are no wider than their reasons. */
#include "tests/support/support.h"

#include "oracle/case/file.h"
#include "oracle/support/files.h"

#include <stdlib.h>

static char *text_of(const char *folder, const char *name) {
    case_error error;
    size_t length;
    char *bytes = present(
        case_file_load(path_of(LOCKSTEP_SOURCE "/%s/%s", folder, name).text, &length, &error));
    char *text = present(strndup(bytes, length));
    free(bytes);
    return text;
}

static void for_each_contract(void (*check)(const char *name, const check_terms *terms)) {
    listing list = folder_list(LOCKSTEP_SOURCE "/contracts");
    assert_true(list.count > 0);
    for (int i = 0; i < list.count; i++) {
        char *text = text_of("contracts", list.entries[i]->d_name);
        check_terms terms = {0};
        case_error error;
        assert_true(contract_read(&terms.liberties, text, strlen(text), &error));
        check(list.entries[i]->d_name, &terms);
        free(text);
    }
    listing_free(&list);
}

static void check_too_wide(const char *name, const check_terms *terms) {
    listing list = folder_list(LOCKSTEP_SOURCE "/tests/contract/too-wide");
    assert_true(list.count > 0);
    for (int i = 0; i < list.count; i++) {
        char *text = text_of("tests/contract/too-wide", list.entries[i]->d_name);
        if (verdict_under(text, &ref_backend, terms).outcome != OUTCOME_FAILED_EXPECT)
            fail_msg("%s allows %s", name, list.entries[i]->d_name);
        free(text);
    }
    listing_free(&list);
}

static void none_allows_an_impossible_result(void **state) {
    for_each_contract(check_too_wide);
}

/* OpenVINO, by design, turns each subnormal of a constant into +0 as it loads a model. */
static bool is_flush_on_loading(const char *name, liberty which, ls_op op) {
    return strcmp(name, "openvino.contract") == 0 && op == LS_OP_CONST &&
           (which == LIBERTY_FLUSH || which == LIBERTY_ZERO_SIGN);
}

static void check_moves(const char *name, const check_terms *terms) {
    for (liberty which = 0; which < LIBERTY_TOTAL; which++)
        for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++)
            if (which != LIBERTY_NARROW_BACKWARD && !op_computes(op) && !ls_op_is_composite(op) &&
                !(op == LS_OP_SCATTER && which == LIBERTY_ANY_ORDER) &&
                !is_flush_on_loading(name, which, op) &&
                contract_grants(&terms->liberties, which, op))
                fail_msg("%s allows %s for %s", name, liberty_names[which], ls_ops[op].name);
}

static void none_lets_a_move_or_a_source_change_a_bit(void **state) {
    for_each_contract(check_moves);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(none_allows_an_impossible_result),
        cmocka_unit_test(none_lets_a_move_or_a_source_change_a_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
