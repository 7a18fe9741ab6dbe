/* Every elementwise op on vectors. */
#pragma once

#include "lib/fast/kernels/conversions.h"
#include "lib/fast/kernels/functions.h"
#include "lib/fast/kernels/power.h"
#include "lib/fast/kernels/sine.h"
#include "lib/fast/kernels/vector.h"

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it lives in registers.
typedef struct operands {
    floats l, r;
    const ls_attrs *attrs;
    struct {
        floats floor;
        words kept, flipped;
    } then;
    floats third;   /* Only a `where` has one. */
    target_type to; /* The type of the result, for a kernel that has more than one. */
    bool is_narrow; /* The result is about to be rounded to a narrow float. */
} operands;

/* neg, abs and relu are all one formula, so a kernel can end with any of them. */
LS_INLINE void choose_then(operands *in, ls_op op) {
    in->then.floor = op == LS_OP_RELU ? splat(0.0F) : splat_word(LS_WORD_SIGN | LS_WORD_INFINITY);
    in->then.kept = (words)splat_word(op == LS_OP_ABS ? ~LS_WORD_SIGN : ~0U);
    in->then.flipped = (words)splat_word(op == LS_OP_NEG ? LS_WORD_SIGN : 0);
}

LS_INLINE floats apply_then(operands in, floats value) {
    return (floats)(((words)greater(in.then.floor, value) & in.then.kept) ^ in.then.flipped);
}

LS_INLINE floats attribute(operands in, ls_key key) {
    return splat(in.attrs->of[key].word);
}

LS_INLINE floats flip_sign(floats value) {
    return (floats)((words)value ^ (words)splat_word(LS_WORD_SIGN));
}

LS_INLINE floats zero_unless(words mask, floats value) {
    return (floats)(mask & (words)value);
}

LS_INLINE words is_one(floats value) {
    return (words)value == (words)splat_word(LS_WORD_ONE);
}

LS_INLINE floats nan_if_either(operands in, floats value) {
    return choose(is_number(in.l) & is_number(in.r), value, splat_word(LS_WORD_NAN));
}

/* ---- NAME_lanes for each op ---- */

LS_INLINE floats detach_lanes(operands in) {
    return in.l;
}

LS_INLINE floats keep_left_lanes(operands in) {
    return in.l;
}

LS_INLINE floats neg_lanes(operands in) {
    return flip_sign(in.l);
}

LS_INLINE floats relu_lanes(operands in) {
    return greater(splat(0.0F), in.l);
}

LS_INLINE floats exp_lanes(operands in) {
    return exponential(in.l, in.is_narrow);
}

LS_INLINE floats log_lanes(operands in) {
    return logarithm(in.l, in.is_narrow);
}

LS_INLINE floats abs_lanes(operands in) {
    return magnitude(in.l);
}

LS_INLINE floats sqrt_lanes(operands in) {
    return settle(square_root(in.l));
}

LS_INLINE floats tanh_lanes(operands in) {
    return hyperbolic_tangent(in.l, in.is_narrow);
}

LS_INLINE floats sigmoid_lanes(operands in) {
    return sigmoid(in.l, in.is_narrow);
}

LS_INLINE floats erf_lanes(operands in) {
    return error_function(in.l, in.is_narrow);
}

LS_INLINE floats sin_lanes(operands in) {
    return sine_or_cosine(in.l, false, in.is_narrow);
}

LS_INLINE floats cos_lanes(operands in) {
    return sine_or_cosine(in.l, true, in.is_narrow);
}

LS_INLINE floats pow_lanes(operands in) {
    return power_of(in.l, in.r, in.is_narrow ? &in.to : NULL);
}

LS_INLINE floats raw_add_lanes(operands in) {
    return in.l + in.r;
}

LS_INLINE floats add_lanes(operands in) {
    return settle(raw_add_lanes(in));
}

LS_INLINE floats raw_sub_lanes(operands in) {
    return in.l - in.r;
}

LS_INLINE floats sub_lanes(operands in) {
    return settle(raw_sub_lanes(in));
}

LS_INLINE floats raw_mul_lanes(operands in) {
    return in.l * in.r;
}

LS_INLINE floats mul_lanes(operands in) {
    return settle(raw_mul_lanes(in));
}

LS_INLINE floats raw_div_lanes(operands in) {
    return in.l / in.r;
}

LS_INLINE floats div_lanes(operands in) {
    return settle(raw_div_lanes(in));
}

/* The two choices differ only between +0 and -0, where AND gives +0 and OR gives -0. */
LS_INLINE floats max_lanes(operands in) {
    words left_first = (words)greater(in.l, in.r);
    words right_first = (words)greater(in.r, in.l);
    return nan_if_either(in, (floats)(left_first & right_first));
}

LS_INLINE floats min_lanes(operands in) {
    words left_first = (words)lesser(in.l, in.r);
    words right_first = (words)lesser(in.r, in.l);
    return nan_if_either(in, (floats)(left_first | right_first));
}

/* Adding 2^23 leaves no bit for a fraction. A larger number has none. */
LS_INLINE floats round_lanes(operands in) {
    floats big = splat(0x1p23F);
    words sign = (words)in.l & INT32_MIN;
    floats nearest = (floats)((words)((magnitude(in.l) + big) - big) | sign);
    return settle(choose(magnitude(in.l) < big, nearest, in.l));
}

LS_INLINE floats floor_lanes(operands in) {
    floats nearest = round_lanes(in);
    return choose(nearest > in.l, nearest - 1.0F, nearest);
}

LS_INLINE floats equal_lanes(operands in) {
    return truth(in.l == in.r);
}

LS_INLINE floats less_lanes(operands in) {
    return truth(in.l < in.r);
}

LS_INLINE floats less_equal_lanes(operands in) {
    return truth(in.l <= in.r);
}

LS_INLINE floats where_lanes(operands in) {
    return choose((words)in.l != 0, in.r, in.third);
}

LS_INLINE floats cast_lanes(operands in) {
    return from_float(&in.to, in.l);
}

LS_INLINE floats relu_backward_lanes(operands in) {
    return choose(in.l <= 0.0F, splat(0.0F), in.r);
}

LS_INLINE floats matches_lanes(operands in) {
    return zero_unless((words)in.l == (words)in.r, splat(1.0F));
}

LS_INLINE floats pick_negated_lanes(operands in) {
    return zero_unless(is_one(in.r), flip_sign(in.l));
}

/* A NaN stays a NaN through a formula, so only the last step makes it the canonical NaN. */
LS_INLINE floats mse_grad_lanes(operands in) {
    return settle(attribute(in, LS_KEY_SCALE) * in.r * in.l);
}

LS_INLINE floats one_hot_grad_lanes(operands in) {
    return zero_unless(is_one(in.r), flip_sign(settle(in.l / attribute(in, LS_KEY_COUNT))));
}

LS_INLINE floats softmax_grad_lanes(operands in) {
    floats target = flip_sign(in.l / attribute(in, LS_KEY_COUNT));
    // Adding -0 changes no number; adding +0 turns -0 into +0.
    floats row_sum = target + splat(in.attrs->of[LS_KEY_SINGLE].integer ? -0.0F : 0.0F);
    return flip_sign(settle(exponential(in.r, false) * row_sum));
}

LS_INLINE floats descend_lanes(operands in) {
    return settle(in.l - attribute(in, LS_KEY_LR) * in.r);
}
