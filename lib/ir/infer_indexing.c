#include "lib/ir/infer_indexing.h"

#include "lib/ir/lengths.h"
#include "lib/tensor/error.h"

#include <inttypes.h>

static const ls_shape *parent(const ls_application *application, size_t index) {
    return application->parent_shape(application->context, index);
}

static ls_status check_window_lists(const ls_shape *from, const ls_attrs *attrs, ls_error *error) {
    size_t axes = attrs->of[LS_KEY_WINDOW].list.length;
    if (axes == 0 || axes > (size_t)from->rank)
        return ls_fail(error, LS_BAD_AXIS, "rank %d has no window of %zu axes", from->rank, axes);
    if (from->rank + (int)axes > LS_MAX_RANK)
        return ls_fail(error, LS_RANK_EXCEEDED, "the windows have rank %d, which is above %d",
                       from->rank + (int)axes, LS_MAX_RANK);
    ls_status status = ls_check_lengths(attrs, LS_KEY_WINDOW, (int)axes, 1, LS_MAX_CELLS, error);
    if (status == LS_OK)
        status = ls_check_lengths(attrs, LS_KEY_STRIDE, (int)axes, 1, LS_MOST_STRIDE, error);
    if (status == LS_OK)
        status = ls_check_lengths(attrs, LS_KEY_DILATION, (int)axes, 1, LS_MOST_STRIDE, error);
    return status;
}

ls_status ls_infer_windows(const ls_shape *from, const ls_attrs *attrs, ls_shape *result,
                           ls_error *error) {
    ls_status status = check_window_lists(from, attrs, error);
    if (status != LS_OK)
        return status;
    ls_list window = attrs->of[LS_KEY_WINDOW].list;
    *result = *from;
    for (int i = 0; i < (int)window.length; i++) {
        int axis = from->rank - (int)window.length + i;
        int64_t span = (window.items[i] - 1) * ls_attrs_item(attrs, LS_KEY_DILATION, i, 1) + 1;
        if (span > from->extents[axis])
            return ls_fail(error, LS_SHAPE_MISMATCH,
                           "the window spans %" PRId64 " cells, but axis %d has only %" PRId64,
                           span, axis, from->extents[axis]);
        result->extents[axis] =
            (from->extents[axis] - span) / ls_attrs_item(attrs, LS_KEY_STRIDE, i, 1) + 1;
        result->extents[result->rank++] = window.items[i];
    }
    return LS_OK;
}

ls_status ls_infer_pad(const ls_application *application, ls_shape *result, ls_error *error) {
    const ls_shape *from = parent(application, 0);
    const ls_attrs *attrs = application->attrs;
    bool is_constant = attrs->of[LS_KEY_MODE].integer == LS_PAD_CONSTANT;
    if (application->parent_count > 1 && !is_constant)
        return ls_fail(error, LS_BAD_ARITY, "only a pad of mode=constant takes a value");
    ls_status status = ls_check_lengths(attrs, LS_KEY_PADS, 2 * from->rank,
                                        is_constant ? -LS_MAX_CELLS : 0, LS_MAX_CELLS, error);
    if (status != LS_OK)
        return status;
    if (application->parent_count > 1 && parent(application, 1)->rank != 0)
        return ls_fail(error, LS_SHAPE_MISMATCH, "the value is %s, but must be []",
                       ls_shape_format(parent(application, 1)).text);
    *result = *from;
    const int64_t *pads = attrs->of[LS_KEY_PADS].list.items;
    for (int axis = 0; axis < from->rank; axis++) {
        result->extents[axis] += pads[axis] + pads[from->rank + axis];
        if (result->extents[axis] < 0)
            return ls_fail(error, LS_SHAPE_MISMATCH,
                           "`pads` takes more than all %" PRId64 " cells off axis %d",
                           from->extents[axis], axis);
        if (!is_constant && from->extents[axis] == 0 && result->extents[axis] > 0)
            return ls_fail(error, LS_SHAPE_MISMATCH, "axis %d has no cells to pad with", axis);
    }
    return LS_OK;
}

/* Each index stands in for one coordinate of its own cell, whose others must then exist in x. */
static ls_status check_elements(const ls_shape *x, const ls_shape *indices, int along,
                                ls_error *error) {
    bool fits = x->rank == indices->rank;
    for (int axis = 0; fits && axis < x->rank; axis++)
        fits = axis == along || indices->extents[axis] <= x->extents[axis];
    if (fits)
        return LS_OK;
    return ls_fail(error, LS_SHAPE_MISMATCH,
                   "the indices %s must have the rank of x %s, and be no larger except on axis %d",
                   ls_shape_format(indices).text, ls_shape_format(x).text, along);
}

ls_status ls_infer_indexed(const ls_application *application, int axis, ls_shape *result,
                           ls_error *error) {
    const ls_shape *x = parent(application, 0);
    const ls_shape *indices = parent(application, 1);
    if (application->op == LS_OP_SCATTER) {
        *result = *x;
        if (!ls_shape_equal(indices, parent(application, 2)))
            return ls_fail(error, LS_SHAPE_MISMATCH, "the indices are %s, but the updates are %s",
                           ls_shape_format(indices).text,
                           ls_shape_format(parent(application, 2)).text);
        return check_elements(x, indices, axis, error);
    }
    if (application->attrs->of[LS_KEY_ELEMENTS].integer) {
        *result = *indices;
        return check_elements(x, indices, axis, error);
    }
    if (x->rank - 1 + indices->rank > LS_MAX_RANK)
        return ls_fail(error, LS_RANK_EXCEEDED, "rank %d is above %d", x->rank - 1 + indices->rank,
                       LS_MAX_RANK);
    for (int each = 0; each < x->rank; each++) {
        for (int i = 0; each == axis && i < indices->rank; i++)
            result->extents[result->rank++] = indices->extents[i];
        if (each != axis)
            result->extents[result->rank++] = x->extents[each];
    }
    return LS_OK;
}
