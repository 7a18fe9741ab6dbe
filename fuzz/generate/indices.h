/* Keeping indices within their axes. A graph is taken only if its indices come from sources, whose
 * data can be made to fit, or from an argmax or argmin over an axis that is no longer. */
#pragma once

#include "fuzz/generate/draft.h"

/* The extent of the axis that a well-formed node's indices point into. `x` is its first parent. */
int64_t indexed_extent(ls_op op, const ls_attrs *attrs, const ls_shape *x);

/* Whether the indices of a well-formed node, if it has any, can be kept in range. */
bool can_fit_indices(const draft *d, const case_node *node);

/* Adds an argmax or argmin of this shape, whose results are below `extent`. Returns its id, or -1
 * and leaves the draft as it was. */
int64_t add_located_indices(draft *d, const ls_shape *shape, int64_t extent);

/* Brings every source of indices into range, and draws new data for it with this chance. Returns
 * false if a template has one that cannot be, at these extents. */
bool fit_indices(draft *d, int percent);

/* Puts one index of a sealed draft just outside its axis, or far outside. Returns false, and
 * changes nothing, if the draft has no index that is sure to be read. */
bool spoil_an_index(draft *d);
