#include "lib/fast/view.h"

ls_view ls_view_dense(const ls_shape *shape) {
    ls_view view = {.shape = *shape};
    int64_t stride = ls_shape_count(shape) > 0; // an empty shape's strides could overflow
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        view.strides[axis] = stride;
        stride *= shape->extents[axis];
    }
    return view;
}

ls_view ls_view_of(const ls_tensor *tensor) {
    ls_view view = ls_view_dense(&tensor->shape);
    for (int axis = 0; tensor->strided && axis < view.shape.rank; axis++)
        view.strides[axis] = tensor->strides[axis];
    return view;
}

bool ls_view_is_dense(const ls_view *view) {
    ls_view dense = ls_view_dense(&view->shape);
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (view->shape.extents[axis] > 1 && view->strides[axis] != dense.strides[axis])
            return false;
    return true;
}

ls_view ls_view_broadcast(const ls_view *view, const ls_shape *shape) {
    ls_view result = {.shape = *shape};
    if (ls_shape_count(shape) == 0)
        return result;
    result.offset = view->offset;
    int added = shape->rank - view->shape.rank;
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (view->shape.extents[axis] > 1)
            result.strides[added + axis] = view->strides[axis];
    return result;
}

static void exchange(int64_t *pair) {
    int64_t first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

void ls_view_swap(ls_view *view, int depth) {
    exchange(&view->shape.extents[depth]);
    exchange(&view->strides[depth]);
}

/* Brings each axis forward to its place in turn. The unplaced axes keep their order, so an axis
 * must pass every unplaced axis with a lower number. */
int ls_swaps_for(ls_list axes, int depths[LS_MAX_SWAPS]) {
    int rank = (int)axes.length;
    int count = 0;
    unsigned unplaced = (1U << rank) - 1;
    for (int place = 0; place < rank; place++) {
        unsigned axis = 1U << (axes.items[place] + rank) % rank;
        int ahead = __builtin_popcount(unplaced & (axis - 1));
        for (int depth = place + ahead - 1; depth >= place; depth--)
            depths[count++] = depth;
        unplaced &= ~axis;
    }
    return count;
}

ls_view ls_view_leading(const ls_view *view, int64_t axis) {
    ls_view result = *view;
    int rank = view->shape.rank;
    for (int depth = (int)(axis + rank) % rank - 1; depth >= 0; depth--)
        ls_view_swap(&result, depth);
    return result;
}

static void regroup(ls_view *view, const ls_shape *result) {
    int64_t offset = view->offset;
    *view = ls_view_dense(result);
    view->offset = offset;
}

static void slice(ls_view *view, const ls_attrs *attrs, const ls_shape *result) {
    int axis = (int)(attrs->of[LS_KEY_AXIS].integer + result->rank) % result->rank;
    int64_t last = view->shape.extents[axis] - 1;
    int64_t step = attrs->of[LS_KEY_STEP].integer + ls_attrs_omit(attrs, LS_KEY_STEP);
    int64_t start = attrs->of[LS_KEY_START].integer;
    if (start < 0 || (step < 0 && ls_attrs_omit(attrs, LS_KEY_START)))
        start += last + !ls_attrs_omit(attrs, LS_KEY_START);
    start = start > last ? last : start;
    view->offset += (start > 0 ? start : 0) * view->strides[axis];
    if (result->extents[axis] > 1) // a step that is never taken may be of any size
        view->strides[axis] *= step;
    view->shape = *result;
}

/* Windows overlap, so two axes of the result walk along each one of the parent. */
static void unfold(ls_view *view, const ls_attrs *attrs, const ls_shape *result) {
    int rank = view->shape.rank;
    int axes = result->rank - rank;
    for (int i = 0; i < axes; i++) {
        int64_t *stride = &view->strides[rank - axes + i];
        view->strides[rank + i] = *stride * ls_attrs_item(attrs, LS_KEY_DILATION, i, 1);
        *stride *= ls_attrs_item(attrs, LS_KEY_STRIDE, i, 1);
    }
    view->shape = *result;
}

bool ls_view_apply(ls_view *view, ls_op op, const ls_attrs *attrs, const ls_shape *result) {
    switch (ls_ops[op].rule) {
    case LS_RULE_RESHAPE:
    case LS_RULE_FLATTEN:
        if (!ls_view_is_dense(view))
            return false;
        regroup(view, result);
        return true;
    case LS_RULE_SLICE:
        slice(view, attrs, result);
        return true;
    case LS_RULE_WINDOWS:
        unfold(view, attrs, result);
        return true;
    case LS_RULE_BROADCAST:
        *view = ls_view_broadcast(view, result);
        return true;
    case LS_RULE_SWAP:
        ls_view_swap(view, (int)attrs->of[LS_KEY_DEPTH].integer);
        return true;
    case LS_RULE_PERMUTE: {
        int depths[LS_MAX_SWAPS];
        int count = ls_swaps_for(attrs->of[LS_KEY_AXES].list, depths);
        for (int i = 0; i < count; i++)
            ls_view_swap(view, depths[i]);
        return true;
    }
    case LS_RULE_ELEMENTWISE:
    case LS_RULE_SOURCE:
    case LS_RULE_SCALAR:
    case LS_RULE_CONCAT:
    case LS_RULE_REDUCE:
    case LS_RULE_MATMUL:
    case LS_RULE_NORMALISE:
    case LS_RULE_PAD:
    case LS_RULE_GATHER:
    case LS_RULE_SCATTER:
    case LS_RULE_LOCATE:
    case LS_RULE_SCAN:
    case LS_RULE_COMPOSITE:
        break;
    }
    return op == LS_OP_DETACH;
}
