#include "lib/ref/scalar.h"

#include "lib/ref/convert.h"
#include "lib/ref/integers.h"
#include "lib/ref/power.h"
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
 * The double always decides a narrower type. The tests check every word against MPFR. */
static float rounded(double (*quick)(double), long double (*careful)(long double), ls_type type,
                     float l) {
    double value = quick(l);
    if (type != LS_F32)
        return ls_ref_round(type, value);
    bool is_in_doubt =
        islessgreater((float)(value * (1 - 0x1p-48)), (float)(value * (1 + 0x1p-48)));
    return settled(is_in_doubt ? (float)careful(l) : (float)value);
}

static double logistic(double x) {
    return 1 / (1 + exp(-x));
}

/* Near zero the result is 1/2 plus a tiny offset, and a long double cannot hold their sum precisely
 * enough. So the offset is rounded alone, to the spacing of the floats on its side of 1/2. */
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

/* ---- NAME_cell for each op ---- */

static float detach_cell(const ls_ref_operands *in) {
    return in->cells[0];
}

static float neg_cell(const ls_ref_operands *in) {
    return negate(in->cells[0]);
}

static float relu_cell(const ls_ref_operands *in) {
    return in->cells[0] < 0 ? 0.0F : in->cells[0];
}

static float abs_cell(const ls_ref_operands *in) {
    return ls_cell_of(ls_word_of(in->cells[0]) & ~LS_WORD_SIGN);
}

static float exp_cell(const ls_ref_operands *in) {
    return rounded(exp, expl, in->type, in->cells[0]);
}

static float log_cell(const ls_ref_operands *in) {
    return rounded(log, logl, in->type, in->cells[0]);
}

static float sqrt_cell(const ls_ref_operands *in) {
    return settled(sqrtf(in->cells[0]));
}

static float tanh_cell(const ls_ref_operands *in) {
    return rounded(tanh, tanhl, in->type, in->cells[0]);
}

static float sigmoid_cell(const ls_ref_operands *in) {
    return rounded(logistic, careful_logistic, in->type, in->cells[0]);
}

static float erf_cell(const ls_ref_operands *in) {
    return rounded(erf, erfl, in->type, in->cells[0]);
}

static float sin_cell(const ls_ref_operands *in) {
    return rounded(sin, sinl, in->type, in->cells[0]);
}

static float cos_cell(const ls_ref_operands *in) {
    return rounded(cos, cosl, in->type, in->cells[0]);
}

static float pow_cell(const ls_ref_operands *in) {
    return ls_ref_power(in->type, in->cells[0], in->cells[1]);
}

static float add_cell(const ls_ref_operands *in) {
    return add(in->cells[0], in->cells[1]);
}

static float sub_cell(const ls_ref_operands *in) {
    return subtract(in->cells[0], in->cells[1]);
}

static float mul_cell(const ls_ref_operands *in) {
    return multiply(in->cells[0], in->cells[1]);
}

static float div_cell(const ls_ref_operands *in) {
    return divide(in->cells[0], in->cells[1]);
}

static float max_cell(const ls_ref_operands *in) {
    return maximum(in->cells[0], in->cells[1]);
}

static float min_cell(const ls_ref_operands *in) {
    return minimum(in->cells[0], in->cells[1]);
}

static float floor_cell(const ls_ref_operands *in) {
    return settled(floorf(in->cells[0]));
}

static float round_cell(const ls_ref_operands *in) {
    return settled(rintf(in->cells[0]));
}

static float equal_cell(const ls_ref_operands *in) {
    return ls_integer_cell(in->cells[0] == in->cells[1]);
}

static float less_cell(const ls_ref_operands *in) {
    return ls_integer_cell(in->cells[0] < in->cells[1]);
}

static float less_equal_cell(const ls_ref_operands *in) {
    return ls_integer_cell(in->cells[0] <= in->cells[1]);
}

static float where_cell(const ls_ref_operands *in) {
    return ls_integer_of(in->cells[0]) ? in->cells[1] : in->cells[2];
}

static float cast_cell(const ls_ref_operands *in) {
    return ls_ref_cast(in->type, ls_attrs_type(in->attrs), in->cells[0]);
}

static float relu_backward_cell(const ls_ref_operands *in) {
    return in->cells[0] <= 0 ? 0.0F : in->cells[1];
}

static float matches_cell(const ls_ref_operands *in) {
    return ls_word_of(in->cells[0]) == ls_word_of(in->cells[1]) ? 1.0F : 0.0F;
}

static float pick_negated_cell(const ls_ref_operands *in) {
    return is_one(in->cells[1]) ? negate(in->cells[0]) : 0.0F;
}

static float keep_left_cell(const ls_ref_operands *in) {
    return in->cells[0];
}

static float mse_grad_cell(const ls_ref_operands *in) {
    return multiply(multiply(in->attrs->of[LS_KEY_SCALE].word, in->cells[1]), in->cells[0]);
}

static float descend_cell(const ls_ref_operands *in) {
    return subtract(in->cells[0], multiply(in->attrs->of[LS_KEY_LR].word, in->cells[1]));
}

static float target_gradient(const ls_ref_operands *in) {
    return negate(divide(in->cells[0], in->attrs->of[LS_KEY_COUNT].word));
}

static float one_hot_grad_cell(const ls_ref_operands *in) {
    return is_one(in->cells[1]) ? target_gradient(in) : 0.0F;
}

static float softmax_grad_cell(const ls_ref_operands *in) {
    float t = target_gradient(in);
    float s = in->attrs->of[LS_KEY_SINGLE].integer ? t : add(t, 0.0F);
    return negate(multiply(rounded(exp, expl, LS_F32, in->cells[1]), s));
}

#define ENTRY(ID, name, ...) [LS_OP_##ID] = name##_cell,
static float (*const functions[LS_OP_TOTAL])(const ls_ref_operands *) = {
    LS_EACH_ELEMENTWISE(ENTRY)};

float ls_ref_elementwise(ls_op op, const ls_ref_operands *in) {
    assert(ls_op_is_elementwise(op));
    if (in->type == LS_F32 || ls_op_passes_words(op))
        return functions[op](in);
    if (!ls_is_float(in->type))
        return ls_ref_integer_cell(op, *in);
    // An F32 has over twice the bits of any narrower float, so to round a sum, a product, a
    // quotient or a root again does no harm (Figueroa, 1995).
    float cell = functions[op](in);
    return ls_op_rounds(op) ? ls_ref_round(in->type, cell) : cell;
}
