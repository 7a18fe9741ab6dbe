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

/* Where one rounding decides a cell, all the noisy runs may by chance leave that cell nearly where
 * it was. Among millions of cells some are that unlucky. This says whether a failure could be one,
 * from its worst error as a share of what is allowed. */
bool may_be_unlucky(const trial *t, double share);

/* Estimates the same run again, from the mean of several spreads, and clears the verdict. */
bool trial_estimate_closely(trial *t, int64_t run, verdict *v);
