/* Holding a node's cells to the contract. */
#pragma once

#include "oracle/check/trial.h"

/* Whether each cell is the reference's or is allowed. If not, the verdict becomes `failure`, with a
 * table of those that are not and with what would excuse them. */
bool cells_are_allowed(const trial *t, int64_t node, const float *cells, outcome failure,
                       verdict *v);

/* Adds the outputs' cells in the current run to the verdict's counts. */
void count_judged_cells(const trial *t, verdict *v);
