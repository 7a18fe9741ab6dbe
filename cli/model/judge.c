#include "cli/model/judge.h"

#include "cli/model/names.h"

#include <math.h>
#include <stdlib.h>

/* Makes a pass no stronger than that of an earlier size. */
static void add_earlier_pass(verdict *v, const verdict *earlier) {
    v->judged_cells += earlier->judged_cells;
    v->unjudged_cells += earlier->unjudged_cells;
    v->least_error = fmax(v->least_error, earlier->least_error);
    v->judged_ops = ops_union(v->judged_ops, earlier->judged_ops);
    v->is_estimated |= earlier->is_estimated;
    v->model.has_spread |= earlier->model.has_spread;
    v->model.share = fmaxf(v->model.share, earlier->model.share);
    if (v->model.refused_pieces == 0)
        snprintf(v->model.why_refused, sizeof v->model.why_refused, "%s",
                 earlier->model.why_refused);
    v->model.refused_pieces += earlier->model.refused_pieces;
}

void judge_model(const bindings *given, worker *runner, const run_options *options,
                 source_judge *judge, void *context, case_result *result) {
    verdict *v = &result->ruling.verdict;
    model_runs runs;
    source s;
    const char *known_as = NULL;
    bool goes_on = model_runs_open(&runs, result->path, given, runner, options, v);
    for (bool has_passed = false; goes_on && model_runs_next(&runs, &s, v);) {
        verdict earlier = *v;
        result->known_as = NULL;
        judge(context, &s, result);
        use_model_names(&s, runs.notes.ran_original, result);
        source_relocate(&s, v);
        source_close(&s);
        known_as = known_as ? known_as : result->known_as;
        goes_on = v->outcome == OUTCOME_OK || result->known_as;
        if (v->outcome == OUTCOME_OK)
            v->unjudged_cells += runs.trusted_cells;
        if (v->outcome == OUTCOME_OK && has_passed)
            add_earlier_pass(v, &earlier);
        has_passed = v->outcome == OUTCOME_OK;
    }
    if (goes_on)
        result->known_as = known_as;
    result->notes = runs.notes;
    runs.notes = (model_notes){0};
    model_runs_close(&runs);
}
