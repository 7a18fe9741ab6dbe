/* Where a tensor's cells lie in a buffer. Broadcasts, permutations, slices and windows change only
 * the view, so any chain of them costs one pass over the data at most. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/tensor/tensor.h"

typedef struct ls_view {
    ls_shape shape;
    int64_t strides[LS_MAX_RANK]; /* all 0 if the shape is empty */
    int64_t offset;               /* of the first cell */
} ls_view;

ls_view ls_view_dense(const ls_shape *shape);
ls_view ls_view_of(const ls_tensor *tensor);

/* Whether cell p lies p cells after the first. */
bool ls_view_is_dense(const ls_view *view);

ls_view ls_view_broadcast(const ls_view *view, const ls_shape *shape);

/* Exchanges axes `depth` and `depth + 1`. */
void ls_view_swap(ls_view *view, int depth);

enum {
    LS_MAX_SWAPS = LS_MAX_RANK * (LS_MAX_RANK - 1) / 2,
};

/* Spells a valid permutation as the depths of adjacent swaps, and returns how many. */
int ls_swaps_for(ls_list axes, int depths[LS_MAX_SWAPS]);

/* The view with `axis`, which may count from the end, moved to the front. */
ls_view ls_view_leading(const ls_view *view, int64_t axis);

/* Turns a parent's `view` into the view of the op's result, which must not be empty. Returns false
 * if the op needs a pass over the data. */
bool ls_view_apply(ls_view *view, ls_op op, const ls_attrs *attrs, const ls_shape *result);
