/* The dense layer, a composite. */
#pragma once

#include "lib/ir/expansion.h"

/* `value` times an optional attribute, which is 1 if it is left out. */
static inline ls_name scaled_by(ls_expansion *e, ls_key key, ls_name value) {
    if (ls_attrs_omit(e->attrs, key))
        return value;
    return ls_emit_binary(e, LS_OP_MUL, ls_emit_attribute(e, key), value);
}

/* The steps would refuse these too, but in terms of shapes that the user never wrote. */
static inline void check_linear(ls_expansion *e, bool transposes_x, bool transposes_w) {
    const ls_shape *x = e->parent_shapes[0];
    const ls_shape *w = e->parent_shapes[1];
    if (w->rank != 2)
        ls_refuse(e, LS_SHAPE_MISMATCH, "the weight is %s, but must be a matrix",
                  ls_shape_format(w).text);
    else if (transposes_x ? x->rank != 2 : x->rank == 0)
        ls_refuse(e, LS_SHAPE_MISMATCH, "x is %s, but must %s", ls_shape_format(x).text,
                  transposes_x ? "be a matrix to be transposed" : "have an axis");
    else if (x->extents[transposes_x ? 0 : x->rank - 1] != w->extents[!transposes_w])
        ls_refuse(e, LS_SHAPE_MISMATCH, "x %s does not fit the weight %s, which is %s",
                  ls_shape_format(x).text, ls_shape_format(w).text,
                  transposes_w ? "[inputs,outputs] under trans_w=1"
                               : "[outputs,inputs] unless trans_w=1");
}

static inline ls_name linear_in_f32(ls_expansion *e) {
    ls_name x = ls_emit_as(e, LS_F32, ls_parent(0));
    ls_name weight = ls_emit_as(e, LS_F32, ls_parent(1));
    bool transposes_x = e->attrs->of[LS_KEY_TRANS_X].integer;
    bool transposes_w = e->attrs->of[LS_KEY_TRANS_W].integer;
    check_linear(e, transposes_x, transposes_w);
    if (transposes_x)
        x = ls_emit_unary(e, LS_OP_SWAP, x);
    if (!transposes_w)
        weight = ls_emit_unary(e, LS_OP_SWAP, weight);
    ls_name product = scaled_by(e, LS_KEY_ALPHA, ls_emit_binary(e, LS_OP_MATMUL, x, weight));
    if (e->parent_count < 3)
        return product;
    ls_name sum = ls_emit_binary(e, LS_OP_ADD, product,
                                 scaled_by(e, LS_KEY_BETA, ls_emit_as(e, LS_F32, ls_parent(2))));
    if (!ls_shape_equal(ls_shape_of(e, sum), ls_shape_of(e, product)))
        return ls_refuse(e, LS_INCOMPATIBLE_BROADCAST,
                         "the bias %s must broadcast to the product %s",
                         ls_shape_format(e->parent_shapes[2]).text,
                         ls_shape_format(ls_shape_of(e, product)).text);
    // As in BLAS, a beta of 0 leaves the bias unread, even if it holds a NaN.
    return ls_attrs_omit(e->attrs, LS_KEY_BETA) || e->attrs->of[LS_KEY_BETA].word != 0 ? sum
                                                                                       : product;
}

static inline ls_name expand_linear(ls_expansion *e) {
    return ls_emit_as(e, e->parent_shapes[0]->type, linear_in_f32(e));
}

// clang-format off
#define LS_EACH_DENSE(ROW)                                                                         \
    ROW(LINEAR, linear, 2, .optional_parents = 1, .types = LS_FLOATS,                              \
        .optional = LS_KEY(ALPHA) | LS_KEY(BETA) | LS_KEY(TRANS_X) | LS_KEY(TRANS_W))
// clang-format on
