/* The composites that quantise, with the meaning of ONNX's QuantizeLinear and DequantizeLinear.
 * Their parents are x, a scale and perhaps a zero point. */
#pragma once

#include "lib/ir/expansion.h"

#define LS_QUANTISED (LS_ONLY(LS_I8) | LS_ONLY(LS_U8) | LS_ONLY(LS_F8E4M3) | LS_ONLY(LS_F8E5M2))
#define LS_UNQUANTISED (LS_ONLY(LS_F32) | LS_ONLY(LS_F16) | LS_ONLY(LS_BF16))

/* The axis that the scales run along, counted from the front, or -1 for a single scale. */
static inline int axis_of_scales(ls_expansion *e) {
    int rank = e->parent_shapes[0]->rank;
    int64_t axis = e->attrs->of[LS_KEY_AXIS].integer;
    bool has_block = !ls_attrs_omit(e->attrs, LS_KEY_BLOCK);
    if (ls_attrs_omit(e->attrs, LS_KEY_AXIS) && !has_block)
        return -1;
    if (ls_attrs_omit(e->attrs, LS_KEY_AXIS))
        ls_refuse(e, LS_BAD_AXIS, "`block` needs an `axis`");
    else if (axis < -rank || axis >= rank)
        ls_refuse(e, LS_BAD_AXIS, "rank %d has no axis %lld", rank, (long long)axis);
    else if (has_block && e->attrs->of[LS_KEY_BLOCK].integer < 1)
        ls_refuse(e, LS_BAD_AXIS, "a block has at least one cell");
    else if (has_block && rank == LS_MAX_RANK)
        ls_refuse(e, LS_RANK_EXCEEDED, "x in blocks has a rank of at most %d", LS_MAX_RANK - 1);
    else
        return (int)(axis < 0 ? axis + rank : axis);
    return -1;
}

/* `axis` is as axis_of_scales gives it. */
static inline ls_shape ls_shape_of_scales(const ls_shape *x, const ls_attrs *attrs, int axis) {
    if (axis < 0)
        return (ls_shape){0};
    if (ls_attrs_omit(attrs, LS_KEY_BLOCK))
        return (ls_shape){1, {x->extents[axis]}};
    int64_t block = attrs->of[LS_KEY_BLOCK].integer;
    ls_shape shape = *x;
    shape.extents[axis] = x->extents[axis] / block + (x->extents[axis] % block != 0);
    return shape;
}

static inline void check_scales(ls_expansion *e, int axis) {
    ls_shape wanted = ls_shape_of_scales(e->parent_shapes[0], e->attrs, axis);
    for (size_t i = 1; i < e->parent_count; i++)
        if (!ls_shape_equal(e->parent_shapes[i], &wanted))
            ls_refuse(e, LS_SHAPE_MISMATCH, "the %s is %s, but must be %s%s",
                      i == 1 ? "scale" : "zero point", ls_shape_format(e->parent_shapes[i]).text,
                      ls_shape_format(&wanted).text, axis < 0 ? " without an `axis`" : "");
}

/* Repeats each cell along `axis` for the length of a block. The last block may be short. */
static inline ls_name repeated_in_blocks(ls_expansion *e, ls_name value, int axis) {
    int64_t extent = e->parent_shapes[0]->extents[axis];
    int64_t block = e->attrs->of[LS_KEY_BLOCK].integer;
    ls_shape joined = *ls_shape_of(e, value);
    ls_shape split = joined;
    for (int each = split.rank++; each > axis + 1; each--)
        split.extents[each] = split.extents[each - 1];
    split.extents[axis + 1] = 1;
    value = ls_emit_shaped(e, LS_OP_RESHAPE, value, &split);
    split.extents[axis + 1] = block < extent ? block : extent;
    value = ls_emit_shaped(e, LS_OP_BROADCAST_TO, value, &split);
    joined.extents[axis] *= split.extents[axis + 1];
    value = ls_emit_shaped(e, LS_OP_RESHAPE, value, &joined);
    if (joined.extents[axis] == extent)
        return value;
    return ls_emit(e, LS_OP_SLICE, &value, 1,
                   &(ls_attrs){.of[LS_KEY_AXIS].integer = axis,
                               .of[LS_KEY_STOP].integer = extent,
                               .omitted = LS_KEY(START) | LS_KEY(STEP)});
}

