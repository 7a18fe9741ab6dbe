/* pad, gather and scatter. The contracts take their account of where a cell comes from too. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/tensor/tensor.h"

/* The cell of `from` that a pad puts in cell `index` of `to`, or -1 where it puts its value. */
int64_t ls_ref_pad_source(const ls_attrs *attrs, const ls_shape *from, const ls_shape *to,
                          int64_t index);

/* One use of an index. If cell `index` of the indices holds i, it stands for the cell
 * `first + i * step` of x. An i below zero counts from `extent`. */
typedef struct ls_ref_lookup {
    int64_t index, first, step, extent;
} ls_ref_lookup;

/* The lookup for a cell of `moved`, which is a gather's result or a scatter's updates. */
ls_ref_lookup ls_ref_lookup_of(ls_op op, const ls_attrs *attrs, const ls_shape *x,
                               const ls_shape *indices, const ls_shape *moved, int64_t cell);

/* The cell of x that `position` stands for, or -1 if that is outside the axis. */
int64_t ls_ref_looked_up(ls_ref_lookup lookup, int64_t position);

/* Evaluates one of these ops. The parents are row-major, and `output` has the result's shape. */
ls_status ls_ref_index(ls_op op, const ls_attrs *attrs, const ls_tensor *const *parents,
                       size_t parent_count, ls_tensor *output, ls_error *error);
