/* Faults in pad, gather, scatter and argmax. */
#include "oracle/backends/faulty/recompute.h"

static void reflect_repeats_edge(scene *s) {
    if (s->op != LS_OP_PAD || integer_at(s, LS_KEY_MODE) != LS_PAD_REFLECT || s->rank < 2 ||
        s->count == 0)
        return;
    int axis = s->rank - 2;
    int64_t after = s->node->attrs.of[LS_KEY_PADS].list.items[s->rank + axis];
    int64_t end = s->node->shape.extents[axis] - after;
    int64_t row = s->node->shape.extents[axis + 1];
    for (int64_t cell = s->count - 1; cell >= 0; cell--)
        if (coordinate_of(&s->node->shape, cell, axis) >= end)
            s->out[cell] = s->out[cell - row];
}

/* The cell of x that a cell of the indices names, given its index on the axis. */
static int64_t indexed_cell(const scene *s, int64_t cell, int64_t index) {
    const ls_shape *x = parent_shape(s, 0);
    int64_t place = 0;
    for (int axis = 0; axis < x->rank; axis++)
        place = place * x->extents[axis] + (axis == own_axis(s)
                                                ? (index + x->extents[axis]) % x->extents[axis]
                                                : coordinate_of(parent_shape(s, 1), cell, axis));
    return place;
}

static int64_t index_at(const scene *s, int64_t cell) {
    return ls_integer_of(parent_cells(s, 1)[cell]);
}

static void gather_negative(scene *s) {
    if (s->op != LS_OP_GATHER || !integer_at(s, LS_KEY_ELEMENTS))
        return;
    for (int64_t cell = 0; cell < s->count; cell++)
        if (index_at(s, cell) < 0)
            s->out[cell] = parent_cells(
                s,
                0)[indexed_cell(s, cell, index_at(s, cell) + s->node->shape.extents[own_axis(s)])];
}

/* A vector of 8 updates reads its cells, adds, and writes them, so the last lane of an index wins.
 */
static void scatter_add_lanes(scene *s) {
    if (s->op != LS_OP_SCATTER || !integer_at(s, LS_KEY_ADD) || own_axis(s) != s->rank - 1)
        return;
    int64_t row = parent_shape(s, 1)->extents[s->rank - 1];
    for (int64_t cell = 0; s->count > 0 && cell < s->parents[1].scene->count; cell++) {
        int64_t place = indexed_cell(s, cell, index_at(s, cell));
        int64_t end = cell - cell % row % 8 + 8;
        bool is_lost = false;
        for (int64_t later = cell + 1; cell % row < row - row % 8 && later < end; later++)
            is_lost |= indexed_cell(s, later, index_at(s, later)) == place;
        if (is_lost && isfinite(s->out[place]))
            s->out[place] -= parent_cells(s, 2)[cell];
    }
}

static void argmax_lane_tie(scene *s) {
    if (s->op != LS_OP_ARGMAX || own_axis(s) != parent_shape(s, 0)->rank - 1)
        return;
    int64_t row = parent_shape(s, 0)->extents[own_axis(s)];
    for (int64_t cell = 0; row >= 16 && cell < s->count; cell++) {
        const float *terms = parent_cells(s, 0) + cell * row;
        int64_t best = ls_integer_of(s->out[cell]);
        for (int64_t i = best + 1; i < row - row % 8; i++)
            if (terms[i] == terms[best] && i % 8 < best % 8)
                best = i;
        s->out[cell] = ls_integer_cell(best);
    }
}

const planted_fault indexing_faults[] = {
    FAULT("reflect-repeats-edge", "a reflecting pad repeats the last row", reflect_repeats_edge),
    FAULT("gather-negative", "a gather of elements counts back from the indices' own extent",
          gather_negative),
    FAULT("scatter-add-lanes", "a scatter adds only the last of an index within 8 lanes",
          scatter_add_lanes),
    FAULT("argmax-lane-tie", "argmax of a long row gives a tie to the lowest of 8 lanes",
          argmax_lane_tie),
    {0},
};
