#include "oracle/check/round_trip.h"

#include "oracle/backends/fpmode.h"
#include "oracle/case/difference.h"
#include "oracle/case/read.h"
#include "oracle/case/write.h"

#include <stdlib.h>

static bool judge_copy(const test_case *c, const test_case *copy, const case_error *error,
                       verdict *v) {
    if (!copy && error->kind == CASE_LIMIT)
        return verdict_out_of_memory(v);
    if (!copy)
        return verdict_fail(v, OUTCOME_ROUND_TRIP, "line %d of the written text is refused: %s",
                            error->at.line, error->message);
    case_difference difference = case_compare(c, copy);
    if (!difference.what)
        return true;
    verdict_set(v, OUTCOME_ROUND_TRIP, "it comes back with a change in: %s", difference.what);
    v->at = difference.at;
    return false;
}

bool survives_round_trip(const test_case *c, verdict *v) {
    size_t length = 0;
    case_error error = {.kind = CASE_LIMIT};
    fpmode_scope scope = fpmode_enter((fpmode)c->settings[SETTING_FPMODE], 1);
    char *text = case_write(c, style_for(c, READABLE_WORDS), &length);
    test_case *copy = text ? case_read_with_files(text, length, &error) : NULL;
    bool survives =
        fpmode_leave(scope)
            ? judge_copy(c, copy, &error, v)
            : verdict_fail(v, OUTCOME_ROUND_TRIP, "the floating-point control register changes");
    case_free(copy);
    free(text);
    return survives;
}
