/* The convolution, a composite. Its parents are x, a weight and perhaps a bias. It is a matmul of
 * each group's weights with a matrix that has a column for each place of the window.
 *
 * A transposed one is a plain convolution, with its window reversed, of x with zeros between its
 * cells. */
#pragma once

#include "lib/ir/lengths.h"
#include "lib/ir/sliding.h"

static inline int64_t ls_groups_of(const ls_attrs *attrs) {
    return ls_attrs_omit(attrs, LS_KEY_GROUPS) ? 1 : attrs->of[LS_KEY_GROUPS].integer;
}

/* Returns the number of output channels. */
static inline int64_t check_conv_channels(ls_expansion *e, bool is_transposed) {
    const ls_shape *x = e->parent_shapes[0];
    const ls_shape *w = e->parent_shapes[1];
    int64_t groups = ls_groups_of(e->attrs);
    if (groups < 1 || groups > LS_MOST_STRIDE)
        return ls_refuse(e, LS_BAD_AXIS, "`groups` must be from 1 to 2^20");
    bool fits = w->rank == x->rank && w->extents[0] % groups == 0 && ls_count_from(w, 2) > 0 &&
                x->extents[1] == (is_transposed ? w->extents[0] : w->extents[1] * groups);
    if (!fits)
        return ls_refuse(e, LS_SHAPE_MISMATCH,
                         "x %s in %lld group%s does not fit the weight %s, which is %s",
                         ls_shape_format(x).text, (long long)groups, groups == 1 ? "" : "s",
                         ls_shape_format(w).text,
                         is_transposed ? "[inputs,outputs/groups,window...] under transposed=1"
                                       : "[outputs,inputs/groups,window...]");
    ls_shape bias = {1, {is_transposed ? w->extents[1] * groups : w->extents[0]}};
    if (e->parent_count > 2 && !ls_shape_equal(e->parent_shapes[2], &bias))
        ls_refuse(e, LS_SHAPE_MISMATCH, "the bias is %s, but must be %s",
                  ls_shape_format(e->parent_shapes[2]).text, ls_shape_format(&bias).text);
    return bias.extents[0];
}

/* The plain slide, over x with `stride` - 1 zeros after each cell, that makes a transposed one. */
static inline ls_slide untransposed(ls_expansion *e, ls_slide slide, int axis) {
    int64_t extra = ls_attrs_item(e->attrs, LS_KEY_OUTPUT_PADS, axis, 0);
    int64_t overlap = ls_span_of(slide) - 1;
    if (extra >= slide.stride && extra >= slide.dilation)
        ls_refuse(e, LS_BAD_AXIS, "`output_pads` must be below the stride or the dilation");
    if (slide.extent == 0 ||
        (slide.extent - 1) * slide.stride + overlap + extra < slide.before + slide.after)
        ls_refuse(e, LS_SHAPE_MISMATCH, "axis %d of the result would have no cells", 2 + axis);
    return (ls_slide){slide.extent * slide.stride,
                      slide.window,
                      1,
                      slide.dilation,
                      overlap - slide.before,
                      overlap - slide.after + extra - (slide.stride - 1)};
}

static inline ls_name with_zeros_between(ls_expansion *e, ls_name x, int axes) {
    ls_shape spread = *e->parent_shapes[0];
    ls_shape split = {2 + 2 * axes, {spread.extents[0], spread.extents[1]}};
    int64_t pads[2 * LS_MAX_RANK] = {0};
    bool has_gaps = false;
    for (int axis = 0; axis < axes; axis++) {
        int64_t stride = ls_attrs_item(e->attrs, LS_KEY_STRIDE, axis, 1);
        split.extents[2 + 2 * axis] = spread.extents[2 + axis];
        split.extents[3 + 2 * axis] = 1;
        pads[split.rank + 3 + 2 * axis] = stride - 1;
        spread.extents[2 + axis] *= stride;
        has_gaps |= stride > 1;
    }
    if (!has_gaps)
        return x;
    x = ls_emit_shaped(e, LS_OP_RESHAPE, x, &split);
    x = ls_emit_pad(e, x, NULL, (ls_list){2 * (size_t)split.rank, pads});
    return ls_emit_shaped(e, LS_OP_RESHAPE, x, &spread);
}

