/* The composites that transformers add: attention, rotary embeddings and the loss. */
#pragma once

#include "lib/ir/expansion.h"

static inline int64_t from_end(const ls_shape *shape, int back) {
    return shape->extents[shape->rank - back];
}

static inline ls_shape with_last(ls_shape shape, int64_t extent) {
    shape.extents[shape.rank - 1] = extent;
    return shape;
}

/* ---- attention q k v (mask) ---- */

/* Returns the shape of q with the heads that share a key head run together, as more rows. */
static inline ls_shape grouped_queries(ls_expansion *e) {
    const ls_shape *q = e->parent_shapes[0];
    const ls_shape *k = e->parent_shapes[1];
    const ls_shape *v = e->parent_shapes[2];
    ls_shape grouped = *q;
    bool fits = q->rank >= 2 && k->rank == q->rank && v->rank == q->rank &&
                from_end(q, 1) == from_end(k, 1);
    for (int axis = 0; fits && axis < q->rank - 1; axis++)
        fits = k->extents[axis] == v->extents[axis] &&
               (axis >= q->rank - 3 || k->extents[axis] == q->extents[axis]);
    if (fits && q->rank > 2 && from_end(q, 3) != from_end(k, 3)) {
        fits = from_end(k, 3) > 0 && from_end(q, 3) % from_end(k, 3) == 0;
        grouped.extents[q->rank - 3] = from_end(k, 3);
        grouped.extents[q->rank - 2] = ls_shape_count(
            &(ls_shape){2, {fits ? from_end(q, 3) / from_end(k, 3) : 0, from_end(q, 2)}});
    }
    if (!fits)
        ls_refuse(
            e, LS_SHAPE_MISMATCH,
            "q %s, k %s and v %s must be [...,heads,queries,width], [...,key heads,keys,width] "
            "and [...,key heads,keys,any], where key heads divides heads",
            ls_shape_format(q).text, ls_shape_format(k).text, ls_shape_format(v).text);
    return grouped;
}

static inline ls_name reshaped_if_other(ls_expansion *e, ls_name value, ls_shape shape) {
    return ls_shape_equal(ls_shape_of(e, value), &shape)
               ? value
               : ls_emit_shaped(e, LS_OP_RESHAPE, value, &shape);
}

/* Unless it is given, the scale is 1 / sqrt(width). Steps compute that, so that the caller's
 * rounding mode cannot change it. */
static inline ls_name attention_scale(ls_expansion *e) {
    int64_t width = from_end(e->parent_shapes[0], 1);
    if (!ls_attrs_omit(e->attrs, LS_KEY_SCALE))
        return ls_emit_attribute(e, LS_KEY_SCALE);
    if (width > LS_MOST_TABLE_CELLS)
        return ls_refuse(e, LS_TOO_LARGE, "a width of over 2^24 needs a `scale`");
    ls_name root = ls_emit_unary(e, LS_OP_SQRT, ls_emit_const(e, width > 0 ? (float)width : 1));
    return ls_emit_binary(e, LS_OP_DIV, ls_emit_const(e, 1), root);
}

static inline ls_name masked_scores(ls_expansion *e, ls_name scores, ls_name lowest) {
    ls_shape shape = *ls_shape_of(e, scores);
    if (e->parent_count > 3) {
        ls_check_stretches(e, "mask", e->parent_shapes[3], &shape);
        scores = e->parent_shapes[3]->type == LS_BOOL
                     ? ls_emit_where(e, ls_parent(3), scores, lowest)
                     : ls_emit_binary(e, LS_OP_ADD, scores, ls_emit_widened(e, 3));
    }
    if (!e->attrs->of[LS_KEY_CAUSAL].integer || ls_has_refused(e) || ls_shape_count(&shape) == 0)
        return scores;
    ls_name key =
        ls_emit_table(e, &(ls_shape){1, {from_end(&shape, 1)}, LS_I32}, ls_own_position, 0);
    ls_name query =
        ls_emit_table(e, &(ls_shape){2, {from_end(&shape, 2), 1}, LS_I32}, ls_own_position, 0);
    return ls_emit_where(e, ls_emit_binary(e, LS_OP_LESS_EQUAL, key, query), scores, lowest);
}

