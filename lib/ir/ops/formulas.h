/* The expansions of the formula ops. Each runtime implements these ops itself, with the same bits.
 * The expansions serve the contracts, the ONNX exporter and the reducer. */
#pragma once

#include "lib/ir/expansion.h"

static inline ls_name expand_keep_left(ls_expansion *e) {
    return ls_emit_shaped(e, LS_OP_BROADCAST_TO, ls_parent(0), e->result_shape);
}

static inline ls_name expand_mse_grad(ls_expansion *e) {
    ls_name scaled = ls_emit_binary(e, LS_OP_MUL, ls_emit_attribute(e, LS_KEY_SCALE), ls_parent(1));
    return ls_emit_binary(e, LS_OP_MUL, scaled, ls_parent(0));
}

static inline ls_name expand_one_hot_grad(ls_expansion *e) {
    ls_name share = ls_emit_binary(e, LS_OP_DIV, ls_parent(0), ls_emit_attribute(e, LS_KEY_COUNT));
    return ls_emit_binary(e, LS_OP_PICK_NEGATED, share, ls_parent(1));
}

static inline ls_name expand_softmax_grad(ls_expansion *e) {
    ls_name share = ls_emit_binary(e, LS_OP_DIV, ls_parent(0), ls_emit_attribute(e, LS_KEY_COUNT));
    ls_name target = ls_emit_unary(e, LS_OP_NEG, share);
    if (!e->attrs->of[LS_KEY_SINGLE].integer)
        target = ls_emit_binary(e, LS_OP_ADD, target, ls_emit_const(e, 0));
    ls_name power = ls_emit_unary(e, LS_OP_EXP, ls_parent(1));
    return ls_emit_unary(e, LS_OP_NEG, ls_emit_binary(e, LS_OP_MUL, power, target));
}

static inline ls_name expand_descend(ls_expansion *e) {
    ls_name change = ls_emit_binary(e, LS_OP_MUL, ls_emit_attribute(e, LS_KEY_LR), ls_parent(1));
    return ls_emit_binary(e, LS_OP_SUB, ls_parent(0), change);
}
