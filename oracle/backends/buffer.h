/* A tensor placed in memory as `setup` asks, with margins that show a stray write. */
#pragma once

#include "lib/tensor/tensor.h"
#include "oracle/backends/pages.h"
#include "oracle/case/layout.h"
#include "oracle/case/settings.h"

/* A signalling NaN that arithmetic never yields. Every cell of a new buffer holds it. */
#define UNWRITTEN_WORD 0x7fa0deadU

/* What a Python runtime's new memory holds, by glibc's MALLOC_PERTURB_. */
#define FRESH_MEMORY_WORD 0x5a5a5a5aU

/* A zeroed buffer is closed. */
typedef struct buffer {
    ls_tensor *tensor;
    float *storage; /* `lead` cells of margin, then `span` cells, then `trail` or the library's
                       padding */
    int64_t lead, span, trail;
    pages fenced; /* The guarded pages that hold the storage, unless the library allocated it. */
} buffer;

/* The ways in which a tensor can lie. `layout=stepped` stands for each of the last three. */
typedef enum placement {
    PLACED_ROW_MAJOR = LAYOUT_CONTIGUOUS,
    PLACED_COLUMN_MAJOR = LAYOUT_TRANSPOSED,
    PLACED_EVERY_OTHER = LAYOUT_STEPPED,
    PLACED_BACKWARDS,
    PLACED_PADDED_ROWS, /* with a gap of one cell after each row, plane and so on */
    PLACEMENTS,
} placement;

/* Which end of a buffer touches an inaccessible page. */
typedef enum fence {
    FENCE_NONE,
    FENCE_AFTER,
    FENCE_BEFORE,
} fence;

/* How a tensor is placed in memory. A zeroed placing is row-major and starts on a cache line. */
typedef struct placing {
    placement arrangement;
    int64_t offset; /* The offset in cells, which applies only without a fence. */
    fence side;
    /* The first cell's alignment, in cells. It overrides the offset and the fence. */
    int alignment;
    source_layout layout; /* If a layout is given, it overrides the arrangement. */
} placing;

/* Returns `where` with a source's own layout applied, if the source has one. */
placing placing_with(placing where, const source_layout *own);

/* Fails when out of memory. Close the buffer either way. */
bool buffer_open(buffer *placed, const ls_shape *shape, placing where);
void buffer_close(buffer *placed);

/* Copies in a row-major tensor of the same shape. */
void buffer_fill(buffer *placed, const ls_tensor *value);

/* Hashes the cells that the tensor spans, gaps included. */
uint64_t buffer_digest(const buffer *placed);

bool buffer_margins_are_clean(const buffer *placed);