static inline ls_name attention_weights(ls_expansion *e, ls_name scores) {
    bool is_safe = e->attrs->of[LS_KEY_SAFE].integer;
    bool selects = is_safe || e->attrs->of[LS_KEY_CAUSAL].integer ||
                   (e->parent_count > 3 && e->parent_shapes[3]->type == LS_BOOL);
    ls_name lowest = selects ? ls_emit_const(e, -__builtin_inff()) : scores;
    scores = masked_scores(e, scores, lowest);
    ls_name weights =
        ls_emit(e, LS_OP_SOFTMAX, &scores, 1, &(ls_attrs){.of[LS_KEY_AXIS].integer = -1});
    if (!is_safe)
        return weights;
    ls_name peak = ls_emit_reduction(e, LS_OP_REDUCE_MAX, scores, 1, true);
    ls_name is_shut = ls_emit_binary(e, LS_OP_EQUAL, peak, lowest);
    return ls_emit_where(e, is_shut, ls_emit_const(e, 0), weights);
}

static inline ls_name expand_attention(ls_expansion *e) {
    const ls_shape *q = e->parent_shapes[0];
    ls_shape grouped = grouped_queries(e);
    if (ls_has_refused(e))
        return ls_parent(0);
    int64_t keys = from_end(e->parent_shapes[1], 2);
    ls_name queries = reshaped_if_other(e, ls_emit_widened(e, 0), grouped);
    ls_name k = ls_emit_widened(e, 1);
    k = ls_emit(e, LS_OP_SWAP, &k, 1, &(ls_attrs){.of[LS_KEY_DEPTH].integer = q->rank - 2});
    ls_name scores =
        reshaped_if_other(e, ls_emit_binary(e, LS_OP_MATMUL, queries, k), with_last(*q, keys));
    ls_name weights =
        attention_weights(e, ls_emit_binary(e, LS_OP_MUL, scores, attention_scale(e)));
    weights = reshaped_if_other(e, weights, with_last(grouped, keys));
    ls_name mixed = ls_emit_binary(e, LS_OP_MATMUL, weights, ls_emit_widened(e, 2));
    return ls_emit_narrowed(
        e, reshaped_if_other(e, mixed, with_last(*q, from_end(e->parent_shapes[2], 1))));
}

/* ---- rope x cos sin ---- */

/* The first or the second cell of each pair. */
static inline ls_name half_of_pairs(ls_expansion *e, ls_name x, int64_t which, int64_t pairs) {
    bool is_interleaved = e->attrs->of[LS_KEY_INTERLEAVED].integer;
    return ls_emit(
        e, LS_OP_SLICE, &x, 1,
        &(ls_attrs){.of[LS_KEY_AXIS].integer = -1,
                    .of[LS_KEY_START].integer = is_interleaved ? which : which * pairs,
                    .of[LS_KEY_STOP].integer = is_interleaved ? 2 * pairs : (which + 1) * pairs,
                    .of[LS_KEY_STEP].integer = 1 + is_interleaved});
}

static inline ls_name products_joined(ls_expansion *e, ls_op op, const ls_name *halves,
                                      ls_name first, ls_name second) {
    ls_name left = ls_emit_binary(e, LS_OP_MUL, halves[0], first);
    return ls_emit_binary(e, op, left, ls_emit_binary(e, LS_OP_MUL, halves[1], second));
}

