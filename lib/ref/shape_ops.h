/* The ops that only move cells. `output` already has the result's shape. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/tensor/tensor.h"

/* The ops where each output cell is a cell of the one parent: reshape, flatten, broadcast_to, swap,
 * permute, slice and windows. */
ls_status ls_ref_move(ls_op op, const ls_attrs *attrs, const ls_tensor *parent, ls_tensor *output,
                      ls_error *error);

/* Puts one parent of a concat in its place: at `*start` along the axis. Moves `*start` past it. */
ls_status ls_ref_concat_part(const ls_attrs *attrs, const ls_tensor *part, int64_t *start,
                             ls_tensor *output, ls_error *error);

/* Cell i of a slice is cell `start + i * step` of its axis. A step that is never taken is 1. */
void ls_ref_resolve_slice(const ls_attrs *attrs, const ls_shape *from, const ls_shape *to,
                          int64_t *start, int64_t *step);

/* Axis i of a swap or a permute is its parent's axis `order[i]`. */
void ls_ref_resolve_order(ls_op op, const ls_attrs *attrs, int rank, int64_t *order);

/* The cell of `from` that ls_ref_move puts in cell `index` of `to`. */
int64_t ls_ref_source_index(ls_op op, const ls_attrs *attrs, const ls_shape *from,
                            const ls_shape *to, int64_t index);
