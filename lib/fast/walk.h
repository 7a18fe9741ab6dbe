/* Following a plan a row at a time. It divides only to find its starting point. */
#pragma once

#include "lib/fast/kernels/kernel.h"
#include "lib/fast/plan.h"

typedef struct ls_walk {
    const ls_plan *plan;
    int64_t coordinates[LS_MAX_RANK]; /* by row */
    int64_t offsets[LS_SIDES];
} ls_walk;

static inline ls_walk ls_walk_from(const ls_plan *plan, int64_t position) {
    ls_walk walk = {.plan = plan};
    for (int i = 0; position > 0; i++) {
        const ls_plan_row *row = &plan->rows[i];
        walk.coordinates[i] = position % row->extent;
        position /= row->extent;
        for (int side = 0; side < LS_SIDES; side++)
            walk.offsets[side] += walk.coordinates[i] * row->strides[side];
    }
    return walk;
}

static inline int64_t ls_at_most(int64_t value, int64_t most) {
    return value < most ? value : most;
}

/* The cells from here to the end of the inner row, or `limit` if that is less. */
static inline int64_t ls_walk_stretch(const ls_walk *walk, int64_t limit) {
    return ls_at_most(walk->plan->rows[0].extent - walk->coordinates[0], limit);
}

static inline void ls_walk_move(ls_walk *walk, int row, int64_t distance) {
    walk->coordinates[row] += distance;
    for (int side = 0; side < LS_SIDES; side++)
        walk->offsets[side] += distance * walk->plan->rows[row].strides[side];
}

/* Moves along a row, at most to its end, carrying into the outer rows as an odometer does. */
static inline void ls_walk_step(ls_walk *walk, int row, int64_t distance) {
    const ls_plan *plan = walk->plan;
    ls_walk_move(walk, row, distance);
    for (int i = row; i + 1 < plan->row_count && walk->coordinates[i] == plan->rows[i].extent;
         i++) {
        ls_walk_move(walk, i, -plan->rows[i].extent);
        ls_walk_move(walk, i + 1, 1);
    }
}

static inline void ls_walk_advance(ls_walk *walk, int64_t stretch) {
    ls_walk_step(walk, 0, stretch);
}

/* Returns how many whole inner rows follow at an even stride within `limit` cells, or 1 if the next
 * stretch is not a whole row. */
static inline int64_t ls_walk_rows(const ls_walk *walk, int64_t limit) {
    const ls_plan_row *rows = walk->plan->rows;
    if (walk->plan->row_count == 1 || ls_walk_stretch(walk, limit) < rows[0].extent)
        return 1;
    return ls_at_most(limit / rows[0].extent, rows[1].extent - walk->coordinates[1]);
}

/* Moves past `count` stretches of `stretch` cells, where `count` is from ls_walk_rows. */
static inline void ls_walk_pass(ls_walk *walk, int64_t count, int64_t stretch) {
    ls_walk_step(walk, count > 1, count > 1 ? count : stretch);
}

/* Copies a stretch between two sides that do not overlap. */
static inline void ls_copy_stretch(float *restrict to, int64_t to_stride,
                                   const float *restrict from, int64_t from_stride,
                                   int64_t stretch) {
    for (int64_t i = 0; i < stretch; i++)
        to[i * to_stride] = from[i * from_stride];
}

/* Prefetches the cells a fixed distance past these. The addresses need not be valid. It must be
 * inlined, since gcc drops the calls of a function that only prefetches. */
LS_INLINE void ls_prefetch_ahead(const float *cells, int64_t count) {
    enum {
        AHEAD_CELLS = 1024
    };
    for (int64_t i = 0; i < count; i += LS_LINE_CELLS)
        ls_prefetch(cells + i, AHEAD_CELLS);
}
