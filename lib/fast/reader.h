/* Handing a walked operand to the kernels, which want neighbouring cells or one that repeats.
 *
 * A long inner row is read where it lies. Anything else is gathered into a tile, a *block* at a
 * time: some whole inner rows, for a few steps of the next row out. All blocks follow one pattern
 * of offsets, and a block that starts where the last one did is not gathered again. */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/walk.h"

#include <stdalign.h>

/* The description of a walked operand, which all threads share. */
typedef struct ls_source {
    const float *cells;
    const ls_plan *plan;
    ls_side side;
    const ls_kernels *kernels;
    bool is_gathered;
    int inner;            /* The number of plan rows that a block covers completely. */
    int64_t whole, steps; /* The cells in those rows, and a block's steps along the next row. */
    ls_pattern pattern;   /* Set only if `inner` is not 0. */
} ls_source;

/* The plan's output must be dense. */
void ls_source_open(ls_source *source, const float *cells, const ls_plan *plan, ls_side side,
                    const ls_machine *machine);

typedef struct ls_reader {
    const ls_source *source;
    ls_walk walk; /* The walk stands at the next block. */
    const float *next;
    int64_t left; /* The cells left in the current block. */
    bool repeats;
    const float *gathered; /* the start of the whole block that the tile holds, or NULL */
    alignas(64) float tile[LS_TILE_CELLS + LS_MOST_LANES];
} ls_reader;

void ls_reader_start(ls_reader *reader, const ls_source *source, int64_t position);
void ls_reader_refill(ls_reader *reader);

/* Returns how many cells can be taken in one piece, up to `limit`. At least one cell of the plan
 * must remain. */
static inline int64_t ls_reader_ready(ls_reader *reader, int64_t limit) {
    if (reader->left == 0)
        ls_reader_refill(reader);
    return ls_at_most(reader->left, limit);
}

/* Takes `count` cells, which stay valid until the next ls_reader_ready. */
static inline const float *ls_reader_take(ls_reader *reader, int64_t count) {
    const float *taken = reader->next;
    reader->next += reader->repeats ? 0 : count;
    reader->left -= count;
    return taken;
}
