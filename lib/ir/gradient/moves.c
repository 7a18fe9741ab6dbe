/* The gradient rules of the ops that move, fetch or place cells. */
#include "lib/ir/gradient/rules.h"

static ls_shape shape_of_x(const ls_tape *t, const ls_forward *f) {
    return ls_tape_shape(t, f->parents[0]);
}

static int axis_of(const ls_tape *t, const ls_forward *f) {
    return ls_forward_axis(t, f, f->attrs->of[LS_KEY_AXIS].integer);
}

/* A shape as [before,along,after], where `along` stands for the axes from `first` up to `end`. */
static ls_shape in_three(ls_shape shape, int first, int end) {
    ls_shape three = {3, {1, 1, 1}, shape.type};
    for (int axis = 0; axis < shape.rank; axis++)
        three.extents[(axis >= first) + (axis >= end)] *= shape.extents[axis];
    return three;
}

static ls_var padded(ls_tape *t, ls_var value, int axis, int64_t before, int64_t after) {
    int rank = ls_tape_shape(t, value).rank;
    int64_t pads[2 * LS_MAX_RANK] = {0};
    pads[axis] = before;
    pads[rank + axis] = after;
    if (before == 0 && after == 0)
        return value;
    return ls_tape_add(
        t, LS_OP_PAD, &value, 1,
        &(ls_attrs){.of[LS_KEY_PADS].list = {2 * (size_t)rank, pads}, .omitted = LS_KEY(MODE)});
}

static ls_var scattered(ls_tape *t, ls_var x, ls_var indices, ls_var updates, int axis, bool adds) {
    return ls_tape_add(t, LS_OP_SCATTER, (const ls_var[]){x, indices, updates}, 3,
                       &(ls_attrs){.of[LS_KEY_AXIS].integer = axis,
                                   .of[LS_KEY_ADD].integer = adds,
                                   .omitted = adds ? 0 : LS_KEY(ADD)});
}

static ls_var gathered(ls_tape *t, ls_var x, ls_var indices, int axis) {
    return ls_tape_add(
        t, LS_OP_GATHER, (const ls_var[]){x, indices}, 2,
        &(ls_attrs){.of[LS_KEY_AXIS].integer = axis, .of[LS_KEY_ELEMENTS].integer = 1});
}

/* The gradient of taking `indices` from the axes `first` up to `end` of `from`, run together. */
static ls_var put_back(ls_tape *t, ls_var adjoint, ls_var indices, ls_shape from, int first,
                       int end) {
    ls_shape target = in_three(from, first, end);
    ls_shape taken = target;
    taken.extents[1] = ls_shape_count(&t->entries[indices].shape);
    indices = ls_tape_reshape(t, indices, (ls_shape){2, {taken.extents[1], 1}});
    indices = ls_tape_broadcast(t, indices, taken);
    adjoint = ls_tape_reshape(t, adjoint, taken);
    return ls_tape_reshape(t, scattered(t, ls_tape_zeros(t, target), indices, adjoint, 1, true),
                           from);
}

/* ---- Moves ---- */

void ls_reshape_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], ls_tape_reshape(t, f->adjoint, shape_of_x(t, f)));
}

LS_SAME_RULE(flatten, ls_reshape_backward)

void ls_broadcast_to_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], f->adjoint);
}

void ls_swap_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], ls_tape_add(t, LS_OP_SWAP, &f->adjoint, 1, f->attrs));
}

void ls_permute_backward(ls_tape *t, const ls_forward *f) {
    ls_list axes = f->attrs->of[LS_KEY_AXES].list;
    int64_t inverse[LS_MAX_RANK];
    for (size_t i = 0; i < axes.length; i++)
        inverse[ls_forward_axis(t, f, axes.items[i])] = (int64_t)i;
    ls_attrs back = {.of[LS_KEY_AXES].list = {axes.length, inverse}};
    ls_tape_give(t, f->parents[0], ls_tape_add(t, LS_OP_PERMUTE, &f->adjoint, 1, &back));
}

