#include "cli/result.h"

#include <math.h>
#include <stdlib.h>

void tally_add(tally *counts, const case_result *result) {
    const verdict *v = &result->ruling.verdict;
    if (v->outcome == OUTCOME_DECLINED)
        counts->declined++;
    else
        ++*(result->known_as ? &counts->known : &counts->by_status[result_status(result)]);
    if (v->declined.reason[0])
        declines_add(&counts->declines, &v->declined, 1);
    if (v->outcome == OUTCOME_OK)
        counts->least_error = fmax(counts->least_error, v->least_error);
    counts->unjudged += v->outcome == OUTCOME_UNJUDGED;
    counts->judged_cells += v->judged_cells;
    counts->unjudged_cells += v->unjudged_cells;
    counts->judged_ops = ops_union(counts->judged_ops, v->judged_ops);
    counts->declined_ops = ops_union(counts->declined_ops, v->declined_ops);
}

size_t tally_cases(const tally *counts) {
    const size_t *each = counts->by_status;
    return each[STATUS_CLEAN] + each[STATUS_FINDING] + each[STATUS_TROUBLE] + counts->known +
           counts->declined;
}

int result_status(const case_result *result) {
    return result->known_as ? STATUS_CLEAN : verdict_status(&result->ruling.verdict);
}

void result_print(const case_result *result, FILE *out) {
    char *report = ruling_report(&result->ruling, result->path);
    fputs(report, out);
    free(report);
}
