/* Quantising, and the products of quantised tensors. */
#include "oracle/formats/onnx/import/input_ranges.h"
#include "oracle/formats/onnx/import/ops/sliding.h"
#include "oracle/formats/onnx/import/ops/table.h"

#define BYTES (LS_ONLY(LS_I8) | LS_ONLY(LS_U8))
#define SCALING "axis block_size output_dtype"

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
    scaling s = {.attrs = no_attrs()};
    s.count = input_nodes(im, s.parents, 3);
    int64_t block = integer_attribute(im, "block_size", 0);
    if (block != 0)
        set_integer(&s.attrs, LS_KEY_BLOCK, block);
    if (block != 0 || !has_one_cell(im, s.parents[1])) {
        set_integer(&s.attrs, LS_KEY_AXIS, integer_attribute(im, "axis", 1));
        return s;
    }
    for (size_t i = 1; i < s.count; i++)
        if (has_one_cell(im, s.parents[i]))
            s.parents[i] = input_scalar(im, i);
    return s;
}

/* Leaves `*type` as it is if the node has no `output_dtype`. */
static bool output_type(importer *im, ls_type *type) {
    int64_t number = integer_attribute(im, "output_dtype", 0);
    return number == 0 || import_type(im, number, type);
}

static int64_t quantize(importer *im) {
    scaling s = input_scaling(im);
    ls_type type = s.count > 2 ? input_shape(im, 2).type : LS_U8;
    if (!output_type(im, &type))
        return -1;
    int64_t precision = integer_attribute(im, "precision", 0);
    if (precision != 0 && precision != onnx_number_of_type(LS_F32))
        return import_unsupported(im, "QuantizeLinear with a precision of %s",
                                  onnx_name_of_type(precision).text);
    if (ls_types_have(ONNX_FLOAT8, type) && !integer_attribute(im, "saturate", 1))
        return import_unsupported(im, "QuantizeLinear that does not saturate");
    set_integer(&s.attrs, LS_KEY_TYPE, type);
    return import_op(im, LS_OP_QUANTIZE, s.parents, s.count, &s.attrs);
}

static int64_t dequantize(importer *im) {
    scaling s = input_scaling(im);
    ls_type type = input_shape(im, 1).type;
    if (!output_type(im, &type))
        return -1;
    if (type != input_shape(im, 1).type)
        s.parents[1] = emit_as_type(im, s.parents[1], LS_F32);
    return emit_as_type(im, import_op(im, LS_OP_DEQUANTIZE, s.parents, s.count, &s.attrs), type);
}

/* With one scale, and a zero point unless `count` is 2. */
static int64_t quantized_as(importer *im, ls_type type, const int64_t *parents, size_t count) {
    ls_attrs attrs = no_attrs();
    set_integer(&attrs, LS_KEY_TYPE, type);
    return import_op(im, LS_OP_QUANTIZE, parents, count, &attrs);
}

/* The range of x, with 0 in it, is spread over the bytes. A tensor of zeros gets a scale of 1. */
static int64_t quantize_dynamically(importer *im) {
    int64_t x = input_node(im, 0);
    int rank = input_shape(im, 0).rank;
    int64_t least = emit_reduction(im, LS_OP_REDUCE_MIN, x, 0, rank, false);
    least = emit_with_number(im, LS_OP_MIN, least, 0);
    int64_t most = emit_reduction(im, LS_OP_REDUCE_MAX, x, 0, rank, false);
    int64_t span = emit_binary(im, LS_OP_SUB, emit_with_number(im, LS_OP_MAX, most, 0), least);
    int64_t is_flat = emit_with_number(im, LS_OP_EQUAL, span, 0);
    int64_t scale = emit_with_number(im, LS_OP_DIV, span, UINT8_MAX);
    scale = emit_where(im, is_flat, emit_like(im, x, 1), scale);
    int64_t zero = quantized_as(im, LS_U8, (int64_t[]){emit_unary(im, LS_OP_NEG, least), scale}, 2);
    set_output(im, 1, scale);
    set_output(im, 2, zero);
    return quantized_as(im, LS_U8, (int64_t[]){x, scale, zero}, 3);
}

/* A list of scales or zero points, shaped to run along the axis that has `later_axes` after it. */
static int64_t along_axis(importer *im, size_t input, int later_axes) {
    int64_t list = input_node(im, input);
    if (input_shape(im, input).rank != 1 || has_one_cell(im, list))
        return list;
    return emit_per_channel(im, list, later_axes + 2);
}

/* The numbers of the inputs that hold the two factors of a product, and their zero points. */
typedef struct factor_inputs {
    size_t cells[2], zeros[2];
} factor_inputs;

