/* How one source lies in memory, where it says so itself with `order=` and `pad=`. */
#pragma once

#include "lib/tensor/shape.h"

enum {
    MOST_PAD = 1 << 20,
};

/* A zeroed source_layout specifies nothing, so the case's `setup layout=` applies. */
typedef struct source_layout {
    int order_length;       /* the source's rank, or 0 if `order=` is left out */
    int order[LS_MAX_RANK]; /* the axes, from the outermost in memory to the innermost */
    int64_t pad;            /* unused cells after each row along the innermost axis */
} source_layout;

static inline bool layout_is_given(const source_layout *given) {
    return given->order_length > 0 || given->pad > 0;
}

/* The axis that is number `place` in memory, counted from the outermost. */
static inline int layout_axis(const source_layout *given, int place) {
    return given->order_length > 0 ? given->order[place] : place;
}

bool layouts_equal(const source_layout *a, const source_layout *b);

/* Sets the strides of a non-empty tensor, and returns how many cells it spans in memory. */
int64_t layout_strides(const source_layout *given, const ls_shape *shape, int64_t *strides);

/* Returns the layout for a tensor that has lost some axes. `dropped` has a bit for each lost
 * axis. */
source_layout layout_without_axes(const source_layout *given, unsigned dropped);
