#include "lib/tensor/shape.h"

#include "lib/tensor/error.h"

#include <inttypes.h>
#include <stdio.h>

/* The count saturates just past the limit, so a later extent of 0 still makes it 0. */
int64_t ls_shape_count(const ls_shape *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(count, shape->extents[axis], &count) || count > LS_MAX_CELLS)
            count = LS_MAX_CELLS + 1;
    return count;
}

ls_status ls_shape_check_limits(const ls_shape *shape, ls_error *error) {
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->extents[axis] < 0)
            return ls_fail(error, LS_BAD_ARGUMENT, "shape %s has a negative extent",
                           ls_shape_format(shape).text);
        if (shape->extents[axis] > LS_MAX_CELLS)
            return ls_fail(error, LS_TOO_LARGE, "the extent of axis %d is above 2^40", axis);
    }
    if (ls_shape_count(shape) > LS_MAX_CELLS)
        return ls_fail(error, LS_TOO_LARGE, "shape %s has more than 2^40 cells",
                       ls_shape_format(shape).text);
    return LS_OK;
}

ls_status ls_shape_from_list(ls_shape *shape, ls_list extents, ls_error *error) {
    if (extents.length > LS_MAX_RANK)
        return ls_fail(error, LS_RANK_EXCEEDED, "rank %zu is above %d", extents.length,
                       LS_MAX_RANK);
    if (extents.length > 0 && !extents.items)
        return ls_fail(error, LS_BAD_ARGUMENT, "the extents are NULL");
    *shape = (ls_shape){.rank = (int)extents.length};
    for (size_t axis = 0; axis < extents.length; axis++)
        shape->extents[axis] = extents.items[axis];
    return ls_shape_check_limits(shape, error);
}

bool ls_shape_equal(const ls_shape *a, const ls_shape *b) {
    if (a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->extents[axis] != b->extents[axis])
            return false;
    return true;
}

ls_shape_text ls_shape_format(const ls_shape *shape) {
    ls_shape_text result = {"["};
    size_t used = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                                 axis > 0 ? "," : "", shape->extents[axis]);
    result.text[used] = ']';
    return result;
}

ls_shape_text ls_shape_format_typed(const ls_shape *shape) {
    ls_shape_text result;
    snprintf(result.text, sizeof result.text, "%.6s%.*s",
             shape->type == LS_F32 ? "" : ls_types[shape->type].name,
             (int)(sizeof result.text - sizeof "f8e4m3"), ls_shape_format(shape).text);
    return result;
}

ls_status ls_bad_index(ls_error *error, int64_t index, int64_t extent) {
    return ls_fail(error, LS_BAD_INDEX, "index %" PRId64 " is outside an axis of extent %" PRId64,
                   index, extent);
}