void ls_concat_backward(ls_tape *t, const ls_forward *f) {
    int axis = axis_of(t, f);
    ls_attrs part = {.of[LS_KEY_AXIS].integer = axis, .omitted = LS_KEY(STEP)};
    for (size_t i = 0; i < f->parent_count; i++) {
        part.of[LS_KEY_START] = part.of[LS_KEY_STOP];
        part.of[LS_KEY_STOP].integer += ls_tape_shape(t, f->parents[i]).extents[axis];
        ls_tape_give(t, f->parents[i], ls_tape_add(t, LS_OP_SLICE, &f->adjoint, 1, &part));
    }
}

/* The first cell that a slice takes, which is not empty. */
static int64_t start_of_slice(const ls_attrs *attrs, int64_t extent, int64_t step) {
    if (ls_attrs_omit(attrs, LS_KEY_START))
        return step < 0 ? extent - 1 : 0;
    int64_t start = attrs->of[LS_KEY_START].integer;
    if (start < 0)
        return start < -extent ? 0 : start + extent;
    return start < extent ? start : extent - 1;
}

/* Puts `step` - 1 zeros after each cell along an axis. */
static ls_var spaced_out(ls_tape *t, ls_var value, ls_shape shape, int axis, int64_t step) {
    ls_shape split = in_three(shape, axis, axis + 1);
    split = (ls_shape){3, {split.extents[0] * split.extents[1], 1, split.extents[2]}};
    shape.extents[axis] *= step;
    return ls_tape_reshape(t, padded(t, ls_tape_reshape(t, value, split), 1, 0, step - 1), shape);
}

void ls_slice_backward(ls_tape *t, const ls_forward *f) {
    int axis = axis_of(t, f);
    ls_shape taken = ls_tape_shape(t, f->result);
    int64_t extent = shape_of_x(t, f).extents[axis];
    int64_t count = taken.extents[axis];
    int64_t step = ls_attrs_omit(f->attrs, LS_KEY_STEP) ? 1 : f->attrs->of[LS_KEY_STEP].integer;
    int64_t first = start_of_slice(f->attrs, extent, step);
    ls_var term = f->adjoint;
    step = count > 1 ? step : 1;
    if (step < 0) {
        term = ls_tape_reverse(t, term, axis);
        first += (count - 1) * step;
        step = -step;
    }
    if (step > 1)
        term = spaced_out(t, term, taken, axis, step);
    ls_tape_give(t, f->parents[0], padded(t, term, axis, first, extent - first - count * step));
}

/* The same windows of the cells' positions say where each cell came from. */
void ls_windows_backward(ls_tape *t, const ls_forward *f) {
    ls_shape x = shape_of_x(t, f);
    ls_shape slid = {(int)f->attrs->of[LS_KEY_WINDOW].list.length};
    int first = x.rank - slid.rank;
    for (int axis = 0; axis < slid.rank; axis++)
        slid.extents[axis] = x.extents[first + axis];
    ls_var origins = ls_tape_reshape(t, ls_tape_positions(t, ls_shape_count(&slid)), slid);
    origins = ls_tape_add(t, LS_OP_WINDOWS, &origins, 1, f->attrs);
    ls_tape_give(t, f->parents[0], put_back(t, f->adjoint, origins, x, first, x.rank));
}

/* ---- Indexing ---- */

static void constant_pad_backward(ls_tape *t, const ls_forward *f) {
    ls_list pads = f->attrs->of[LS_KEY_PADS].list;
    int64_t undone[2 * LS_MAX_RANK];
    for (size_t i = 0; i < pads.length; i++)
        undone[i] = -pads.items[i];
    ls_attrs back = {.of[LS_KEY_PADS].list = {pads.length, undone}, .omitted = LS_KEY(MODE)};
    ls_tape_give(t, f->parents[0], ls_tape_add(t, LS_OP_PAD, &f->adjoint, 1, &back));
    if (f->parent_count < 2)
        return;
    ls_var is_of_x =
        ls_tape_broadcast(t, ls_tape_scalar(t, LS_BOOL, ls_integer_cell(1)), shape_of_x(t, f));
    is_of_x = ls_tape_add(t, LS_OP_PAD, &is_of_x, 1, f->attrs);
    ls_tape_give(t, f->parents[1],
                 ls_tape_where(t, is_of_x, ls_tape_like(t, f->adjoint, 0), f->adjoint));
}

