/* The composites: ops that are defined by their expansion into primitives. Both runtimes, the shape
 * rules, the contracts, the generator and the reducer work from that alone. */
#pragma once

#include "lib/ir/expansion.h"

static inline ls_name expand_silu(ls_expansion *e) {
    ls_name x = ls_parent(0);
    return ls_emit_binary(e, LS_OP_MUL, x, ls_emit_unary(e, LS_OP_SIGMOID, x));
}

/* `value` times an optional attribute, which is 1 if it is left out. */
static inline ls_name scaled_by(ls_expansion *e, ls_key key, ls_name value) {
    if (ls_attrs_omit(e->attrs, key))
        return value;
    return ls_emit_binary(e, LS_OP_MUL, ls_emit_attribute(e, key), value);
}

static inline ls_name expand_linear(ls_expansion *e) {
    ls_name x = ls_parent(0);
    ls_name weight = ls_parent(1);
    bool transposes_x = e->attrs->of[LS_KEY_TRANS_X].integer;
    if (ls_shape_of(e, weight)->rank != 2 || (transposes_x && ls_shape_of(e, x)->rank != 2))
        return ls_refuse(e, LS_SHAPE_MISMATCH, "the weight, and a transposed x, must be matrices");
    if (transposes_x)
        x = ls_emit_unary(e, LS_OP_SWAP, x);
    if (!e->attrs->of[LS_KEY_TRANS_W].integer)
        weight = ls_emit_unary(e, LS_OP_SWAP, weight);
    ls_name product = scaled_by(e, LS_KEY_ALPHA, ls_emit_binary(e, LS_OP_MATMUL, x, weight));
    if (e->parent_count < 3)
        return product;
    ls_name sum = ls_emit_binary(e, LS_OP_ADD, product, scaled_by(e, LS_KEY_BETA, ls_parent(2)));
    if (!ls_shape_equal(ls_shape_of(e, sum), ls_shape_of(e, product)))
        return ls_refuse(e, LS_INCOMPATIBLE_BROADCAST, "the bias must broadcast to the product");
    // As in BLAS, a beta of 0 leaves the bias unread, even if it holds a NaN.
    return ls_attrs_omit(e->attrs, LS_KEY_BETA) || e->attrs->of[LS_KEY_BETA].word != 0 ? sum
                                                                                       : product;
}

// clang-format off
#define LS_EACH_COMPOSITE(ROW)                                                                     \
    ROW(SILU, silu, 1, .is_approximated = true)                                                    \
    ROW(LINEAR, linear, 2, .optional_parents = 1,                                                  \
        .optional = LS_KEY(ALPHA) | LS_KEY(BETA) | LS_KEY(TRANS_X) | LS_KEY(TRANS_W))
// clang-format on
