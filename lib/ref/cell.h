/* Finding, reading and writing one cell of a row-major tensor, by plain coordinates. */
#pragma once

#include "lib/tensor/tensor.h"

typedef struct ls_ref_coordinates {
    int64_t at[LS_MAX_RANK];
} ls_ref_coordinates;

/* A written axis, counted from the front. */
static inline int ls_ref_axis(int64_t axis, int rank) {
    return (int)(axis < 0 ? axis + rank : axis);
}

/* `shape` must have cells. */
static inline ls_ref_coordinates ls_ref_coordinates_of(const ls_shape *shape, int64_t index) {
    ls_ref_coordinates coordinates = {{0}};
    for (int axis = shape->rank; axis-- > 0;) {
        coordinates.at[axis] = index % shape->extents[axis];
        index /= shape->extents[axis];
    }
    return coordinates;
}

static inline int64_t ls_ref_index_of(const ls_shape *shape,
                                      const ls_ref_coordinates *coordinates) {
    int64_t index = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        index = index * shape->extents[axis] + coordinates->at[axis];
    return index;
}

/* The cell of `from` that broadcasting to `to` puts at `coordinates`. */
static inline int64_t ls_ref_broadcast_index(const ls_shape *from, const ls_shape *to,
                                             const ls_ref_coordinates *coordinates) {
    int64_t index = 0;
    for (int axis = 0; axis < from->rank; axis++) {
        int64_t extent = from->extents[axis];
        int64_t coordinate = extent == 1 ? 0 : coordinates->at[axis + to->rank - from->rank];
        index = index * extent + coordinate;
    }
    return index;
}

/* Reports an index outside the tensor, for the two functions below. */
ls_status ls_ref_outside(const ls_tensor *tensor, int64_t index, ls_error *error);

static inline ls_status ls_ref_read(const ls_tensor *tensor, int64_t index, float *cell,
                                    ls_error *error) {
    if (index < 0 || index >= tensor->count)
        return ls_ref_outside(tensor, index, error);
    *cell = tensor->cells[index];
    return LS_OK;
}

static inline ls_status ls_ref_write(ls_tensor *tensor, int64_t index, float cell,
                                     ls_error *error) {
    if (index < 0 || index >= tensor->count)
        return ls_ref_outside(tensor, index, error);
    tensor->cells[index] = cell;
    return LS_OK;
}
