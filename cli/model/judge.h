/* Judging a model at each of its sizes, as one result. */
#pragma once

#include "cli/model/runs.h"

/* Sets the result's ruling and nodes for the source as it is. */
typedef void source_judge(void *context, const source *s, case_result *result);

/* Stops at the first size that does not agree. The result gets the model's notes and names. */
void judge_model(const bindings *given, worker *runner, const run_options *options,
                 source_judge *judge, void *context, case_result *result);
