/* The pools, which are composites: each reduces the windows of x. */
#pragma once

#include "lib/ir/lengths.h"
#include "lib/ir/sliding.h"

/* The slide as it is written. */
static inline ls_slide pool_slide(const ls_expansion *e, int axis) {
    return ls_slide_of(e->attrs, e->parent_shapes[0], axis,
                       e->attrs->of[LS_KEY_WINDOW].list.items[axis]);
}

/* Under ceil=1 one more window may overhang the padding, if it starts before the end of x. Returns
 * the slide with the padding that this takes. */
static inline ls_slide with_overhang(const ls_expansion *e, ls_slide slide) {
    int64_t room = slide.extent + slide.before + slide.after - ls_span_of(slide);
    int64_t overhang = (slide.stride - room % slide.stride) % slide.stride;
    if (e->attrs->of[LS_KEY_CEIL].integer && room + overhang >= 0 &&
        room + overhang < slide.before + slide.extent)
        slide.after += overhang;
    return slide;
}

/* How many cells of the window at `place` lie from `first` up to `end` of x. */
static inline int64_t cells_within(ls_slide slide, int64_t place, int64_t first, int64_t end) {
    int64_t start = place * slide.stride - slide.before;
    int64_t skipped = start < first ? (first - start - 1) / slide.dilation + 1 : 0;
    int64_t reached = start < end ? (end - start - 1) / slide.dilation + 1 : 0;
    reached = reached < slide.window ? reached : slide.window;
    return reached > skipped ? reached - skipped : 0;
}

/* A window that starts inside x has a cell of it, so only the others are looked at. */
static inline void check_meets_x(ls_expansion *e, ls_slide slide, int axis) {
    int64_t places = ls_places_of(slide);
    bool meets = cells_within(slide, places - 1, 0, slide.extent) > 0;
    for (int64_t place = 0; meets && place < places && place * slide.stride < slide.before; place++)
        meets = cells_within(slide, place, 0, slide.extent) > 0;
    if (!meets)
        ls_refuse(e, LS_SHAPE_MISMATCH, "a window holds nothing but padding on axis %d", 2 + axis);
}

/* Returns the number of spatial axes, or 0 after a refusal. */
static inline int plan_pool(ls_expansion *e, ls_slide slides[LS_MOST_SPATIAL_AXES]) {
    int axes = ls_sliding_axes(e);
    ls_takes_lengths(e, LS_KEY_WINDOW, axes, 1, LS_MAX_CELLS);
    for (int axis = 0; axis < axes && !ls_has_refused(e); axis++) {
        slides[axis] = with_overhang(e, pool_slide(e, axis));
        ls_check_fits(e, slides[axis], axis);
        if (!ls_has_refused(e))
            check_meets_x(e, slides[axis], axis);
    }
    return ls_has_refused(e) ? 0 : axes;
}

static inline bool has_padding(const ls_slide *slides, int axes) {
    bool has = false;
    for (int axis = 0; axis < axes; axis++)
        has |= slides[axis].before > 0 || slides[axis].after > 0;
    return has;
}

static inline ls_name expand_max_pool(ls_expansion *e) {
    ls_slide slides[LS_MOST_SPATIAL_AXES];
    int axes = plan_pool(e, slides);
    ls_type type = e->parent_shapes[0]->type;
    ls_name lowest = 0;
    if (has_padding(slides, axes))
        lowest = ls_emit_typed_const(
            e, type,
            ls_is_float(type) ? -ls_top_of(type) : ls_integer_cell((int64_t)ls_types[type].least));
    ls_name windows = ls_emit_windows(e, ls_parent(0), &lowest, slides, axes);
    return ls_emit_reduction(e, LS_OP_REDUCE_MAX, windows, axes, false);
}

/* The number of cells that count in the mean at one place. An overhang never does. */
static inline float pool_divisor(const ls_expansion *e, int axes, int64_t cell) {
    bool counts_pads = e->attrs->of[LS_KEY_COUNT_PADS].integer;
    int64_t count = 1;
    for (int axis = axes - 1; axis >= 0; axis--) {
        ls_slide slide = pool_slide(e, axis);
        int64_t places = ls_places_of(with_overhang(e, slide));
        count *= cells_within(slide, cell % places, counts_pads ? -slide.before : 0,
                              slide.extent + (counts_pads ? slide.after : 0));
        cell /= places;
    }
    return (float)count;
}

static inline ls_name expand_avg_pool(ls_expansion *e) {
    ls_slide slides[LS_MOST_SPATIAL_AXES];
    int axes = plan_pool(e, slides);
    ls_name windows = ls_emit_windows(e, ls_emit_widened(e, 0), NULL, slides, axes);
    if (!has_padding(slides, axes) || ls_has_refused(e) ||
        ls_shape_count(ls_shape_of(e, windows)) == 0)
        return ls_emit_narrowed(e, ls_emit_reduction(e, LS_OP_REDUCE_MEAN, windows, axes, false));
    ls_shape places = {axes};
    for (int axis = 0; axis < axes; axis++)
        places.extents[axis] = ls_places_of(slides[axis]);
    ls_name sum = ls_emit_reduction(e, LS_OP_REDUCE_SUM, windows, axes, false);
    return ls_emit_narrowed(
        e, ls_emit_binary(e, LS_OP_DIV, sum, ls_emit_table(e, &places, pool_divisor, axes)));
}

// clang-format off
#define LS_EACH_POOL(ROW)                                                                          \
    ROW(MAX_POOL, max_pool, 1, .types = LS_NUMBERS, .keys = LS_KEY(WINDOW),                        \
        .optional = LS_SLIDING | LS_KEY(CEIL))                                                     \
    ROW(AVG_POOL, avg_pool, 1, .types = LS_FLOATS, .is_approximated = true, .keys = LS_KEY(WINDOW),\
        .optional = LS_SLIDING | LS_KEY(CEIL) | LS_KEY(COUNT_PADS))
// clang-format on
