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
    pages fenced; /* that hold the storage, unless it is the library's */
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

/* Zeroed, it is row-major and on a cache line. */
typedef struct placing {
    placement arrangement;
    int64_t offset; /* in cells, where there is no fence */
    fence side;
    int alignment;        /* in cells, of the first cell; it goes before the offset and the fence */
    source_layout layout; /* where it is given, it goes before the arrangement */
} placing;

/* `where`, for one source that may have a layout of its own. */
placing placing_with(placing where, const source_layout *own);

/* Fails when out of memory; close it either way. */
bool buffer_open(buffer *placed, const ls_shape *shape, placing where);
void buffer_close(buffer *placed);

/* Copies in a row-major tensor of the same shape. */
void buffer_fill(buffer *placed, const ls_tensor *value);

/* Of the span, gaps included. */
uint64_t buffer_digest(const buffer *placed);

bool buffer_margins_are_clean(const buffer *placed);
