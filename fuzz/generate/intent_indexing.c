#include "fuzz/generate/intent_indexing.h"

#include <math.h>

#define LIMIT 0x1p40
#define STRIDE_LIMIT 0x1p20

static ls_status list_within(const ls_attrs *attrs, ls_key key, size_t length, double least,
                             double most) {
    ls_list list = attrs->of[key].list;
    if (!ls_attrs_omit(attrs, key) && list.length != length)
        return LS_BAD_AXIS;
    for (const int64_t *item = list.items; list.length > 0; item++, list.length--) {
        if ((double)*item < least)
            return LS_BAD_AXIS;
        if ((double)*item > most)
            return LS_TOO_LARGE;
    }
    return LS_OK;
}

static double item_or_one(const ls_attrs *attrs, ls_key key, size_t index) {
    return ls_attrs_omit(attrs, key) ? 1 : (double)attrs->of[key].list.items[index];
}

/* Counts the cells at which a window can start, and then takes every `stride`th of them. */
ls_status intend_windows(const ls_shape *from, const ls_attrs *attrs, ls_shape *result) {
    size_t axes = attrs->of[LS_KEY_WINDOW].list.length;
    size_t rank = (size_t)from->rank;
    if (axes < 1 || axes > rank)
        return LS_BAD_AXIS;
    if (rank + axes > 8)
        return LS_RANK_EXCEEDED;
    ls_status status = list_within(attrs, LS_KEY_WINDOW, axes, 1, LIMIT);
    if (!status)
        status = list_within(attrs, LS_KEY_STRIDE, axes, 1, STRIDE_LIMIT);
    if (!status)
        status = list_within(attrs, LS_KEY_DILATION, axes, 1, STRIDE_LIMIT);
    *result = *from;
    result->rank += (int)axes;
    for (size_t i = 0; !status && i < axes; i++) {
        double window = item_or_one(attrs, LS_KEY_WINDOW, i);
        int64_t *places = &result->extents[rank - axes + i];
        double starts = (double)*places - (window - 1) * item_or_one(attrs, LS_KEY_DILATION, i);
        if (starts < 1)
            return LS_SHAPE_MISMATCH;
        *places = (int64_t)ceil(starts / item_or_one(attrs, LS_KEY_STRIDE, i));
        result->extents[rank + i] = (int64_t)window;
    }
    return status;
}

ls_status intend_pad(const ls_shape *from, const ls_shape *value, const ls_attrs *attrs,
                     ls_shape *result) {
    bool copies = attrs->of[LS_KEY_MODE].integer != LS_PAD_CONSTANT;
    size_t rank = (size_t)from->rank;
    if (copies && value)
        return LS_BAD_ARITY;
    ls_status status = list_within(attrs, LS_KEY_PADS, 2 * rank, copies ? 0 : -LIMIT, LIMIT);
    if (status)
        return status;
    bool fits = !value || value->rank == 0;
    *result = *from;
    for (size_t i = 0; i < 2 * rank; i++) {
        int64_t added = attrs->of[LS_KEY_PADS].list.items[i];
        result->extents[i % rank] += added;
        fits &= !copies || added == 0 || from->extents[i % rank] > 0;
    }
    for (size_t axis = 0; axis < rank; axis++)
        fits &= result->extents[axis] >= 0;
    return fits ? LS_OK : LS_SHAPE_MISMATCH;
}

static bool lies_within(ls_shape indices, const ls_shape *whole, int free_axis) {
    indices.extents[free_axis] = 0;
    int axis = 0;
    while (axis < whole->rank && indices.extents[axis] <= whole->extents[axis])
        axis++;
    return indices.rank == whole->rank && axis == whole->rank;
}

ls_status intend_gather(const ls_shape *from, const ls_shape *indices, int axis, bool by_element,
                        ls_shape *result) {
    if (by_element) {
        *result = *indices;
        return lies_within(*indices, from, axis) ? LS_OK : LS_SHAPE_MISMATCH;
    }
    if (from->rank + indices->rank > 9)
        return LS_RANK_EXCEEDED;
    result->rank = from->rank + indices->rank - 1;
    for (int place = 0; place < result->rank; place++) {
        if (place < axis)
            result->extents[place] = from->extents[place];
        else if (place < axis + indices->rank)
            result->extents[place] = indices->extents[place - axis];
        else
            result->extents[place] = from->extents[place - indices->rank + 1];
    }
    return LS_OK;
}

ls_status intend_scatter(const ls_shape *into, const ls_shape *indices, const ls_shape *updates,
                         int axis, ls_shape *result) {
    bool fits = lies_within(*indices, into, axis) && updates->rank == indices->rank;
    for (int each = 0; fits && each < indices->rank; each++)
        fits = updates->extents[each] == indices->extents[each];
    *result = *into;
    return fits ? LS_OK : LS_SHAPE_MISMATCH;
}
