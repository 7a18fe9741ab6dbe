/* The ONNX ops that change a tensor's type. */
#include "oracle/formats/onnx/import_ops.h"

static int64_t cast_to(importer *im, int64_t node, ls_type type) {
    return import_op(im, LS_OP_CAST, &node, 1, &(ls_attrs){.of[LS_KEY_TYPE].integer = type});
}

static int64_t as_type(importer *im, int64_t node, ls_type type) {
    return import_shape(im, node).type == type ? node : cast_to(im, node, type);
}

static int64_t reshaped(importer *im, int64_t node, const ls_shape *shape) {
    return import_op(im, LS_OP_RESHAPE, &node, 1,
                     &(ls_attrs){.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape)});
}

static int64_t bounded(importer *im, ls_op op, int64_t node, float bound) {
    return import_op(im, op, (int64_t[]){node, import_const(im, &(ls_shape){0}, &bound)}, 2, NULL);
}

static bool saturates(const importer *im) {
    return integer_attribute(im, "saturate", 1);
}

/* Unlike `cast`, ONNX by default stops at the largest value of an 8-bit float. */
static int64_t converted(importer *im, int64_t node, ls_type type) {
    const ls_type_info *from = &ls_types[import_shape(im, node).type];
    const ls_type_info *to = &ls_types[type];
    if (ls_types_have(ONNX_FLOAT8, type) && saturates(im) &&
        (from->has_infinities || from->most > to->most)) {
        node = bounded(im, LS_OP_MAX, as_type(im, node, LS_F32), (float)to->least);
        node = bounded(im, LS_OP_MIN, node, (float)to->most);
    }
    return cast_to(im, node, type);
}

static onnx_value cast(importer *im, ls_op op) {
    (void)op;
    ls_type type;
    if (!attribute_named(im, "to"))
        return node_value(import_fail(im, CASE_SYNTAX, "it has no attribute `to`"));
    if (!import_type(im, integer_attribute(im, "to", 0), &type))
        return node_value(-1);
    return node_value(converted(im, input_node(im, 0), type));
}

static onnx_value cast_like(importer *im, ls_op op) {
    (void)op;
    int64_t node = input_node(im, 0);
    int64_t like = input_node(im, 1);
    return node_value(like < 0 ? -1 : converted(im, node, import_shape(im, like).type));
}

static bool has_one_cell(const importer *im, int64_t node) {
    ls_shape shape = import_shape(im, node);
    return shape.rank <= 1 && ls_shape_count(&shape) == 1;
}

/* The parents and the attributes that quantize and dequantize share. */
typedef struct scaling {
    int64_t parents[3];
    size_t count;
    ls_attrs attrs;
} scaling;

/* A scale of shape [1] is for the whole tensor, as one of shape [] is. */
static scaling input_scaling(importer *im) {
    scaling s = {.count = has_input(im, 2) ? 3 : 2};
    for (size_t i = 0; i < s.count; i++)
        s.parents[i] = input_node(im, i);
    s.attrs.of[LS_KEY_AXIS].integer = integer_attribute(im, "axis", 1);
    s.attrs.of[LS_KEY_BLOCK].integer = integer_attribute(im, "block_size", 0);
    if (s.attrs.of[LS_KEY_BLOCK].integer != 0)
        return s;
    ls_attrs_drop(&s.attrs, LS_KEY_BLOCK);
    if (!has_one_cell(im, s.parents[1]))
        return s;
    ls_attrs_drop(&s.attrs, LS_KEY_AXIS);
    for (size_t i = 1; i < s.count; i++)
        if (import_shape(im, s.parents[i]).rank == 1 && has_one_cell(im, s.parents[i]))
            s.parents[i] = reshaped(im, s.parents[i], &(ls_shape){0});
    return s;
}

/* Leaves `*type` as it is if the node has no `output_dtype`. */
static bool output_type(importer *im, ls_type *type) {
    int64_t number = integer_attribute(im, "output_dtype", 0);
    return number == 0 || import_type(im, number, type);
}

static onnx_value quantize(importer *im, ls_op op) {
    scaling s = input_scaling(im);
    ls_type type = s.count > 2 ? import_shape(im, s.parents[2]).type : LS_U8;
    if (!output_type(im, &type))
        return node_value(-1);
    int64_t precision = integer_attribute(im, "precision", 0);
    if (precision != 0 && precision != onnx_number_of_type(LS_F32))
        return node_value(import_unsupported(im, "QuantizeLinear with a precision of %s",
                                             onnx_name_of_type(precision).text));
    if (ls_types_have(ONNX_FLOAT8, type) && !saturates(im))
        return node_value(import_unsupported(im, "QuantizeLinear that does not saturate"));
    s.attrs.of[LS_KEY_TYPE].integer = type;
    return node_value(import_op(im, op, s.parents, s.count, &s.attrs));
}

static onnx_value dequantize(importer *im, ls_op op) {
    scaling s = input_scaling(im);
    ls_type type = import_shape(im, s.parents[1]).type;
    if (!output_type(im, &type))
        return node_value(-1);
    if (type != import_shape(im, s.parents[1]).type)
        s.parents[1] = as_type(im, s.parents[1], LS_F32);
    return node_value(as_type(im, import_op(im, op, s.parents, s.count, &s.attrs), type));
}

/* One side of a MatMulInteger in i32, less its zero point. A list of zero points has one for each
 * row of the left side, or for each column of the right. */
static int64_t centred(importer *im, size_t side) {
    int64_t factor = as_type(im, input_node(im, side), LS_I32);
    if (!has_input(im, 2 + side))
        return factor;
    int64_t zero = input_node(im, 2 + side);
    ls_shape shape = import_shape(im, zero);
    if (side == 0 && shape.rank == 1 && !has_one_cell(im, zero))
        zero = reshaped(im, zero, &(ls_shape){2, {shape.extents[0], 1}});
    return import_op(im, LS_OP_SUB, (int64_t[]){factor, as_type(im, zero, LS_I32)}, 2, NULL);
}

static onnx_value matmul_integer(importer *im, ls_op op) {
    int64_t sides[2];
    for (size_t i = 0; i < 2; i++) {
        sides[i] = input_node(im, i);
        ls_type type = import_shape(im, sides[i]).type;
        if (sides[i] >= 0 && type != LS_I8 && type != LS_U8)
            return node_value(import_fail(im, CASE_SYNTAX, "input %zu is no int8 or uint8", i + 1));
    }
    for (size_t i = 0; i < 2 && (has_input(im, 2) || has_input(im, 3)); i++)
        sides[i] = centred(im, i);
    return node_value(import_op(im, op, sides, 2, NULL));
}

const op_import conversion_imports[] = {
    {"Cast", LS_OP_CAST, 1, cast},
    {"CastLike", LS_OP_CAST, 2, cast_like},
    {"DequantizeLinear", LS_OP_DEQUANTIZE, 3, dequantize},
    {"MatMulInteger", LS_OP_MATMUL, 4, matmul_integer},
    {"QuantizeLinear", LS_OP_QUANTIZE, 3, quantize},
    {0},
};
