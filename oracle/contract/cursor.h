/* Follows the cells of a shape in order, and with them an index that is linear in their
 * coordinates, as the source of a move or a broadcast is. It spares a division for each axis. */
#pragma once

#include "lib/tensor/shape.h"

typedef struct cursor {
    const ls_shape *shape;
    int64_t index;
    int64_t strides[LS_MAX_RANK], at[LS_MAX_RANK];
} cursor;

/* Starts at the first cell of `shape`, which must not be empty. `index_of` gives any cell's
 * index. */
static inline cursor cursor_start(const ls_shape *shape,
                                  int64_t (*index_of)(const void *context, int64_t cell),
                                  const void *context) {
    cursor c = {shape, index_of(context, 0)};
    int64_t cell = 1;
    for (int axis = shape->rank - 1; axis >= 0; cell *= shape->extents[axis--])
        c.strides[axis] = shape->extents[axis] > 1 ? index_of(context, cell) - c.index : 0;
    return c;
}

/* Returns the index for this cell, and goes on to the next. The first cell follows the last. */
static inline int64_t cursor_next(cursor *c) {
    int64_t index = c->index;
    for (int axis = c->shape->rank - 1; axis >= 0; axis--) {
        c->index += c->strides[axis];
        if (++c->at[axis] < c->shape->extents[axis])
            break;
        c->index -= c->strides[axis] * c->at[axis];
        c->at[axis] = 0;
    }
    return index;
}
