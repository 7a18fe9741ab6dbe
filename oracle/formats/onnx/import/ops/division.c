/* Div and Mod. No op divides integers, so the quotient is estimated in F32 and then corrected. */
#include "oracle/formats/onnx/import/ops/division.h"

#include "oracle/formats/onnx/import/fold.h"
#include "oracle/formats/onnx/import/input_ranges.h"
#include "oracle/formats/onnx/import/ops/table.h"

#define GREATEST_F32_IN_I32 0x1.fffffep30

/* Of two i32s that are at most 0, since the least i32 has no positive twin. */
typedef struct division {
    int64_t divisor, quotient, remainder;
} division;

static void add_to_quotient(importer *im, division *d, int64_t more) {
    d->quotient = emit_binary(im, LS_OP_ADD, d->quotient, more);
    d->remainder =
        emit_binary(im, LS_OP_SUB, d->remainder, emit_binary(im, LS_OP_MUL, more, d->divisor));
}

/* The first estimate is off by at most about 2^9, and the second by at most 1. */
static void divide(importer *im, division *d) {
    int64_t divisor = emit_as_type(im, d->divisor, LS_F32);
    for (int estimates = 0; estimates < 2; estimates++) {
        int64_t ratio = emit_binary(im, LS_OP_DIV, emit_as_type(im, d->remainder, LS_F32), divisor);
        ratio = emit_with_number(im, LS_OP_MIN, ratio, GREATEST_F32_IN_I32);
        add_to_quotient(im, d, emit_as_type(im, emit_unary(im, LS_OP_FLOOR, ratio), LS_I32));
    }
    int64_t is_over = emit_binary(im, LS_OP_LESS, emit_scalar(im, LS_I32, 0), d->remainder);
    int64_t is_under = emit_binary(im, LS_OP_LESS_EQUAL, d->remainder, d->divisor);
    int64_t step = emit_as_type(im, is_under, LS_I32);
    add_to_quotient(im, d, emit_where(im, is_over, emit_scalar(im, LS_I32, -1), step));
}

static int64_t negative_size(importer *im, int64_t x) {
    return emit_binary(im, LS_OP_MIN, x, emit_unary(im, LS_OP_NEG, x));
}

static int64_t negated_where(importer *im, int64_t condition, int64_t x) {
    return emit_where(im, condition, emit_unary(im, LS_OP_NEG, x), x);
}

/* ONNX leaves a division by zero undefined. A known one is refused here. Otherwise the quotient
 * starts from a gather of 0, whose index is out of range where the divisor is 0. */
static int64_t zero_unless_undefined(importer *im, int64_t divisor) {
    ls_list known = {0};
    if (is_small_constant(im, divisor) && !fold_integers(im, divisor, &known))
        return -1;
    for (size_t i = 0; i < known.length; i++)
        if (known.items[i] == 0)
            return import_invalid(im, "it divides an integer by zero");
    if (known.items)
        return emit_scalar(im, LS_I32, 0);
    int64_t index = emit_as_type(im, emit_with_number(im, LS_OP_EQUAL, divisor, 0), LS_I32);
    return emit_gather(im, emit_const(im, &(ls_shape){1, {1}, LS_I32}, &(float){0}), index, 0);
}

typedef enum division_result {
    QUOTIENT,  /* rounded towards zero */
    REMAINDER, /* with the sign of the dividend */
    MODULUS,   /* with that of the divisor */
} division_result;

static int64_t divided(importer *im, int64_t dividend, int64_t divisor, division_result wanted) {
    ls_type type = import_shape(im, dividend).type;
    dividend = emit_as_type(im, dividend, LS_I32);
    divisor = emit_as_type(im, divisor, LS_I32);
    division d = {negative_size(im, divisor)};
    d.quotient = zero_unless_undefined(im, divisor);
    d.remainder = negative_size(im, dividend);
    divide(im, &d);
    int64_t is_negative = emit_with_number(im, LS_OP_LESS, dividend, 0);
    int64_t signs_differ = emit_not(im, emit_binary(im, LS_OP_EQUAL, is_negative,
                                                    emit_with_number(im, LS_OP_LESS, divisor, 0)));
    int64_t result = negated_where(im, signs_differ, d.quotient);
    if (wanted != QUOTIENT)
        result = emit_binary(im, LS_OP_SUB, dividend, emit_binary(im, LS_OP_MUL, result, divisor));
    if (wanted == MODULUS) {
        int64_t moves =
            emit_and(im, signs_differ, emit_with_number(im, LS_OP_LESS, d.remainder, 0));
        result = emit_where(im, moves, emit_binary(im, LS_OP_ADD, result, divisor), result);
    }
    return fold_if_constant(im, emit_as_type(im, result, type));
}

int64_t emit_integer_modulus(importer *im, int64_t dividend, int64_t divisor) {
    return divided(im, dividend, divisor, MODULUS);
}

static int64_t divide_integers(importer *im, division_result wanted) {
    if (!input_has_type(im, 0, LS_NUMBERS) ||
        !input_has_type(im, 1, LS_ONLY(input_shape(im, 0).type)))
        return -1;
    prefer_range(im, input_node(im, 1), 1, INT8_MAX);
    return divided(im, input_node(im, 0), input_node(im, 1), wanted);
}

static int64_t quotient(importer *im) {
    return ls_is_float(input_shape(im, 0).type) ? import_same_op(im)
                                                : divide_integers(im, QUOTIENT);
}

static int64_t modulus(importer *im) {
    if (ls_is_float(input_shape(im, 0).type))
        return import_unsupported(im, "Mod on floats");
    return divide_integers(im, integer_attribute(im, "fmod", 0) ? REMAINDER : MODULUS);
}

const op_import division_imports[] = {
    {"Div", quotient, 2, 2, .op = LS_OP_DIV},
    {"Mod", modulus, 2, 2, "fmod"},
    {0},
};
