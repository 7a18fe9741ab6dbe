#include "tests/support/exact.h"

#include "lib/tensor/word.h"

#include <math.h>
#include <mpfr.h>

enum {
    SUM_BITS = 400,
    SIGMOID_BITS = 128, /* its closest call, just below 0, is at 2^-78 */
};

/* The float types as their standards give them, so that a slip in ls_types shows. */
static const struct format {
    int exponent_bits, fraction_bits;
    bool is_finite; /* The top exponent holds numbers too, and one NaN. */
} formats[] = {
    [LS_F32] = {8, 23},         [LS_F16] = {5, 10},   [LS_BF16] = {8, 7},
    [LS_F8E4M3] = {4, 3, true}, [LS_F8E5M2] = {5, 2},
};

typedef int unary(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int binary(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

static int sigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
    MPFR_DECL_INIT(wide, SIGMOID_BITS);
    mpfr_neg(wide, x, MPFR_RNDN);
    mpfr_exp(wide, wide, MPFR_RNDN);
    mpfr_add_ui(wide, wide, 1, MPFR_RNDN);
    return mpfr_ui_div(result, 1, wide, mode);
}

static unary *const unaries[LS_OP_TOTAL] = {
    [LS_OP_EXP] = mpfr_exp,          [LS_OP_LOG] = mpfr_log,
    [LS_OP_SQRT] = mpfr_sqrt,        [LS_OP_TANH] = mpfr_tanh,
    [LS_OP_SIGMOID] = sigmoid,       [LS_OP_ERF] = mpfr_erf,
    [LS_OP_SIN] = mpfr_sin,          [LS_OP_COS] = mpfr_cos,
    [LS_OP_FLOOR] = mpfr_rint_floor, [LS_OP_ROUND] = mpfr_rint_roundeven,
};

static binary *const binaries[LS_OP_TOTAL] = {
    [LS_OP_ADD] = mpfr_add, [LS_OP_SUB] = mpfr_sub, [LS_OP_MUL] = mpfr_mul,
    [LS_OP_DIV] = mpfr_div, [LS_OP_POW] = mpfr_pow,
};

bool has_exact_form(ls_op op) {
    return unaries[op] || binaries[op];
}

static float to_word(mpfr_srcptr value) {
    return mpfr_nan_p(value) ? ls_cell_of(LS_WORD_NAN) : mpfr_get_flt(value, MPFR_RNDN);
}

static int bias_of(const struct format *of) {
    return (1 << (of->exponent_bits - 1)) - 1;
}

float exact_value(ls_type type, uint32_t bits) {
    const struct format *of = &formats[type];
    int one = 1 << of->fraction_bits;
    int top = (1 << of->exponent_bits) - 1;
    int fraction = (int)bits % one;
    int exponent = (int)bits / one & top;
    float sign = (int)bits / one > top ? -1 : 1;
    if (exponent == top && (of->is_finite ? fraction == one - 1 : fraction != 0))
        return ls_cell_of(LS_WORD_NAN);
    if (exponent == top && !of->is_finite)
        return sign * INFINITY;
    return sign * ldexpf((float)(exponent > 0 ? one + fraction : fraction),
                         (exponent > 0 ? exponent : 1) - bias_of(of) - of->fraction_bits);
}

/* MPFR takes on the type's range of exponents for a moment. Its own are one above IEEE's. */
static float to_cell(ls_type type, mpfr_srcptr value) {
    if (type == LS_F32)
        return to_word(value);
    const struct format *of = &formats[type];
    MPFR_DECL_INIT(narrow, FLT_MANT_DIG);
    mpfr_custom_init_set(narrow, MPFR_NAN_KIND, 0, of->fraction_bits + 1,
                         mpfr_custom_get_significand(narrow));
    int error = mpfr_set(narrow, value, MPFR_RNDN);
    mpfr_exp_t least = mpfr_get_emin();
    mpfr_exp_t most = mpfr_get_emax();
    mpfr_set_emin(2 - bias_of(of) - of->fraction_bits);
    mpfr_set_emax(1 + bias_of(of) + of->is_finite);
    mpfr_subnormalize(narrow, mpfr_check_range(narrow, error, MPFR_RNDN), MPFR_RNDN);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    float cell = to_word(narrow);
    uint32_t largest = (1U << (of->exponent_bits + of->fraction_bits)) - 2;
    return of->is_finite && fabsf(cell) > exact_value(type, largest) ? ls_cell_of(LS_WORD_NAN)
                                                                     : cell;
}

float exact_rounding(ls_type type, double number) {
    MPFR_DECL_INIT(value, DBL_MANT_DIG);
    mpfr_set_d(value, number, MPFR_RNDN);
    return to_cell(type, value);
}

/* Rounds to odd at 60 bits first, after which rounding to a float, subnormal or not, is the same as
 * rounding once. */
float exact_cell(ls_op op, ls_type type, float left, float right) {
    MPFR_DECL_INIT(l, FLT_MANT_DIG);
    MPFR_DECL_INIT(r, FLT_MANT_DIG);
    MPFR_DECL_INIT(result, 60);
    mpfr_set_flt(l, left, MPFR_RNDN);
    mpfr_set_flt(r, right, MPFR_RNDN);
    int error =
        unaries[op] ? unaries[op](result, l, MPFR_RNDZ) : binaries[op](result, l, r, MPFR_RNDZ);
    if (error != 0 && mpfr_regular_p(result) && mpfr_min_prec(result) < 60)
        (error < 0 ? mpfr_nextabove : mpfr_nextbelow)(result);
    return to_cell(type, result);
}

float exact_word(ls_op op, float left, float right) {
    return exact_cell(op, LS_F32, left, right);
}

double exact_double(ls_op op, double operand) {
    MPFR_DECL_INIT(value, DBL_MANT_DIG);
    mpfr_set_d(value, operand, MPFR_RNDN);
    unaries[op](value, value, MPFR_RNDN);
    return mpfr_get_d(value, MPFR_RNDN);
}

float exact_sum(const float *terms, size_t count) {
    MPFR_DECL_INIT(total, SUM_BITS);
    mpfr_set_zero(total, 1);
    for (size_t i = 0; i < count; i++)
        mpfr_add_d(total, total, terms[i], MPFR_RNDN);
    return to_word(total);
}