/* The scale or the zero point in F32, in a shape that broadcasts to that of x. */
static inline ls_name spread_over_x(ls_expansion *e, int parent, int axis) {
    const ls_shape *x = e->parent_shapes[0];
    ls_name value = ls_emit_as(e, LS_F32, ls_parent(parent));
    if (axis < 0 || e->error.kind != LS_OK)
        return value;
    if (!ls_attrs_omit(e->attrs, LS_KEY_BLOCK))
        return repeated_in_blocks(e, value, axis);
    ls_shape column = {x->rank - axis, {x->extents[axis]}};
    for (int each = 1; each < column.rank; each++)
        column.extents[each] = 1;
    return column.rank == 1 ? value : ls_emit_shaped(e, LS_OP_RESHAPE, value, &column);
}

static inline void check_part_type(ls_expansion *e, const char *part, ls_type type,
                                   ls_type_set wanted, const char *wanted_in_words) {
    if (!ls_types_have(wanted, type))
        ls_refuse(e, LS_TYPE_MISMATCH, "%s is %s, but must be %s", part, ls_types[type].name,
                  wanted_in_words);
}

static inline void check_scale_types(ls_expansion *e, ls_type quantised) {
    check_part_type(e, "the scale", e->parent_shapes[1]->type, LS_UNQUANTISED, "f32, f16 or bf16");
    if (e->parent_count > 2)
        check_part_type(e, "the zero point", e->parent_shapes[2]->type, LS_ONLY(quantised),
                        ls_types[quantised].name);
}

static inline ls_name expand_quantize(ls_expansion *e) {
    ls_type type = ls_attrs_type(e->attrs);
    int axis = axis_of_scales(e);
    check_scales(e, axis);
    check_part_type(e, "`type`", type, LS_QUANTISED, "i8, u8, f8e4m3 or f8e5m2");
    check_scale_types(e, type);
    ls_name x = ls_emit_as(e, LS_F32, ls_parent(0));
    x = ls_emit_binary(e, LS_OP_DIV, x, spread_over_x(e, 1, axis));
    if (!ls_is_float(type))
        x = ls_emit_unary(e, LS_OP_ROUND, x);
    if (e->parent_count > 2)
        x = ls_emit_binary(e, LS_OP_ADD, x, spread_over_x(e, 2, axis));
    x = ls_emit_binary(e, LS_OP_MAX, x, ls_emit_const(e, (float)ls_types[type].least));
    x = ls_emit_binary(e, LS_OP_MIN, x, ls_emit_const(e, (float)ls_types[type].most));
    return ls_emit_as(e, type, x);
}

static inline ls_name expand_dequantize(ls_expansion *e) {
    ls_type type = e->parent_shapes[0]->type;
    int axis = axis_of_scales(e);
    check_scales(e, axis);
    check_part_type(e, "x", type, LS_QUANTISED | LS_ONLY(LS_I32), "i8, u8, i32, f8e4m3 or f8e5m2");
    check_scale_types(e, type);
    ls_name x = ls_emit_as(e, LS_F32, ls_parent(0));
    if (e->parent_count > 2)
        x = ls_emit_binary(e, LS_OP_SUB, x, spread_over_x(e, 2, axis));
    x = ls_emit_binary(e, LS_OP_MUL, x, spread_over_x(e, 1, axis));
    return ls_emit_as(e, e->parent_shapes[1]->type, x);
}

#define LS_SCALED                                                                                  \
    .optional_parents = 1, .optional = LS_KEY(AXIS) | LS_KEY(BLOCK), .typing = LS_TYPING_EXPANDED

// clang-format off
#define LS_EACH_QUANTISATION(ROW)                                                                  \
    ROW(QUANTIZE, quantize, 2, LS_SCALED, .keys = LS_KEY(TYPE), .types = LS_UNQUANTISED)           \
    ROW(DEQUANTIZE, dequantize, 2, LS_SCALED, .types = LS_QUANTISED | LS_ONLY(LS_I32))
// clang-format on
