#include "lib/ref/shape_ops.h"

#include "lib/ref/cell.h"

/* The first index that a slice takes of an axis, if it takes any. */
static int64_t slice_start(const ls_attrs *attrs, int64_t extent, int64_t step) {
    if (ls_attrs_omit(attrs, LS_KEY_START))
        return step > 0 ? 0 : extent - 1;
    int64_t start = attrs->of[LS_KEY_START].integer;
    if (start < -extent)
        return 0;
    if (start < 0)
        return start + extent;
    return start < extent ? start : extent - 1;
}

void ls_ref_resolve_slice(const ls_attrs *attrs, const ls_shape *from, const ls_shape *to,
                          int64_t *start, int64_t *step) {
    int axis = ls_ref_axis(attrs->of[LS_KEY_AXIS].integer, to->rank);
    int64_t written = ls_attrs_omit(attrs, LS_KEY_STEP) ? 1 : attrs->of[LS_KEY_STEP].integer;
    *start = to->extents[axis] > 0 ? slice_start(attrs, from->extents[axis], written) : 0;
    *step = to->extents[axis] > 1 ? written : 1;
}

void ls_ref_resolve_order(ls_op op, const ls_attrs *attrs, int rank, int64_t *order) {
    int64_t depth = attrs->of[LS_KEY_DEPTH].integer;
    for (int axis = 0; axis < rank; axis++)
        order[axis] = op == LS_OP_SWAP ? axis + (axis == depth) - (axis == depth + 1)
                                       : ls_ref_axis(attrs->of[LS_KEY_AXES].list.items[axis], rank);
}

int64_t ls_ref_source_index(ls_op op, const ls_attrs *attrs, const ls_shape *from,
                            const ls_shape *to, int64_t index) {
    if (op == LS_OP_RESHAPE || op == LS_OP_FLATTEN)
        return index;
    ls_ref_coordinates target = ls_ref_coordinates_of(to, index);
    if (op == LS_OP_BROADCAST_TO)
        return ls_ref_broadcast_index(from, to, &target);

    ls_ref_coordinates source = target;
    if (op == LS_OP_SLICE) {
        int axis = ls_ref_axis(attrs->of[LS_KEY_AXIS].integer, to->rank);
        int64_t start;
        int64_t step;
        ls_ref_resolve_slice(attrs, from, to, &start, &step);
        source.at[axis] = start + target.at[axis] * step;
    } else if (op == LS_OP_WINDOWS) {
        int axes = to->rank - from->rank;
        for (int i = 0; i < axes; i++)
            source.at[from->rank - axes + i] =
                target.at[from->rank - axes + i] * ls_attrs_item(attrs, LS_KEY_STRIDE, i, 1) +
                target.at[from->rank + i] * ls_attrs_item(attrs, LS_KEY_DILATION, i, 1);
    } else {
        int64_t order[LS_MAX_RANK];
        ls_ref_resolve_order(op, attrs, to->rank, order);
        for (int axis = 0; axis < to->rank; axis++)
            source.at[order[axis]] = target.at[axis];
    }
    return ls_ref_index_of(from, &source);
}

static ls_status move_cell(const ls_tensor *from, int64_t source, ls_tensor *to, int64_t target,
                           ls_error *error) {
    float cell = 0;
    ls_status status = ls_ref_read(from, source, &cell, error);
    return status != LS_OK ? status : ls_ref_write(to, target, cell, error);
}

ls_status ls_ref_move(ls_op op, const ls_attrs *attrs, const ls_tensor *parent, ls_tensor *output,
                      ls_error *error) {
    ls_status status = LS_OK;
    for (int64_t index = 0; status == LS_OK && index < output->count; index++) {
        int64_t source = ls_ref_source_index(op, attrs, &parent->shape, &output->shape, index);
        status = move_cell(parent, source, output, index, error);
    }
    return status;
}

ls_status ls_ref_concat_part(const ls_attrs *attrs, const ls_tensor *part, int64_t *start,
                             ls_tensor *output, ls_error *error) {
    int64_t axis = ls_ref_axis(attrs->of[LS_KEY_AXIS].integer, output->shape.rank);
    ls_status status = LS_OK;
    for (int64_t index = 0; status == LS_OK && index < part->count; index++) {
        ls_ref_coordinates target = ls_ref_coordinates_of(&part->shape, index);
        target.at[axis] += *start;
        status = move_cell(part, index, output, ls_ref_index_of(&output->shape, &target), error);
    }
    *start += part->shape.extents[axis];
    return status;
}
