/* Judging a graph by its spread. */
#pragma once

#include "oracle/check/trial.h"

/* Intervals that are blunter than this resolution are narrowed by the spread. */
#define SHARP_ENOUGH 1e-4

/* Narrows the outputs' allowed words in a run to their spread. A trial that does not hold that
 * run's intervals gets values and words for its outputs alone. */
bool trial_estimate(trial *t, int64_t run, verdict *v);
