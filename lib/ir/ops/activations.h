/* The composites that work cell by cell. */
#pragma once

#include "lib/ir/expansion.h"

static inline ls_name with_const(ls_expansion *e, ls_op op, ls_name value, float word) {
    return ls_emit_binary(e, op, value, ls_emit_const(e, word));
}

static inline ls_name expand_silu(ls_expansion *e) {
    ls_name x = ls_emit_widened(e, 0);
    return ls_emit_narrowed(e, ls_emit_binary(e, LS_OP_MUL, x, ls_emit_unary(e, LS_OP_SIGMOID, x)));
}

/* tanh(sqrt(2 / pi) * (x + 0.044715 x^3)), which stands in for erf(x / sqrt(2)). */
static inline ls_name erf_by_tanh(ls_expansion *e, ls_name x) {
    ls_name cube = ls_emit_binary(e, LS_OP_MUL, ls_emit_binary(e, LS_OP_MUL, x, x), x);
    ls_name sum = ls_emit_binary(e, LS_OP_ADD, x, with_const(e, LS_OP_MUL, cube, 0.044715F));
    return ls_emit_unary(e, LS_OP_TANH, with_const(e, LS_OP_MUL, sum, 0.7978845608F));
}

static inline ls_name expand_gelu(ls_expansion *e) {
    ls_name x = ls_emit_widened(e, 0);
    ls_name odd = e->attrs->of[LS_KEY_APPROXIMATE].integer
                      ? erf_by_tanh(e, x)
                      : ls_emit_unary(e, LS_OP_ERF, with_const(e, LS_OP_MUL, x, 0.7071067812F));
    ls_name share = with_const(e, LS_OP_MUL, with_const(e, LS_OP_ADD, odd, 1), 0.5F);
    return ls_emit_narrowed(e, ls_emit_binary(e, LS_OP_MUL, x, share));
}

static inline ls_name expand_clip(ls_expansion *e) {
    ls_check_stretches(e, "lower limit", e->parent_shapes[1], e->parent_shapes[0]);
    ls_check_stretches(e, "upper limit", e->parent_shapes[2], e->parent_shapes[0]);
    ls_name raised = ls_emit_binary(e, LS_OP_MAX, ls_parent(0), ls_parent(1));
    return ls_emit_binary(e, LS_OP_MIN, raised, ls_parent(2));
}

static inline ls_name below_zero_or(ls_expansion *e, ls_name x, ls_name below) {
    return ls_emit_where(e, with_const(e, LS_OP_LESS, x, 0), below, x);
}

static inline ls_name expand_prelu(ls_expansion *e) {
    ls_check_stretches(e, "slope", e->parent_shapes[1], e->parent_shapes[0]);
    ls_name x = ls_emit_widened(e, 0);
    ls_name sloped = ls_emit_binary(e, LS_OP_MUL, x, ls_emit_widened(e, 1));
    return ls_emit_narrowed(e, below_zero_or(e, x, sloped));
}

/* The minimum keeps the side that is not taken from overflowing. */
static inline ls_name expand_elu(ls_expansion *e) {
    ls_name x = ls_emit_widened(e, 0);
    ls_name power = ls_emit_unary(e, LS_OP_EXP, with_const(e, LS_OP_MIN, x, 0));
    ls_name curve = with_const(e, LS_OP_SUB, power, 1);
    if (!ls_attrs_omit(e->attrs, LS_KEY_ALPHA))
        curve = ls_emit_binary(e, LS_OP_MUL, curve, ls_emit_attribute(e, LS_KEY_ALPHA));
    return ls_emit_narrowed(e, below_zero_or(e, x, curve));
}

static inline ls_name expand_softplus(ls_expansion *e) {
    ls_name x = ls_emit_widened(e, 0);
    ls_name tail =
        ls_emit_unary(e, LS_OP_EXP, ls_emit_unary(e, LS_OP_NEG, ls_emit_unary(e, LS_OP_ABS, x)));
    ls_name excess = ls_emit_unary(e, LS_OP_LOG, with_const(e, LS_OP_ADD, tail, 1));
    return ls_emit_narrowed(e,
                            ls_emit_binary(e, LS_OP_ADD, with_const(e, LS_OP_MAX, x, 0), excess));
}

static inline ls_name unit_ramp(ls_expansion *e, ls_name x, ls_name slope, ls_name at_zero) {
    ls_name line = ls_emit_binary(e, LS_OP_ADD, ls_emit_binary(e, LS_OP_MUL, x, slope), at_zero);
    return with_const(e, LS_OP_MIN, with_const(e, LS_OP_MAX, line, 0), 1);
}

static inline ls_name expand_hard_sigmoid(ls_expansion *e) {
    ls_name x = ls_emit_widened(e, 0);
    ls_name slope = ls_emit_attribute_or(e, LS_KEY_ALPHA, 0x1.555556p-3F); // 1 / 6
    return ls_emit_narrowed(e, unit_ramp(e, x, slope, ls_emit_attribute_or(e, LS_KEY_BETA, 0.5F)));
}

static inline ls_name expand_hard_swish(ls_expansion *e) {
    ls_name x = ls_emit_widened(e, 0);
    ls_name slope = ls_emit_const(e, 0x1.555556p-3F); // 1 / 6
    ls_name share = unit_ramp(e, x, slope, ls_emit_const(e, 0.5F));
    return ls_emit_narrowed(e, ls_emit_binary(e, LS_OP_MUL, x, share));
}

static inline ls_name expand_rsqrt(ls_expansion *e) {
    ls_name root = ls_emit_unary(e, LS_OP_SQRT, ls_emit_widened(e, 0));
    return ls_emit_narrowed(e, ls_emit_binary(e, LS_OP_DIV, ls_emit_const(e, 1), root));
}

#define LS_APPROXIMATED .types = LS_FLOATS, .is_approximated = true

// clang-format off
#define LS_EACH_ACTIVATION(ROW)                                                                    \
    ROW(SILU, silu, 1, LS_APPROXIMATED)                                                            \
    ROW(GELU, gelu, 1, LS_APPROXIMATED, .optional = LS_KEY(APPROXIMATE))                           \
    ROW(CLIP, clip, 3, .types = LS_NUMBERS)                                                        \
    ROW(PRELU, prelu, 2, .types = LS_FLOATS)                                                       \
    ROW(ELU, elu, 1, LS_APPROXIMATED, .optional = LS_KEY(ALPHA))                                   \
    ROW(SOFTPLUS, softplus, 1, LS_APPROXIMATED)                                                    \
    ROW(HARD_SIGMOID, hard_sigmoid, 1, LS_APPROXIMATED, .optional = LS_KEY(ALPHA) | LS_KEY(BETA))  \
    ROW(HARD_SWISH, hard_swish, 1, LS_APPROXIMATED)                                                \
    ROW(RSQRT, rsqrt, 1, LS_APPROXIMATED)
// clang-format on
