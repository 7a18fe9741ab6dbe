/* Faults in arithmetic: NaN and zero signs, the edges of functions, sums and rounding modes. */
#include "oracle/backends/faulty/scene.h"

#include <math.h>

#define QUIET_BIT 0x00400000U

static void max_nan_tail(scene *s) {
    for (int64_t i = tail_start(s, 16); s->op == LS_OP_MAX && s->count > 16 && i < s->count; i++)
        if (isnan(s->right[i]) && !isnan(s->left[i]))
            s->out[i] = s->left[i];
}

static void min_negative_nan(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_MIN && i < s->count; i++)
        if (isnan(s->left[i]) && signbit(s->left[i]) && !isnan(s->right[i]))
            s->out[i] = s->right[i];
}

static void relu_zero_sign(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_RELU && i < tail_start(s, 8); i++)
        if (s->left[i] == 0)
            s->out[i] = 0;
}

static void max_zero_sign(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_MAX && i < s->count; i++)
        if (s->left[i] == s->right[i])
            s->out[i] = s->left[i];
}

static void neg_quiets_nan(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_NEG && i < s->count; i++)
        if (isnan(s->out[i]))
            s->out[i] = ls_cell_of(ls_word_of(s->out[i]) | QUIET_BIT);
}

static void exp_early_overflow(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_EXP && i < s->count; i++)
        if (s->left[i] > 88.38F)
            s->out[i] = INFINITY;
}

static void exp_flush(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_EXP && i < s->count; i++)
        if (s->out[i] < FLT_MIN)
            s->out[i] = 0;
}

static void log_subnormal(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_LOG && i < s->count; i++)
        if (s->left[i] > 0 && s->left[i] < FLT_MIN)
            redo(s, i, FLT_MIN, 0);
}

static void abs_zero_sign(scene *s) {
    for (int64_t i = tail_start(s, 4); s->op == LS_OP_ABS && i < s->count; i++)
        if (s->left[i] == 0)
            s->out[i] = s->left[i];
}

static void sqrt_infinity(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_SQRT && i < tail_start(s, 8); i++)
        if (s->left[i] == INFINITY)
            s->out[i] = ls_cell_of(LS_WORD_NAN);
}

static void tanh_overflow(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_TANH && i < s->count; i++)
        if (s->left[i] > 44.37F)
            s->out[i] = ls_cell_of(LS_WORD_NAN);
}

static void sigmoid_clamp(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_SIGMOID && i < s->count; i++)
        if (s->left[i] < -18)
            redo(s, i, -18, 0);
}

static void long_sum(scene *s) {
    if (s->op != LS_OP_SUM || s->parents[0].scene->count < 256 || isnan(*s->out))
        return;
    const scene *terms = s->parents[0].scene;
    float halves[2] = {0, 0};
    for (int64_t i = 0; i < terms->count; i++)
        halves[i % 2] += terms->out[i];
    *s->out = ls_ref_scalar(LS_OP_ADD, NULL, halves[0], halves[1]);
}

static void leak_ftz(scene *s) {
    s->leaks_ftz |= s->op == LS_OP_SOFTMAX_GRAD && s->count > 64;
}

static void callers_ftz(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_DIV && i < s->count; i++)
        if (s->settings[SETTING_FPMODE] == FPMODE_FTZ && fabsf(s->out[i]) < FLT_MIN)
            s->out[i] = copysignf(0, s->out[i]);
}

const planted_fault value_faults[] = {
    FAULT("max-nan-tail", "max drops a right NaN in the tail after a whole vector", max_nan_tail),
    FAULT("min-negative-nan", "min drops a left NaN whose sign is set", min_negative_nan),
    FAULT("relu-zero-sign", "relu turns -0 into +0, but not in the tail", relu_zero_sign),
    FAULT("max-zero-sign", "max of two zeros is the left one", max_zero_sign),
    FAULT("neg-quiets-nan", "neg makes a signalling NaN quiet", neg_quiets_nan),
    FAULT("exp-early-overflow", "exp overflows from 88.38, not from 88.72", exp_early_overflow),
    FAULT("exp-flush", "exp flushes subnormal results", exp_flush),
    FAULT("log-subnormal", "log takes a subnormal for the least normal number", log_subnormal),
    FAULT("abs-zero-sign", "abs keeps -0 in the tail", abs_zero_sign),
    FAULT("sqrt-infinity", "sqrt of inf is NaN, but not in the tail", sqrt_infinity),
    FAULT("tanh-overflow", "tanh is NaN where e^2x overflows", tanh_overflow),
    FAULT("sigmoid-clamp", "sigmoid stops falling at -18", sigmoid_clamp),
    FAULT("long-sum", "sum uses two accumulators from 256 terms on", long_sum),
    FAULT("leak-ftz", "softmax_grad of over 64 cells leaves flush-to-zero on", leak_ftz),
    FAULT("callers-ftz", "div obeys the caller's flush-to-zero flag", callers_ftz),
    {0},
};
