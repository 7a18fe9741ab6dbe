/* The arithmetic, cell by cell, that is not just one of our ops. */
#include "oracle/formats/onnx/import/fold.h"
#include "oracle/formats/onnx/import/ops/table.h"

#include <float.h>

enum {
    GREATEST_INTEGER_EXPONENT = 31,
};

static int64_t chain(importer *im) {
    int64_t result = input_node(im, 0);
    for (size_t i = 1; i < im->op->n_input; i++)
        result = emit_binary(im, im->row->op, result, input_node(im, i));
    return result;
}

static int64_t mean(importer *im) {
    return emit_with_number(im, LS_OP_DIV, chain(im), (double)im->op->n_input);
}

static int64_t reciprocal(importer *im) {
    int64_t x = input_node(im, 0);
    return emit_binary(im, LS_OP_DIV, emit_like(im, x, 1), x);
}

static int64_t ceiling(importer *im) {
    int64_t negated = emit_unary(im, LS_OP_NEG, input_node(im, 0));
    return emit_unary(im, LS_OP_NEG, emit_unary(im, LS_OP_FLOOR, negated));
}

static int64_t tangent(importer *im) {
    int64_t sine = emit_unary(im, LS_OP_SIN, input_node(im, 0));
    return emit_binary(im, LS_OP_DIV, sine, emit_unary(im, LS_OP_COS, input_node(im, 0)));
}

/* A NaN stays one. */
static int64_t sign(importer *im) {
    int64_t x = input_node(im, 0);
    int64_t zero = emit_like(im, x, 0);
    int64_t others = emit_unary(im, LS_OP_ABS, x);
    if (input_shape(im, 0).type != LS_U8) {
        int64_t is_negative = emit_binary(im, LS_OP_LESS, x, zero);
        others = emit_where(im, is_negative, emit_like(im, x, -1), others);
    }
    int64_t is_positive = emit_binary(im, LS_OP_LESS, zero, x);
    return emit_where(im, is_positive, emit_like(im, x, 1), others);
}

static int64_t integer_power(importer *im) {
    int64_t base = input_node(im, 0);
    ls_shape shape = input_shape(im, 1);
    double exponent = -1;
    if (is_small_constant(im, input_node(im, 1)) && ls_shape_count(&shape) == 1 &&
        !input_number(im, 1, &exponent))
        return -1;
    if (!(exponent >= 1 && exponent <= GREATEST_INTEGER_EXPONENT) || exponent != (int)exponent)
        return import_unsupported(im, "Pow on integers");
    int64_t result =
        emit_binary(im, LS_OP_MUL, base, emit_reshape(im, emit_like(im, base, 1), &shape));
    for (int i = 1; i < (int)exponent; i++)
        result = emit_binary(im, LS_OP_MUL, result, base);
    return result;
}

/* The exponent may have another type. */
static int64_t power(importer *im) {
    if (!ls_is_float(input_shape(im, 0).type))
        return integer_power(im);
    int64_t parents[] = {input_node(im, 0), input_node(im, 1)};
    if (input_shape(im, 1).type != input_shape(im, 0).type)
        parents[1] = emit_as_type(im, parents[1], LS_F32);
    return emit_mixed(im, LS_OP_POW, parents, 2, NULL);
}

/* The limits were attributes before opset 11, and then were finite if left out. */
static int64_t clip(importer *im) {
    int64_t parents[] = {input_node(im, 0), -1, -1};
    if (im->scope->opset < 11) {
        parents[1] = emit_like(im, parents[0], word_attribute(im, "min", -FLT_MAX));
        parents[2] = emit_like(im, parents[0], word_attribute(im, "max", FLT_MAX));
        return import_op(im, LS_OP_CLIP, parents, 3, NULL);
    }
    if (has_input(im, 1) && has_input(im, 2)) {
        for (size_t i = 1; i < 3; i++)
            parents[i] = input_scalar(im, i);
        return import_op(im, LS_OP_CLIP, parents, 3, NULL);
    }
    if (has_input(im, 1))
        return emit_binary(im, LS_OP_MAX, parents[0], input_scalar(im, 1));
    return has_input(im, 2) ? emit_binary(im, LS_OP_MIN, parents[0], input_scalar(im, 2))
                            : parents[0];
}

static int64_t dropout(importer *im) {
    int64_t is_training = 0;
    double ratio = 0.5;
    if ((has_input(im, 2) && !input_integer(im, 2, &is_training)) ||
        (is_training && has_input(im, 1) && !input_number(im, 1, &ratio)))
        return -1;
    if (is_training && ratio != 0)
        return import_unsupported(im, "Dropout in training");
    ls_shape shape = input_shape(im, 0);
    ls_type mask_type = im->scope->opset < 10 ? shape.type : LS_BOOL;
    if (wants_output(im, 1))
        set_output(im, 1, emit_broadcast(im, emit_scalar(im, mask_type, 1), &shape));
    return input_node(im, 0);
}

const op_import arithmetic_imports[] = {
    {"Ceil", ceiling, 1, 1},
    {"Clip", clip, 1, 3, "min<11 max<11"},
    {"Dropout", dropout, 1, 3, "ratio<12 seed", .more_outputs = 1},
    {"Max", chain, 1, ANY_NUMBER, .op = LS_OP_MAX},
    {"Mean", mean, 1, ANY_NUMBER, .op = LS_OP_ADD},
    {"Min", chain, 1, ANY_NUMBER, .op = LS_OP_MIN},
    {"Pow", power, 2, 2},
    {"Reciprocal", reciprocal, 1, 1},
    {"Sign", sign, 1, 1},
    {"Sum", chain, 1, ANY_NUMBER, .op = LS_OP_ADD},
    {"Tan", tangent, 1, 1, .widens = true},
    {0},
};
