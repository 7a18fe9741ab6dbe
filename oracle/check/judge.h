/* Holding a node's cells to the contract. */
#pragma once

#include "oracle/check/trial.h"

/* Whether each cell is the reference's or is allowed. If not, the verdict becomes `failure`, with a
 * table of those that are not and with what would excuse them. */
bool cells_are_allowed(const trial *t, int64_t node, const float *cells, outcome failure,
                       verdict *v);

/* For a trial whose current run has agreed: says in the verdict how sharply the outputs were
 * judged, and which ops. The outcome becomes OUTCOME_UNJUDGED if an output mostly was not. */
void measure_resolution(const trial *t, verdict *v);
