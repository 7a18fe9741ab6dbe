#include "oracle/formats/onnx/shape_rules.h"

#include <string.h>

bool input_for_each_axis(importer *im, ls_list *list) {
    if (!input_integers(im, 1, list))
        return false;
    if (list->length > LS_MAX_RANK)
        import_fail(im, CASE_LIMIT, "rank %zu is above %d", list->length, LS_MAX_RANK);
    return list->length <= LS_MAX_RANK;
}

/* Returns a mask with a bit for each of the axes, or -1 if one is out of range or repeated. */
static int axis_set(importer *im, ls_list axes, int rank) {
    int set = 0;
    for (size_t i = 0; i < axes.length; i++) {
        int axis = checked_axis(im, axes.items[i], rank);
        if (axis < 0 || set >> axis & 1)
            return (int)import_fail(im, CASE_SYNTAX, "axis %d is repeated", axis);
        set |= 1 << axis;
    }
    return set;
}

static bool reshaped(importer *im, const ls_shape *from, ls_shape *to) {
    ls_list written;
    if (!input_for_each_axis(im, &written))
        return false;
    *to = (ls_shape){(int)written.length};
    int inferred = -1;
    for (int axis = 0; axis < to->rank; axis++) {
        int64_t *extent = &to->extents[axis];
        *extent = written.items[axis];
        if (*extent == 0 && axis < from->rank && !integer_attribute(im, "allowzero", 0))
            *extent = from->extents[axis];
        if (*extent == -1 && inferred < 0) {
            inferred = axis;
            *extent = 1;
        }
    }
    int64_t others = ls_shape_check_limits(to, NULL) == LS_OK ? ls_shape_count(to) : 1;
    if (inferred >= 0 && others == 0) {
        import_fail(im, CASE_SYNTAX, "an extent of -1 beside one of 0 could be any");
        return false;
    }
    if (inferred >= 0)
        to->extents[inferred] = ls_shape_count(from) / others;
    return true;
}

static bool squeezed(importer *im, const ls_shape *from, ls_shape *to) {
    ls_list axes = {0};
    if (has_input(im, 1) && !input_for_each_axis(im, &axes))
        return false;
    int set = axis_set(im, axes, from->rank);
    *to = (ls_shape){0};
    for (int axis = 0; set >= 0 && axis < from->rank; axis++) {
        if (set >> axis & 1 && from->extents[axis] != 1)
            set = (int)import_fail(im, CASE_SYNTAX, "the extent of axis %d is not 1", axis);
        else if (has_input(im, 1) ? !(set >> axis & 1) : from->extents[axis] != 1)
            to->extents[to->rank++] = from->extents[axis];
    }
    return set >= 0;
}

static bool unsqueezed(importer *im, const ls_shape *from, ls_shape *to) {
    ls_list axes;
    if (!input_for_each_axis(im, &axes))
        return false;
    *to = (ls_shape){from->rank + (int)axes.length};
    if (to->rank > LS_MAX_RANK) {
        import_fail(im, CASE_LIMIT, "rank %d is above %d", to->rank, LS_MAX_RANK);
        return false;
    }
    int set = axis_set(im, axes, to->rank);
    for (int axis = 0, next = 0; set >= 0 && axis < to->rank; axis++)
        to->extents[axis] = set >> axis & 1 ? 1 : from->extents[next++];
    return set >= 0;
}

bool shape_after_reshaping(importer *im, const ls_shape *from, ls_shape *to) {
    if (strcmp(im->op->op_type, "Squeeze") == 0)
        return squeezed(im, from, to);
    if (strcmp(im->op->op_type, "Unsqueeze") == 0)
        return unsqueezed(im, from, to);
    return reshaped(im, from, to);
}

bool input_slices(importer *im, const ls_shape *from, axis_slices *slices) {
    static const int64_t in_order[LS_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    static const int64_t ones[LS_MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    ls_list starts;
    ls_list stops;
    if (!input_for_each_axis(im, &starts) || !input_integers(im, 2, &stops))
        return false;
    ls_list axes = {starts.length, in_order};
    ls_list steps = {starts.length, ones};
    if ((has_input(im, 3) && !input_integers(im, 3, &axes)) ||
        (has_input(im, 4) && !input_integers(im, 4, &steps)))
        return false;
    if (stops.length != starts.length || axes.length != starts.length ||
        steps.length != starts.length) {
        import_fail(im, CASE_SYNTAX, "its lists differ in length");
        return false;
    }
    if (axis_set(im, axes, from->rank) < 0)
        return false;
    slices->count = starts.length;
    for (size_t i = 0; i < starts.length; i++) {
        int axis = checked_axis(im, axes.items[i], from->rank);
        // Going backwards from before the first cell, Python takes nothing, and ONNX that cell.
        int64_t start = starts.items[i] < -from->extents[axis] ? 0 : starts.items[i];
        slices->items[i] = (axis_slice){axis, start, stops.items[i], steps.items[i]};
    }
    return true;
}

ls_attrs slice_attributes(const axis_slice *bounds) {
    ls_attrs attrs = {.of = {[LS_KEY_AXIS].integer = bounds->axis,
                             [LS_KEY_START].integer = bounds->start,
                             [LS_KEY_STOP].integer = bounds->stop,
                             [LS_KEY_STEP].integer = bounds->step}};
    if (bounds->step == 1)
        ls_attrs_drop(&attrs, LS_KEY_STEP);
    if (bounds->stop == (bounds->step > 0 ? INT64_MAX : INT64_MIN))
        ls_attrs_drop(&attrs, LS_KEY_STOP);
    return attrs;
}