void ls_pad_backward(ls_tape *t, const ls_forward *f) {
    if (f->attrs->of[LS_KEY_MODE].integer == LS_PAD_CONSTANT) {
        constant_pad_backward(t, f);
        return;
    }
    const int64_t *pads = f->attrs->of[LS_KEY_PADS].list.items;
    ls_shape x = shape_of_x(t, f);
    ls_shape so_far = ls_tape_shape(t, f->result);
    ls_var term = f->adjoint;
    for (int axis = 0; axis < x.rank; axis++) {
        if (so_far.extents[axis] == x.extents[axis])
            continue;
        int64_t own[] = {pads[axis], pads[x.rank + axis]};
        ls_attrs along = {.of[LS_KEY_PADS].list = {2, own},
                          .of[LS_KEY_MODE] = f->attrs->of[LS_KEY_MODE]};
        ls_var origins = ls_tape_positions(t, x.extents[axis]);
        origins = ls_tape_add(t, LS_OP_PAD, &origins, 1, &along);
        so_far.extents[axis] = x.extents[axis];
        term = put_back(t, term, origins, so_far, axis, axis + 1);
    }
    ls_tape_give(t, f->parents[0], term);
}

void ls_gather_backward(ls_tape *t, const ls_forward *f) {
    ls_shape x = shape_of_x(t, f);
    int axis = axis_of(t, f);
    if (ls_shape_count(&x) == 0) // The run will refuse any index.
        return;
    ls_tape_give(t, f->parents[0],
                 f->attrs->of[LS_KEY_ELEMENTS].integer
                     ? scattered(t, ls_tape_zeros(t, x), f->parents[1], f->adjoint, axis, true)
                     : put_back(t, f->adjoint, f->parents[1], x, axis, axis + 1));
}

/* Whether each update of a scatter stays, and is not replaced by a later one. */
static ls_var survivors(ls_tape *t, const ls_forward *f, int axis) {
    ls_var indices = f->parents[1];
    ls_shape updates = ls_tape_shape(t, indices);
    ls_shape column = {updates.rank - axis, {updates.extents[axis], 1, 1, 1, 1, 1, 1, 1}};
    ls_shape target = shape_of_x(t, f);
    target.type = LS_I32;
    ls_var own = ls_tape_reshape(t, ls_tape_positions(t, updates.extents[axis]), column);
    own = ls_tape_broadcast(t, own, updates);
    ls_var writers = scattered(t, ls_tape_zeros(t, target), indices, own, axis, false);
    return ls_tape_binary(t, LS_OP_EQUAL, gathered(t, writers, indices, axis), own);
}

void ls_scatter_backward(ls_tape *t, const ls_forward *f) {
    int axis = axis_of(t, f);
    ls_shape updates = ls_tape_shape(t, f->parents[2]);
    ls_var of_x = f->adjoint;
    ls_var of_updates = gathered(t, f->adjoint, f->parents[1], axis);
    if (!f->attrs->of[LS_KEY_ADD].integer && ls_shape_count(&updates) > 0) {
        of_x = scattered(t, of_x, f->parents[1], ls_tape_zeros(t, updates), axis, false);
        of_updates =
            ls_tape_where(t, survivors(t, f, axis), of_updates, ls_tape_like(t, f->adjoint, 0));
    }
    ls_tape_give(t, f->parents[0], of_x);
    ls_tape_give(t, f->parents[2], of_updates);
}
