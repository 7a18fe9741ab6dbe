/* Drawing how each source lies in memory. */
#pragma once

#include "fuzz/generate/draft.h"

/* For a draft that has its nodes: in some cases, gives some sources layouts of their own. Takes
 * them all away if the backend has no use for them, or if the case is ill-formed. */
void draw_layouts(draft *d);

/* Draws an order of two or more axes: transposed matrices, channels last, or any order. */
source_layout random_order(dice *d, int rank);

/* Draws a row's padding: a few cells, a cut from a wider matrix, or enough to align each row. */
int64_t random_pad(dice *d, int64_t row);
