#include "oracle/backends/placing.h"

placing placing_with(placing where, const source_layout *own) {
    if (layout_is_given(own)) {
        where.arrangement = PLACED_ROW_MAJOR;
        where.layout = *own;
    }
    return where;
}

/* Fills in the strides. Returns how many cells the tensor spans, gaps included. */
static int64_t lay_out(const ls_shape *shape, placement arrangement, int64_t *strides) {
    int64_t stride = arrangement == PLACED_EVERY_OTHER ? 2 : 1;
    int64_t span = 1;
    for (int i = 0; i < shape->rank; i++) {
        int axis = arrangement == PLACED_COLUMN_MAJOR ? i : shape->rank - 1 - i;
        int64_t extent = shape->extents[axis];
        strides[axis] = arrangement == PLACED_BACKWARDS ? -stride : stride;
        span += stride * (extent - 1);
        stride = stride * extent + (arrangement == PLACED_PADDED_ROWS && extent > 1);
    }
    return span;
}

footprint footprint_of(const ls_shape *shape, const placing *where) {
    footprint taken = {0};
    int64_t count = ls_shape_count(shape);
    if (count == 0)
        return taken;
    taken.first = where->arrangement == PLACED_BACKWARDS ? count - 1 : 0;
    taken.span = layout_is_given(&where->layout)
                     ? layout_strides(&where->layout, shape, taken.strides)
                     : lay_out(shape, where->arrangement, taken.strides);
    return taken;
}

int64_t offset_of_cell(const ls_shape *shape, const int64_t *strides, int64_t index) {
    int64_t offset = 0;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        offset += index % shape->extents[axis] * strides[axis];
        index /= shape->extents[axis];
    }
    return offset;
}
