/* The loops that take an elementwise op along a row. */
#pragma once

#include "lib/fast/kernels/elementwise.h"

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
#ifndef __clang__ // clang does so by itself, where it pays
#pragma GCC unroll 4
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

#ifdef HAS_FMA
#include "lib/fast/kernels/quick.h"

enum {
    BATCH = 64, /* vectors, a bit for each */
};

/* The vectors in doubt are done again after each batch, so that no branch is mispredicted in it. */
LS_INLINE void run_attempts(attempt (*quick)(floats), lanes_function *lanes, const ls_row *row) {
    ls_row rest = *row;
    while (!rest.left_repeats && rest.length >= LANES) {
        floats kept[BATCH]; // `out` may be `left`
        int64_t count = rest.length / LANES < BATCH ? rest.length / LANES : BATCH;
        uint64_t doubts = 0;
        for (int64_t i = 0; i < count; i++) {
            attempt made = quick(kept[i] = load(rest.left + i * LANES));
            store(rest.out + i * LANES, made.result);
            doubts = doubts * 2 + !all_lanes(made.is_sure);
        }
        for (; doubts; doubts &= doubts - 1) {
            int64_t i = count - 1 - __builtin_ctzll(doubts);
            store(rest.out + i * LANES, lanes((operands){kept[i]}));
        }
        rest.out += count * LANES;
        rest.left += count * LANES;
        rest.length -= count * LANES;
    }
    run_unary(lanes, &rest);
}

#define RUN_EXP(lanes, row) run_attempts(attempt_exp, lanes, row)
#define RUN_LOG(lanes, row) run_attempts(attempt_log, lanes, row)
#else
#define RUN_EXP run_unary
#define RUN_LOG run_unary
#endif

#define EACH_KERNEL(KERNEL)                                                                        \
    KERNEL(LS_OP_NEG, neg, run_unary)                                                              \
    KERNEL(LS_OP_RELU, relu, run_unary)                                                            \
    KERNEL(LS_OP_EXP, exp, RUN_EXP)                                                                \
    KERNEL(LS_OP_LOG, log, RUN_LOG)                                                                \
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

#define EACH_RAW_KERNEL(KERNEL)                                                                    \
    KERNEL(LS_OP_ADD, raw_add, run_binary)                                                         \
    KERNEL(LS_OP_SUB, raw_sub, run_binary)                                                         \
    KERNEL(LS_OP_MUL, raw_mul, run_binary)                                                         \
    KERNEL(LS_OP_DIV, raw_div, run_binary)

#define DEFINE(op, name, run)                                                                      \
    static void name##_kernel(const ls_row *row) {                                                 \
        run(name##_lanes, row);                                                                    \
    }
EACH_KERNEL(DEFINE)
EACH_RAW_KERNEL(DEFINE)
