/* Every elementwise op on vectors. */
#pragma once

#include "lib/fast/kernels/functions.h"
#include "lib/fast/kernels/vector.h"

typedef struct operands {
    floats l, r;
    const ls_attrs *attrs;
} operands;

LS_INLINE floats attribute(operands in, ls_key key) {
    return splat(in.attrs->of[key].word);
}

LS_INLINE floats flip_sign(floats value) {
    return (floats)((words)value ^ (words)splat_word(LS_WORD_SIGN));
}

LS_INLINE floats zero_unless(words mask, floats value) {
    return choose(mask, value, splat(0.0F));
}

LS_INLINE words is_one(floats value) {
    return (words)value == (words)splat_word(LS_WORD_ONE);
}

LS_INLINE floats nan_if_either(operands in, floats value) {
    return choose(is_number(in.l), choose(is_number(in.r), value, splat_word(LS_WORD_NAN)),
                  splat_word(LS_WORD_NAN));
}

LS_INLINE floats keep_left_lanes(operands in) {
    return in.l;
}

LS_INLINE floats neg_lanes(operands in) {
    return flip_sign(in.l);
}

LS_INLINE floats relu_lanes(operands in) {
    return choose(in.l < 0.0F, splat(0.0F), in.l);
}

LS_INLINE floats exp_lanes(operands in) {
    return exponential(in.l);
}

LS_INLINE floats log_lanes(operands in) {
    return logarithm(in.l);
}

LS_INLINE floats abs_lanes(operands in) {
    return magnitude(in.l);
}

LS_INLINE floats sqrt_lanes(operands in) {
    return settle(square_root(in.l));
}

LS_INLINE floats tanh_lanes(operands in) {
    return hyperbolic_tangent(in.l);
}

LS_INLINE floats sigmoid_lanes(operands in) {
    return sigmoid(in.l);
}

LS_INLINE floats add_lanes(operands in) {
    return settle(in.l + in.r);
}

LS_INLINE floats sub_lanes(operands in) {
    return settle(in.l - in.r);
}

LS_INLINE floats mul_lanes(operands in) {
    return settle(in.l * in.r);
}

LS_INLINE floats div_lanes(operands in) {
    return settle(in.l / in.r);
}

/* The two choices differ only between +0 and -0, where AND gives +0 and OR gives -0. */
LS_INLINE floats max_lanes(operands in) {
    words left_first = (words)choose(in.l > in.r, in.l, in.r);
    words right_first = (words)choose(in.r > in.l, in.r, in.l);
    return nan_if_either(in, (floats)(left_first & right_first));
}

LS_INLINE floats min_lanes(operands in) {
    words left_first = (words)choose(in.l < in.r, in.l, in.r);
    words right_first = (words)choose(in.r < in.l, in.r, in.l);
    return nan_if_either(in, (floats)(left_first | right_first));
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

/* In a formula a NaN stays a NaN from step to step, so only the last step settles it. */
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
    return flip_sign(settle(exponential(in.r) * row_sum));
}

LS_INLINE floats descend_lanes(operands in) {
    return settle(in.l - attribute(in, LS_KEY_LR) * in.r);
}

typedef floats lanes_function(operands in);

LS_INLINE void run_form(lanes_function *lanes, const ls_row *row, bool left_repeats,
                        bool right_repeats) {
    // Local copies, which the stores cannot be thought to change.
    float *out = row->out;
    const float *left = row->left;
    const float *right = row->right;
    int64_t length = row->length;
    ls_attrs attrs = *row->attrs;
    operands in = {.attrs = &attrs};
    if (left_repeats)
        in.l = splat(*left);
    if (right_repeats)
        in.r = splat(*right);

    int64_t done = 0;
#if VECTOR_BYTES == 16 && !defined(__clang__) // clang does so by itself, where it pays
#pragma GCC unroll 2
#endif
    for (; done + LANES <= length; done += LANES) {
        if (!left_repeats)
            in.l = load(left + done);
        if (!right_repeats)
            in.r = load(right + done);
        store(out + done, lanes(in));
    }
    int tail = (int)(length - done);
    if (tail > 0) {
        if (!left_repeats)
            in.l = load_some(left + done, tail);
        if (!right_repeats)
            in.r = load_some(right + done, tail);
        store_some(out + done, lanes(in), tail);
    }
}

LS_INLINE void run_unary(lanes_function *lanes, const ls_row *row) {
    if (row->left_repeats)
        run_form(lanes, row, true, true);
    else
        run_form(lanes, row, false, true);
}

LS_INLINE void run_binary(lanes_function *lanes, const ls_row *row) {
    if (row->right_repeats)
        run_unary(lanes, row);
    else if (row->left_repeats)
        run_form(lanes, row, true, false);
    else
        run_form(lanes, row, false, false);
}

#define EACH_KERNEL(KERNEL)                                                                        \
    KERNEL(LS_OP_NEG, neg, run_unary)                                                              \
    KERNEL(LS_OP_RELU, relu, run_unary)                                                            \
    KERNEL(LS_OP_EXP, exp, run_unary)                                                              \
    KERNEL(LS_OP_LOG, log, run_unary)                                                              \
    KERNEL(LS_OP_ABS, abs, run_unary)                                                              \
    KERNEL(LS_OP_SQRT, sqrt, run_unary)                                                            \
    KERNEL(LS_OP_TANH, tanh, run_unary)                                                            \
    KERNEL(LS_OP_SIGMOID, sigmoid, run_unary)                                                      \
    KERNEL(LS_OP_KEEP_LEFT, keep_left, run_unary)                                                  \
    KERNEL(LS_OP_ADD, add, run_binary)                                                             \
    KERNEL(LS_OP_SUB, sub, run_binary)                                                             \
    KERNEL(LS_OP_MUL, mul, run_binary)                                                             \
    KERNEL(LS_OP_DIV, div, run_binary)                                                             \
    KERNEL(LS_OP_MAX, max, run_binary)                                                             \
    KERNEL(LS_OP_MIN, min, run_binary)                                                             \
    KERNEL(LS_OP_RELU_BACKWARD, relu_backward, run_binary)                                         \
    KERNEL(LS_OP_MATCHES, matches, run_binary)                                                     \
    KERNEL(LS_OP_PICK_NEGATED, pick_negated, run_binary)                                           \
    KERNEL(LS_OP_MSE_GRAD, mse_grad, run_binary)                                                   \
    KERNEL(LS_OP_ONE_HOT_GRAD, one_hot_grad, run_binary)                                           \
    KERNEL(LS_OP_SOFTMAX_GRAD, softmax_grad, run_binary)                                           \
    KERNEL(LS_OP_DESCEND, descend, run_binary)

#define DEFINE(op, name, run)                                                                      \
    static void name##_kernel(const ls_row *row) {                                                 \
        run(name##_lanes, row);                                                                    \
    }
EACH_KERNEL(DEFINE)
