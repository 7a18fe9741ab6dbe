/* The normalisations, which are composites. Each may end in a weight, and then in a bias. */
#pragma once

#include "lib/ir/expansion.h"

#define LS_USUAL_EPS 1e-5F

static inline ls_name over_root_of(ls_expansion *e, ls_name x, ls_name variance) {
    ls_name eps = ls_emit_attribute_or(e, LS_KEY_EPS, LS_USUAL_EPS);
    ls_name root = ls_emit_unary(e, LS_OP_SQRT, ls_emit_binary(e, LS_OP_ADD, variance, eps));
    return ls_emit_binary(e, LS_OP_DIV, x, root);
}

/* x over its root mean square on the last `axes` axes. */
static inline ls_name over_own_rms(ls_expansion *e, ls_name x, int axes) {
    ls_name squares = ls_emit_binary(e, LS_OP_MUL, x, x);
    return over_root_of(e, x, ls_emit_reduction(e, LS_OP_REDUCE_MEAN, squares, axes, true));
}

static inline ls_name standardised(ls_expansion *e, ls_name x, int axes) {
    ls_name mean = ls_emit_reduction(e, LS_OP_REDUCE_MEAN, x, axes, true);
    return over_own_rms(e, ls_emit_binary(e, LS_OP_SUB, x, mean), axes);
}

static inline ls_name channel_parent(ls_expansion *e, int parent) {
    const ls_shape *x = e->parent_shapes[0];
    if (!ls_shape_equal(e->parent_shapes[parent], &(ls_shape){1, {x->extents[1]}}))
        ls_refuse(e, LS_SHAPE_MISMATCH,
                  "parent %d is %s, but must have a cell for each of the %lld channels", parent + 1,
                  ls_shape_format(e->parent_shapes[parent]).text, (long long)x->extents[1]);
    return ls_has_refused(e) ? ls_parent(0)
                             : ls_emit_per_channel(e, ls_emit_widened(e, parent), x->rank);
}

static inline ls_name broadcast_parent(ls_expansion *e, int parent) {
    ls_check_stretches(e, parent == 1 ? "weight" : "bias", e->parent_shapes[parent],
                       e->parent_shapes[0]);
    return ls_emit_widened(e, parent);
}

/* Applies those of the weight and the bias that there are, and rounds. */
static inline ls_name with_affine(ls_expansion *e, ls_name y, int weight,
                                  ls_name (*operand)(ls_expansion *, int parent)) {
    for (int parent = weight; parent < (int)e->parent_count; parent++)
        y = ls_emit_binary(e, parent == weight ? LS_OP_MUL : LS_OP_ADD, y, operand(e, parent));
    return ls_emit_narrowed(e, y);
}

static inline ls_name expand_layer_norm(ls_expansion *e) {
    int axes = e->parent_shapes[0]->rank - ls_axis_of(e);
    return with_affine(e, standardised(e, ls_emit_widened(e, 0), axes), 1, broadcast_parent);
}

static inline ls_name expand_rms_norm(ls_expansion *e) {
    int axes = e->parent_shapes[0]->rank - ls_axis_of(e);
    return with_affine(e, over_own_rms(e, ls_emit_widened(e, 0), axes), 1, broadcast_parent);
}

static inline void check_has_channels(ls_expansion *e) {
    if (e->parent_shapes[0]->rank < 2)
        ls_refuse(e, LS_SHAPE_MISMATCH, "x is %s, but must be [batch,channels,...]",
                  ls_shape_format(e->parent_shapes[0]).text);
}

static inline ls_name expand_batch_norm(ls_expansion *e) {
    check_has_channels(e);
    ls_name x = ls_emit_widened(e, 0);
    x = ls_emit_binary(e, LS_OP_SUB, x, channel_parent(e, 1));
    return with_affine(e, over_root_of(e, x, channel_parent(e, 2)), 3, channel_parent);
}

static inline ls_name expand_group_norm(ls_expansion *e) {
    const ls_shape *whole = e->parent_shapes[0];
    int64_t groups = e->attrs->of[LS_KEY_GROUPS].integer;
    check_has_channels(e);
    if (groups < 1)
        return ls_refuse(e, LS_BAD_AXIS, "`groups` must be 1 or more");
    if (ls_has_refused(e) || whole->extents[1] % groups != 0)
        return ls_refuse(e, LS_SHAPE_MISMATCH, "the channels of %s do not make %lld equal groups",
                         ls_shape_format(whole).text, (long long)groups);
    ls_shape group = *whole;
    group.extents[1] /= groups;
    ls_shape lines = {3, {whole->extents[0], groups, ls_count_from(&group, 1)}};
    ls_name y = standardised(e, ls_emit_shaped(e, LS_OP_RESHAPE, ls_emit_widened(e, 0), &lines), 1);
    return with_affine(e, ls_emit_shaped(e, LS_OP_RESHAPE, y, whole), 1, channel_parent);
}

#define LS_NORM .types = LS_FLOATS, .is_approximated = true

// clang-format off
#define LS_EACH_NORM(ROW)                                                                          \
    ROW(LAYER_NORM, layer_norm, 1, .optional_parents = 2, LS_NORM,                                 \
        .optional = LS_KEY(AXIS) | LS_KEY(EPS))                                                    \
    ROW(RMS_NORM, rms_norm, 1, .optional_parents = 1, LS_NORM,                                     \
        .optional = LS_KEY(AXIS) | LS_KEY(EPS))                                                    \
    ROW(BATCH_NORM, batch_norm, 3, .optional_parents = 2, LS_NORM, .optional = LS_KEY(EPS))        \
    ROW(GROUP_NORM, group_norm, 1, .optional_parents = 2, LS_NORM, .keys = LS_KEY(GROUPS),         \
        .optional = LS_KEY(EPS))
// clang-format on
