/* Judging a graph by its spread. */
#pragma once

#include "oracle/check/trial.h"

/* Whether intervals of this resolution are worth narrowing by the spread. */
bool are_blunt(const trial *t, double least_error);

/* Past a second sum, an error in one node may be too diluted at an output to show. */
bool has_several_sums(const ls_graph *graph);

/* Narrows the outputs' allowed words in a run to their spread. A trial that does not hold that
 * run's intervals gets values and words for its outputs alone. */
bool trial_estimate(trial *t, int64_t run, verdict *v);
