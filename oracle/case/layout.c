#include "oracle/case/layout.h"

#include <string.h>

bool layouts_equal(const source_layout *a, const source_layout *b) {
    return a->pad == b->pad && a->order_length == b->order_length &&
           memcmp(a->order, b->order, (size_t)a->order_length * sizeof *a->order) == 0;
}

int64_t layout_strides(const source_layout *given, const ls_shape *shape, int64_t *strides) {
    int64_t stride = 1;
    int64_t span = 1;
    for (int place = shape->rank - 1; place >= 0; place--) {
        int axis = layout_axis(given, place);
        strides[axis] = stride;
        span += stride * (shape->extents[axis] - 1);
        stride = stride * shape->extents[axis] + (place == shape->rank - 1 ? given->pad : 0);
    }
    return span;
}

source_layout layout_without_axes(const source_layout *given, unsigned dropped) {
    source_layout kept = {.pad = given->pad};
    for (int place = 0; place < given->order_length; place++) {
        int axis = given->order[place];
        if (!(dropped >> axis & 1))
            kept.order[kept.order_length++] =
                axis - __builtin_popcount(dropped & ((1U << axis) - 1));
    }
    return kept;
}
