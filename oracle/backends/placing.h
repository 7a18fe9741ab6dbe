/* How a tensor is to lie in memory, whatever the width of its cells. */
#pragma once

#include "oracle/case/layout.h"
#include "oracle/case/settings.h"

/* The ways in which a tensor can lie. `layout=stepped` stands for each of the last three. */
typedef enum placement {
    PLACED_ROW_MAJOR = LAYOUT_CONTIGUOUS,
    PLACED_COLUMN_MAJOR = LAYOUT_TRANSPOSED,
    PLACED_EVERY_OTHER = LAYOUT_STEPPED,
    PLACED_BACKWARDS,
    PLACED_PADDED_ROWS, /* with a gap of one cell after each row, plane and so on */
    PLACEMENTS,
} placement;

/* Which end of a buffer touches a guard page. */
typedef enum fence {
    FENCE_NONE,
    FENCE_AFTER, /* The page follows the slack, if there is any. */
    FENCE_BEFORE,
    FENCE_READ_ONLY, /* The slack lies in a read-only page. */
} fence;

/* How a tensor is placed in memory. A zeroed placing is row-major and starts on a cache line. */
typedef struct placing {
    placement arrangement;
    int64_t offset; /* The offset in cells, which applies only without a fence. */
    fence side;
    /* The first cell's alignment, in bytes. It overrides the offset and the fence. */
    int alignment;
    source_layout layout; /* If a layout is given, it overrides the arrangement. */
    int slack;            /* The bytes after the tensor that may be read. */
} placing;

/* Returns `where` with a source's own layout applied, if the source has one. */
placing placing_with(placing where, const source_layout *own);

static inline bool placing_is_strided(const placing *where) {
    return where->arrangement != PLACED_ROW_MAJOR || layout_is_given(&where->layout);
}

/* The memory that a tensor takes, in cells. It is all 0 for an empty tensor. */
typedef struct footprint {
    int64_t span;  /* Gaps count too. */
    int64_t first; /* How far into the span the cell at coordinates 0, ..., 0 lies. */
    int64_t strides[LS_MAX_RANK];
} footprint;

footprint footprint_of(const ls_shape *shape, const placing *where);

/* The distance from the first cell to the cell with this row-major index. */
int64_t offset_of_cell(const ls_shape *shape, const int64_t *strides, int64_t index);
