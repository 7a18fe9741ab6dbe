/* What the built-in plugins share in reading a graph's nodes. */
#pragma once

#include <lockstep/plugin.h>

/* The product of the extents of the axes from `first` up to `end`, counted from the front. */
static inline int64_t cells_between(const DLTensor *shape, int first, int end) {
    int64_t count = 1;
    for (int axis = first; axis < end; axis++)
        count *= shape->shape[axis];
    return count;
}