static inline ls_name expand_rope(ls_expansion *e) {
    const ls_shape *whole = e->parent_shapes[0];
    bool is_interleaved = e->attrs->of[LS_KEY_INTERLEAVED].integer;
    if (whole->rank == 0 || from_end(whole, 1) % 2 != 0)
        return ls_refuse(e, LS_SHAPE_MISMATCH, "x is %s, but its last extent must be even",
                         ls_shape_format(whole).text);
    if (is_interleaved && whole->rank == LS_MAX_RANK)
        return ls_refuse(e, LS_RANK_EXCEEDED, "an interleaved x has a rank of at most %d",
                         LS_MAX_RANK - 1);
    int64_t pairs = from_end(whole, 1) / 2;
    ls_shape half = with_last(*whole, pairs);
    ls_check_stretches(e, "cosine", e->parent_shapes[1], &half);
    ls_check_stretches(e, "sine", e->parent_shapes[2], &half);
    ls_name x = ls_emit_widened(e, 0);
    ls_name cosine = ls_emit_widened(e, 1);
    ls_name sine = ls_emit_widened(e, 2);
    ls_name halves[2];
    ls_name turned[2];
    for (int i = 0; i < 2; i++)
        halves[i] = half_of_pairs(e, x, i, pairs);
    turned[0] = products_joined(e, LS_OP_SUB, halves, cosine, sine);
    turned[1] = products_joined(e, LS_OP_ADD, halves, sine, cosine);
    if (is_interleaved)
        half.extents[half.rank++] = 1;
    for (int i = 0; i < 2; i++)
        turned[i] = reshaped_if_other(e, turned[i], half);
    ls_name joined =
        ls_emit(e, LS_OP_CONCAT, turned, 2, &(ls_attrs){.of[LS_KEY_AXIS].integer = -1});
    return ls_emit_narrowed(e, reshaped_if_other(e, joined, *whole));
}

/* ---- cross_entropy x target ---- */

static inline ls_name expand_cross_entropy(ls_expansion *e) {
    const ls_shape *x = e->parent_shapes[0];
    const ls_shape *target = e->parent_shapes[1];
    int64_t ignored = e->attrs->of[LS_KEY_IGNORE].integer;
    int axis = x->rank > 1;
    ls_shape picked = *x;
    picked.extents[axis] = 1;
    bool fits = x->rank > 0 && target->rank == x->rank - 1;
    for (int each = 0; fits && each < target->rank; each++)
        fits = target->extents[each] == x->extents[each + (each >= axis)];
    if (!fits)
        return ls_refuse(e, LS_SHAPE_MISMATCH,
                         "x %s and the target %s must be [batch,classes,...] and [batch,...]",
                         ls_shape_format(x).text, ls_shape_format(target).text);
    if (ignored < -INT32_MAX || ignored > INT32_MAX)
        return ls_refuse(e, LS_TOO_LARGE, "`ignore` needs more than 32 bits");

    bool ignores = !ls_attrs_omit(e->attrs, LS_KEY_IGNORE);
    ls_name classes = ls_parent(1);
    ls_name is_ignored = 0;
    if (ignores) {
        is_ignored = ls_emit_binary(e, LS_OP_EQUAL, classes,
                                    ls_emit_typed_const(e, target->type, ls_integer_cell(ignored)));
        classes = ls_emit_where(e, is_ignored, ls_emit_typed_const(e, target->type, 0), classes);
    }
    ls_attrs along = {.of[LS_KEY_AXIS].integer = axis, .of[LS_KEY_ELEMENTS].integer = 1};
    ls_name parents[] = {ls_emit_widened(e, 0), 0};
    parents[0] = ls_emit(e, LS_OP_LOG_SOFTMAX, parents, 1, &along);
    parents[1] = ls_emit_shaped(e, LS_OP_RESHAPE, classes, &picked);
    ls_name chosen =
        ls_emit_shaped(e, LS_OP_RESHAPE, ls_emit(e, LS_OP_GATHER, parents, 2, &along), target);
    ls_name loss = ls_emit_unary(e, LS_OP_NEG, chosen);
    return ls_emit_narrowed(e, ignores ? ls_emit_where(e, is_ignored, ls_emit_const(e, 0), loss)
                                       : loss);
}

// clang-format off
#define LS_EACH_TRANSFORMER(ROW)                                                                   \
    ROW(ATTENTION, attention, 3, .optional_parents = 1, .mask_parent = 3, .types = LS_FLOATS,      \
        .is_approximated = true, .optional = LS_KEY(SCALE) | LS_KEY(CAUSAL) | LS_KEY(SAFE))        \
    ROW(ROPE, rope, 3, .types = LS_FLOATS, .optional = LS_KEY(INTERLEAVED))                        \
    ROW(CROSS_ENTROPY, cross_entropy, 2, .index_parent = 1, .types = LS_FLOATS,                    \
        .optional = LS_KEY(IGNORE))
// clang-format on
