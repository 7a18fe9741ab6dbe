#include "lib/ref/cell.h"

#include "lib/tensor/error.h"

#include <inttypes.h>

ls_ref_coordinates ls_ref_coordinates_of(const ls_shape *shape, int64_t index) {
    ls_ref_coordinates coordinates = {{0}};
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        coordinates.at[axis] = index % shape->extents[axis];
        index /= shape->extents[axis];
    }
    return coordinates;
}

int64_t ls_ref_index_of(const ls_shape *shape, const ls_ref_coordinates *coordinates) {
    int64_t index = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        index = index * shape->extents[axis] + coordinates->at[axis];
    return index;
}

int64_t ls_ref_broadcast_index(const ls_shape *from, const ls_shape *to,
                               const ls_ref_coordinates *coordinates) {
    int64_t index = 0;
    for (int axis = 0; axis < from->rank; axis++) {
        int64_t extent = from->extents[axis];
        int64_t coordinate = extent == 1 ? 0 : coordinates->at[axis + to->rank - from->rank];
        index = index * extent + coordinate;
    }
    return index;
}

ls_status ls_ref_outside(const ls_tensor *tensor, int64_t index, ls_error *error) {
    return ls_fail(error, LS_BAD_ARGUMENT, "shape %s has no cell %" PRId64,
                   ls_shape_format(&tensor->shape).text, index);
}
