/* The composite that resamples the last 1 to 3 axes of x, one after the other. Where each cell
 * lies in x is worked out in integers, and so exactly. */
#pragma once

#include "lib/ir/sliding.h"

/* A place on an axis of x: `numerator / denominator` cells from the centre of the first. */
typedef struct ls_fraction {
    int64_t numerator, denominator;
} ls_fraction;

/* Where cell `cell` of `size` cells lies among `extent` cells. It may be just outside them. */
static inline ls_fraction ls_resized_place(const ls_attrs *attrs, int64_t extent, int64_t size,
                                           int64_t cell) {
    switch ((ls_coordinates)attrs->of[LS_KEY_COORDINATES].integer) {
    case LS_ASYMMETRIC:
        return (ls_fraction){cell * extent, size};
    case LS_ALIGN_CORNERS:
        return (ls_fraction){cell * (extent - 1), size > 1 ? size - 1 : 1};
    case LS_HALF_PIXEL:
        break;
    }
    return (ls_fraction){(2 * cell + 1) * extent - size, 2 * size};
}

/* The place on spatial axis `axis`, brought inside x. */
static inline ls_fraction place_in_x(const ls_expansion *e, int axis, int64_t cell) {
    int64_t extent = e->parent_shapes[0]->extents[2 + axis];
    ls_fraction place =
        ls_resized_place(e->attrs, extent, e->attrs->of[LS_KEY_SIZES].list.items[axis], cell);
    int64_t last = (extent - 1) * place.denominator;
    place.numerator = place.numerator < 0 ? 0 : place.numerator;
    place.numerator = place.numerator > last ? last : place.numerator;
    return place;
}

static inline float cell_below(const ls_expansion *e, int axis, int64_t cell) {
    ls_fraction place = place_in_x(e, axis, cell);
    return ls_integer_cell(place.numerator / place.denominator);
}

static inline float cell_above(const ls_expansion *e, int axis, int64_t cell) {
    ls_fraction place = place_in_x(e, axis, cell);
    return ls_integer_cell((place.numerator + place.denominator - 1) / place.denominator);
}

/* A tie goes up. */
static inline float cell_nearest(const ls_expansion *e, int axis, int64_t cell) {
    ls_fraction place = place_in_x(e, axis, cell);
    return ls_integer_cell((2 * place.numerator + place.denominator) / (2 * place.denominator));
}

/* A share is cut to a multiple of 2^-24. So it is exact in F32, in any rounding mode, and the two
 * shares of a cell add up to 1. */
static inline float share_above(const ls_expansion *e, int axis, int64_t cell) {
    ls_fraction place = place_in_x(e, axis, cell);
    int64_t units =
        ((place.numerator % place.denominator << 24) + place.denominator / 2) / place.denominator;
    return (float)units * 0x1p-24F;
}

static inline float share_below(const ls_expansion *e, int axis, int64_t cell) {
    return __builtin_fabsf(1 - share_above(e, axis, cell));
}

static inline ls_name cells_at(ls_expansion *e, ls_name x, int axis, ls_table *places) {
    ls_shape line = {1, {e->attrs->of[LS_KEY_SIZES].list.items[axis]}, LS_I64};
    return ls_emit(e, LS_OP_GATHER, (const ls_name[]){x, ls_emit_table(e, &line, places, axis)}, 2,
                   &(ls_attrs){.of[LS_KEY_AXIS].integer = 2 + axis, .omitted = LS_KEY(ELEMENTS)});
}

static inline ls_name share_of(ls_expansion *e, ls_name x, int axis, ls_table *places,
                               ls_table *shares) {
    ls_list sizes = e->attrs->of[LS_KEY_SIZES].list;
    ls_shape column = {(int)sizes.length - axis, {sizes.items[axis], 1, 1}};
    ls_name cells = cells_at(e, x, axis, places);
    return ls_emit_binary(e, LS_OP_MUL, cells, ls_emit_table(e, &column, shares, axis));
}

static inline ls_name expand_resize(ls_expansion *e) {
    const ls_shape *from = e->parent_shapes[0];
    bool is_linear = e->attrs->of[LS_KEY_LINEAR].integer;
    bool floors = e->attrs->of[LS_KEY_COORDINATES].integer == LS_ASYMMETRIC;
    int axes = ls_spatial_axes(e);
    ls_takes_lengths(e, LS_KEY_SIZES, axes, 1, LS_MOST_TABLE_CELLS);
    for (int axis = 2; axis < 2 + axes; axis++)
        if (from->extents[axis] == 0 || from->extents[axis] > LS_MOST_TABLE_CELLS)
            ls_refuse(e, from->extents[axis] ? LS_TOO_LARGE : LS_SHAPE_MISMATCH,
                      "axis %d must have from 1 to 2^24 cells to be resized", axis);
    if (is_linear && !ls_is_float(from->type))
        ls_refuse(e, LS_TYPE_MISMATCH, "a linear resize takes no %s", ls_types[from->type].name);
    ls_name x = is_linear ? ls_emit_widened(e, 0) : ls_parent(0);
    for (int axis = 0; axis < axes && !ls_has_refused(e); axis++) {
        if (from->extents[2 + axis] == e->attrs->of[LS_KEY_SIZES].list.items[axis])
            continue;
        if (!is_linear) {
            x = cells_at(e, x, axis, floors ? cell_below : cell_nearest);
            continue;
        }
        ls_name below = share_of(e, x, axis, cell_below, share_below);
        x = ls_emit_binary(e, LS_OP_ADD, below, share_of(e, x, axis, cell_above, share_above));
    }
    return x == ls_parent(0) ? ls_emit_shaped(e, LS_OP_RESHAPE, x, from) : ls_emit_narrowed(e, x);
}

// clang-format off
#define LS_EACH_RESIZE(ROW)                                                                        \
    ROW(RESIZE, resize, 1, .types = LS_ALL_TYPES, .is_approximated = true, .keys = LS_KEY(SIZES),  \
        .optional = LS_KEY(LINEAR) | LS_KEY(COORDINATES))
// clang-format on
