/* The allowed results of a resize whose places in x are worked out in floats, as kernels do. */
#pragma once

#include "oracle/contract/matmul.h"

/* Fills `out` in F32, for a result that is not empty. */
bool allow_resize(const node_contract *rules, const ls_node *node, const operand *parents,
                  allowed *out);

/* How far the places may be off, in cells of x and summed over the axes. It is 0 if each ratio of
 * extents is a power of two. */
double doubt_of_resize(const contract *terms, const ls_node *node, const ls_shape *x);

/* Whether the nearest cell to some place is in doubt. */
bool has_doubtful_nearest(const contract *terms, const ls_node *node, const ls_shape *x);