static const factor_inputs of_integer_op = {{0, 1}, {2, 3}};
static const factor_inputs of_qlinear_op = {{0, 3}, {2, 5}};

/* With any zero point, the factors are their differences from it, in i32. */
static int64_t centred_product(importer *im, ls_op op, const factor_inputs *in,
                               const int *later_axes, const ls_attrs *attrs) {
    int64_t factors[2];
    for (size_t i = 0; i < 2; i++) {
        factors[i] = input_node(im, in->cells[i]);
        if (ls_types_have(ONNX_FLOAT8, import_shape(im, factors[i]).type))
            return import_unsupported(im, "%s on 8-bit floats", im->op->op_type);
        if (!input_has_type(im, in->cells[i], BYTES))
            return -1;
        if (has_input(im, in->zeros[0]) || has_input(im, in->zeros[1]))
            factors[i] = emit_as_type(im, factors[i], LS_I32);
        if (has_input(im, in->zeros[i]))
            factors[i] =
                emit_binary(im, LS_OP_SUB, factors[i],
                            emit_as_type(im, along_axis(im, in->zeros[i], later_axes[i]), LS_I32));
    }
    return import_op(im, op, factors, 2, attrs);
}

/* A list has a zero point for each row of the left side, or for each column of the right. */
static int64_t matmul_sums(importer *im, const factor_inputs *in) {
    return centred_product(im, LS_OP_MATMUL, in, (int[]){1, 0}, NULL);
}

/* The weight may have a zero point for each output channel. */
static int64_t conv_sums(importer *im, const factor_inputs *in) {
    ls_shape weight = input_shape(im, in->cells[1]);
    sliding s;
    if (!read_conv(im, &weight, false, &s))
        return -1;
    return centred_product(im, LS_OP_CONV, in, (int[]){s.axes, s.axes + 1}, &s.attrs);
}

static int64_t matmul_integer(importer *im) {
    return matmul_sums(im, &of_integer_op);
}

static int64_t conv_integer(importer *im) {
    return conv_sums(im, &of_integer_op);
}

enum {
    LEFT_SCALE = 1,
    RIGHT_SCALE = 4,
    RESULT_SCALE = 6,
    RESULT_ZERO,
    BIAS
};

/* The three scales make one factor in F32, by which the sums are multiplied. */
static int64_t requantized(importer *im, int64_t sums, int left_later_axes, int right_later_axes) {
    prefer_range(im, input_node(im, LEFT_SCALE), 0.01, 0.02);
    prefer_range(im, input_node(im, RIGHT_SCALE), 0.01, 0.02);
    int64_t left = emit_widened(im, along_axis(im, LEFT_SCALE, left_later_axes));
    int64_t right = emit_widened(im, along_axis(im, RIGHT_SCALE, right_later_axes));
    int64_t factor = emit_binary(im, LS_OP_MUL, left, right);
    factor = emit_binary(im, LS_OP_DIV, factor, emit_widened(im, input_scalar(im, RESULT_SCALE)));
    int64_t scaled = emit_binary(im, LS_OP_MUL, emit_as_type(im, sums, LS_F32), factor);
    int64_t one = emit_scalar(im, LS_F32, 1);
    return quantized_as(im, input_shape(im, RESULT_ZERO).type,
                        (int64_t[]){scaled, one, input_scalar(im, RESULT_ZERO)}, 3);
}

static int64_t qlinear_matmul(importer *im) {
    return requantized(im, matmul_sums(im, &of_qlinear_op), 1, 0);
}

static int64_t qlinear_conv(importer *im) {
    int64_t sums = conv_sums(im, &of_qlinear_op);
    if (sums < 0)
        return -1;
    int axes = input_shape(im, 0).rank - 2;
    if (has_input(im, BIAS))
        sums = emit_binary(im, LS_OP_ADD, sums, along_axis(im, BIAS, axes));
    return requantized(im, sums, axes, axes);
}

const op_import quantised_imports[] = {
    {"ConvInteger", conv_integer, 2, 4, SLIDING " group"},
    {"DequantizeLinear", dequantize, 2, 3, SCALING},
    {"DynamicQuantizeLinear", quantize_dynamically, 1, 1, .more_outputs = 2},
    {"MatMulInteger", matmul_integer, 2, 4},
    {"QLinearConv", qlinear_conv, 8, 9, SLIDING " group"},
    {"QLinearMatMul", qlinear_matmul, 8, 8},
    {"QuantizeLinear", quantize, 2, 3, SCALING " precision saturate"},
    {0},
};