/* Turns [inputs,outputs/groups,window...] into [groups,outputs/groups,inputs/groups,window]. */
static inline ls_name reversed_weight(ls_expansion *e, ls_name weight) {
    const ls_shape *w = e->parent_shapes[1];
    int64_t groups = ls_groups_of(e->attrs);
    ls_shape split = {4, {groups, w->extents[0] / groups, w->extents[1], ls_count_from(w, 2)}};
    weight = ls_emit_shaped(e, LS_OP_RESHAPE, weight, &split);
    weight = ls_emit(e, LS_OP_SLICE, &weight, 1,
                     &(ls_attrs){.of[LS_KEY_AXIS].integer = 3,
                                 .of[LS_KEY_STEP].integer = -1,
                                 .omitted = LS_KEY(START) | LS_KEY(STOP)});
    return ls_emit(e, LS_OP_SWAP, &weight, 1, &(ls_attrs){.of[LS_KEY_DEPTH].integer = 1});
}

/* Turns [batch,channels,places...,window...] into [batch,groups,terms,places]. */
static inline ls_name window_matrix(ls_expansion *e, ls_name windows, int axes,
                                    const ls_shape *matrix) {
    int64_t order[LS_MAX_RANK] = {0, 1};
    for (int axis = 0; axis < axes; axis++) {
        order[2 + axis] = 2 + axes + axis;
        order[2 + axes + axis] = 2 + axis;
    }
    windows = ls_emit(e, LS_OP_PERMUTE, &windows, 1,
                      &(ls_attrs){.of[LS_KEY_AXES].list = {2 + 2 * (size_t)axes, order}});
    return ls_emit_shaped(e, LS_OP_RESHAPE, windows, matrix);
}

static inline ls_name conv_operand(ls_expansion *e, int parent) {
    return ls_is_float(e->parent_shapes[0]->type) && ls_is_float(e->parent_shapes[parent]->type)
               ? ls_emit_widened(e, parent)
               : ls_parent(parent);
}

static inline ls_name expand_conv(ls_expansion *e) {
    const ls_shape *x = e->parent_shapes[0];
    bool is_transposed = e->attrs->of[LS_KEY_TRANSPOSED].integer;
    int axes = ls_sliding_axes(e);
    if (!is_transposed && !ls_attrs_omit(e->attrs, LS_KEY_OUTPUT_PADS))
        ls_refuse(e, LS_BAD_AXIS, "`output_pads` needs transposed=1");
    if (!ls_takes_lengths(e, LS_KEY_OUTPUT_PADS, axes, 0, LS_MOST_STRIDE))
        return ls_parent(0);
    ls_shape result = {x->rank, {x->extents[0], check_conv_channels(e, is_transposed)}};
    ls_slide slides[LS_MOST_SPATIAL_AXES];
    ls_shape terms = {1 + axes};
    for (int axis = 0; axis < axes && !ls_has_refused(e); axis++) {
        slides[axis] = ls_slide_of(e->attrs, x, axis, e->parent_shapes[1]->extents[2 + axis]);
        if (is_transposed)
            slides[axis] = untransposed(e, slides[axis], axis);
        ls_check_fits(e, slides[axis], axis);
        result.extents[2 + axis] = ls_places_of(slides[axis]);
        terms.extents[1 + axis] = slides[axis].window;
    }
    if (ls_has_refused(e))
        return ls_parent(0);

    int64_t groups = ls_groups_of(e->attrs);
    terms.extents[0] = x->extents[1] / groups;
    ls_name weight = conv_operand(e, 1);
    ls_name input = conv_operand(e, 0);
    if (is_transposed) {
        weight = reversed_weight(e, weight);
        input = with_zeros_between(e, input, axes);
    }
    weight = ls_emit_shaped(
        e, LS_OP_RESHAPE, weight,
        &(ls_shape){3, {groups, result.extents[1] / groups, ls_shape_count(&terms)}});
    input = window_matrix(
        e, ls_emit_windows(e, input, NULL, slides, axes), axes,
        &(ls_shape){4, {x->extents[0], groups, ls_shape_count(&terms), ls_count_from(&result, 2)}});
    ls_name sum =
        ls_emit_shaped(e, LS_OP_RESHAPE, ls_emit_binary(e, LS_OP_MATMUL, weight, input), &result);
    if (e->parent_count > 2)
        sum =
            ls_emit_binary(e, LS_OP_ADD, sum, ls_emit_per_channel(e, conv_operand(e, 2), x->rank));
    return ls_is_float(x->type) ? ls_emit_narrowed(e, sum) : sum;
}

// clang-format off
#define LS_EACH_CONV(ROW)                                                                          \
    ROW(CONV, conv, 2, .optional_parents = 1, .types = LS_NUMBERS & ~LS_ONLY(LS_I64),              \
        .typing = LS_TYPING_WIDENED,                                                               \
        .optional = LS_SLIDING | LS_KEY(GROUPS) | LS_KEY(TRANSPOSED) | LS_KEY(OUTPUT_PADS))
// clang-format on
