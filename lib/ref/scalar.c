#include "lib/ref/scalar.h"

#include "lib/tensor/word.h"

#include <assert.h>
#include <math.h>

static_assert(LDBL_MANT_DIG >= 64, "the functions need a long double that is wider than double");

/* Arithmetic yields one NaN word, whatever the operands' payloads. */
static float settled(float result) {
    return isnan(result) ? ls_cell_of(LS_WORD_NAN) : result;
}

static float add(float l, float r) {
    return settled(l + r);
}

static float subtract(float l, float r) {
    return settled(l - r);
}

static float multiply(float l, float r) {
    return settled(l * r);
}

static float divide(float l, float r) {
    return settled(l / r);
}

/* The C library's double is good to an ulp or two, which decides the float unless it lies all but
 * midway between two. Its long double, ten times slower, decides the rest.
 * tests/exhaustive/functions.c checks every word against MPFR. */
static float rounded(double (*quick)(double), long double (*careful)(long double), float l) {
    double value = quick(l);
    bool is_in_doubt =
        islessgreater((float)(value * (1 - 0x1p-48)), (float)(value * (1 + 0x1p-48)));
    return settled(is_in_doubt ? (float)careful(l) : (float)value);
}

static float exponential(float l) {
    return rounded(exp, expl, l);
}

static double logistic(double x) {
    return 1 / (1 + exp(-x));
}

/* Near zero the result is 1/2 and a little, and no long double holds both well enough. So the
 * little is rounded alone, to the spacing of the floats on its side of 1/2. */
static long double careful_logistic(long double x) {
    if (fabsl(x) > 1)
        return 1 / (1 + expl(-x));
    long double spacing = x < 0 ? 0x1p-25L : 0x1p-24L;
    return 0.5L + rintl(tanhl(x / 2) / 2 / spacing) * spacing;
}

static float negate(float l) {
    return ls_cell_of(ls_word_of(l) ^ LS_WORD_SIGN);
}

/* `l < r`, with -0 below +0. */
static bool is_below(float l, float r) {
    return l < r || (l == r && signbit(l) && !signbit(r));
}

static float maximum(float l, float r) {
    if (isnan(l) || isnan(r))
        return ls_cell_of(LS_WORD_NAN);
    return is_below(l, r) ? r : l;
}

static float minimum(float l, float r) {
    if (isnan(l) || isnan(r))
        return ls_cell_of(LS_WORD_NAN);
    return is_below(l, r) ? l : r;
}

static bool is_one(float r) {
    return ls_word_of(r) == LS_WORD_ONE;
}

static float target_gradient(const ls_attrs *attrs, float l) {
    return negate(divide(l, attrs->of[LS_KEY_COUNT].word));
}

static float softmax_gradient(const ls_attrs *attrs, float l, float r) {
    float t = target_gradient(attrs, l);
    float s = attrs->of[LS_KEY_SINGLE].integer ? t : add(t, 0.0F);
    return negate(multiply(exponential(r), s));
}

float ls_ref_scalar(ls_op op, const ls_attrs *attrs, float left, float right) {
    switch (op) {
    case LS_OP_DETACH:
    case LS_OP_KEEP_LEFT:
        return left;
    case LS_OP_NEG:
        return negate(left);
    case LS_OP_RELU:
        return left < 0 ? 0.0F : left;
    case LS_OP_EXP:
        return exponential(left);
    case LS_OP_LOG:
        return rounded(log, logl, left);
    case LS_OP_ABS:
        return ls_cell_of(ls_word_of(left) & ~LS_WORD_SIGN);
    case LS_OP_SQRT:
        return settled(sqrtf(left));
    case LS_OP_TANH:
        return rounded(tanh, tanhl, left);
    case LS_OP_SIGMOID:
        return rounded(logistic, careful_logistic, left);
    case LS_OP_ADD:
        return add(left, right);
    case LS_OP_SUB:
        return subtract(left, right);
    case LS_OP_MUL:
        return multiply(left, right);
    case LS_OP_DIV:
        return divide(left, right);
    case LS_OP_MAX:
        return maximum(left, right);
    case LS_OP_MIN:
        return minimum(left, right);
    case LS_OP_RELU_BACKWARD:
        return left <= 0 ? 0.0F : right;
    case LS_OP_MATCHES:
        return ls_word_of(left) == ls_word_of(right) ? 1.0F : 0.0F;
    case LS_OP_PICK_NEGATED:
        return is_one(right) ? negate(left) : 0.0F;
    case LS_OP_MSE_GRAD:
        return multiply(multiply(attrs->of[LS_KEY_SCALE].word, right), left);
    case LS_OP_ONE_HOT_GRAD:
        return is_one(right) ? target_gradient(attrs, left) : 0.0F;
    case LS_OP_SOFTMAX_GRAD:
        return softmax_gradient(attrs, left, right);
    case LS_OP_DESCEND:
        return subtract(left, multiply(attrs->of[LS_KEY_LR].word, right));
    default:
        assert(!ls_op_is_elementwise(op));
        return 0;
    }
}
