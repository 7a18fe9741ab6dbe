#include "tests/support/exact.h"

#include "lib/tensor/word.h"

#include <mpfr.h>

enum {
    SUM_BITS = 400,
    SIGMOID_BITS = 128, /* its closest call, just below 0, is at 2^-78 */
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
    [LS_OP_EXP] = mpfr_exp,   [LS_OP_LOG] = mpfr_log,    [LS_OP_SQRT] = mpfr_sqrt,
    [LS_OP_TANH] = mpfr_tanh, [LS_OP_SIGMOID] = sigmoid,
};

static binary *const binaries[LS_OP_TOTAL] = {
    [LS_OP_ADD] = mpfr_add,
    [LS_OP_SUB] = mpfr_sub,
    [LS_OP_MUL] = mpfr_mul,
    [LS_OP_DIV] = mpfr_div,
};

bool has_exact_form(ls_op op) {
    return unaries[op] || binaries[op];
}

static float to_word(mpfr_srcptr value) {
    return mpfr_nan_p(value) ? ls_cell_of(LS_WORD_NAN) : mpfr_get_flt(value, MPFR_RNDN);
}

/* Rounds to odd at 60 bits first, after which rounding to a float, subnormal or not, is the same as
 * rounding once. */
float exact_word(ls_op op, float left, float right) {
    MPFR_DECL_INIT(l, FLT_MANT_DIG);
    MPFR_DECL_INIT(r, FLT_MANT_DIG);
    MPFR_DECL_INIT(result, 60);
    mpfr_set_flt(l, left, MPFR_RNDN);
    mpfr_set_flt(r, right, MPFR_RNDN);
    int error =
        unaries[op] ? unaries[op](result, l, MPFR_RNDZ) : binaries[op](result, l, r, MPFR_RNDZ);
    if (error != 0 && mpfr_regular_p(result) && mpfr_min_prec(result) < 60)
        (error < 0 ? mpfr_nextabove : mpfr_nextbelow)(result);
    return to_word(result);
}

double exact_double(ls_op op, float word) {
    MPFR_DECL_INIT(value, DBL_MANT_DIG);
    mpfr_set_flt(value, word, MPFR_RNDN);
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
