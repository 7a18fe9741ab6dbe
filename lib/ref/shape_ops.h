/* The ops that only move cells. `output` already has the result's shape. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/tensor/tensor.h"

/* The ops where each output cell is a cell of the one parent: reshape, flatten, broadcast_to, swap,
 * permute and slice. */
ls_status ls_ref_move(ls_op op, const ls_attrs *attrs, const ls_tensor *parent, ls_tensor *output,
                      ls_error *error);

/* Puts one parent of a concat in its place: at `*start` along the axis. Moves `*start` past it. */
ls_status ls_ref_concat_part(const ls_attrs *attrs, const ls_tensor *part, int64_t *start,
                             ls_tensor *output, ls_error *error);

/* The first index that a slice takes of an axis, if it takes any. */
int64_t ls_ref_slice_start(const ls_attrs *attrs, int64_t extent, int64_t step);
