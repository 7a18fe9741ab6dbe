/* The memory of one tensor, with cells of any width, between margins that show a stray access. */
#pragma once

#include "oracle/backends/pages.h"
#include "oracle/backends/placing.h"

/* A zeroed region is closed. That of an empty tensor is always closed. */
typedef struct region {
    void *data; /* The cell at coordinates 0, ..., 0. */
    /* `lead` bytes of margin, `span` bytes of tensor, and `trail` bytes of margin, of which the
     * first `slack` may be read. Without a fence, the library's padding follows. */
    char *storage;
    size_t lead, span, trail, slack;
    size_t cell_size;
    uint64_t fill; /* What every cell, in the margins too, holds at first. */
    pages fenced;  /* The guarded pages that hold the storage, unless the library allocated it. */
    bool ends_read_only;
} region;

/* Fails when out of memory. Close the region either way. */
bool region_open(region *memory, const footprint *taken, size_t cell_size, const placing *where,
                 uint64_t fill);
void region_close(region *memory);

/* Hashes the bytes that the tensor spans, gaps included. */
uint64_t region_digest(const region *memory);

bool region_margins_are_clean(const region *memory);

/* These two count cells from the start of the span. */
bool region_holds_fill(const region *memory, int64_t cell);

/* The first cell from `cell` on that holds the fill, or one past the last. */
int64_t region_next_fill(const region *memory, int64_t cell);
