/* Kernels for f16, bf16 and fp8 that compute in float, with one bug, chosen by -DBUG=N:
 *    1  the dot product keeps its lanes in 16 bits
 *    2  the GEMM rounds its sums to 16 bits after each block of 128 terms
 *    3  the cast to bf16 truncates
 *    4  the cast to bf16 takes a tie away from zero
 *    5  the cast from i32 to bf16 rounds twice, through float
 *    6  the cast to f16 loses the subnormals
 *    7  the cast to bf16 turns a NaN that has only low bits into an infinity
 *    8  the cast to f16 overflows from 65504 on, and not from 65520
 *    9  the softmax stores its exponentials in 16 bits, and so rounds twice
 *   10  the softmax leaves its last partial vector out of the maximum
 *   11  the tail of the f16 add reads a subnormal as zero
 *   12  the cast to f8e5m2 rounds twice, through f16
 *   13  the f16 exp holds its operand to -16, though the results go on to -17.3
 * With no BUG they are right. */
#include "half.h"

#include <lockstep/plugin.h>

#ifndef BUG
#define BUG 0
#endif

enum {
    LANES = 8,
    BLOCK_TERMS = 128,
    BLOCK_COLUMNS = 64,
};

static float load(const DLTensor *tensor, int64_t i) {
    uint16_t half = ((const uint16_t *)tensor->data)[i];
    return ls_plugin_is(tensor, LS_F16) ? from_f16(half) : from_bf16(half);
}

static void store(const DLTensor *tensor, int64_t i, float value) {
    ((uint16_t *)tensor->data)[i] = ls_plugin_is(tensor, LS_F16) ? to_f16(value) : to_bf16(value);
}

static float rounded_like(const DLTensor *tensor, float value) {
    return ls_plugin_is(tensor, LS_F16) ? from_f16(to_f16(value)) : from_bf16(to_bf16(value));
}

static float dot(const DLTensor *a, int64_t first, const DLTensor *b) {
    float lanes[LANES] = {0};
    for (int64_t k = 0; k < b->shape[0]; k++) {
        lanes[k % LANES] += load(a, first + k) * load(b, k);
        if (BUG == 1)
            lanes[k % LANES] = rounded_like(a, lanes[k % LANES]);
    }
    for (int half = LANES / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++)
            lanes[lane] += lanes[lane + half];
    return lanes[0];
}

static void gemm_block(const ls_plugin_call *call, int64_t row, int64_t first, int64_t columns) {
    const DLTensor *a = &call->inputs[0];
    const DLTensor *b = &call->inputs[1];
    int64_t terms = b->shape[0];
    float sums[BLOCK_COLUMNS] = {0};
    for (int64_t k = 0; k < terms; k++) {
        float factor = load(a, row * terms + k);
        for (int64_t j = 0; j < columns; j++) {
            if (BUG == 2 && k % BLOCK_TERMS == 0)
                sums[j] = rounded_like(a, sums[j]);
            sums[j] += factor * load(b, k * b->shape[1] + first + j);
        }
    }
    for (int64_t j = 0; j < columns; j++)
        store(call->outputs, row * b->shape[1] + first + j, sums[j]);
}

/* A vector on the right makes a dot product of each row, and a matrix makes a GEMM. */
static ls_plugin_status matmul(ls_plugin_call *call) {
    const DLTensor *a = &call->inputs[0];
    const DLTensor *b = &call->inputs[1];
    for (int64_t row = 0; row < ls_plugin_count(a) / b->shape[0]; row++) {
        if (b->ndim == 1)
            store(call->outputs, row, dot(a, row * b->shape[0], b));
        for (int64_t j = 0; b->ndim == 2 && j < b->shape[1]; j += BLOCK_COLUMNS)
            gemm_block(call, row, j,
                       b->shape[1] - j < BLOCK_COLUMNS ? b->shape[1] - j : BLOCK_COLUMNS);
    }
    return LS_PLUGIN_DONE;
}

static void softmax_row(const DLTensor *x, const DLTensor *y, int64_t first, int64_t count) {
    int64_t searched = BUG == 10 && count > LANES ? count - count % LANES : count;
    float peak = -INFINITY;
    for (int64_t i = 0; i < searched; i++)
        peak = fmaxf(peak, load(x, first + i));
    float total = 0;
    for (int64_t i = 0; i < count; i++)
        total += expf(load(x, first + i) - peak);
    for (int64_t i = 0; i < count; i++) {
        float power = expf(load(x, first + i) - peak);
        store(y, first + i, (BUG == 9 ? rounded_like(x, power) : power) / total);
    }
}

static ls_plugin_status softmax(ls_plugin_call *call) {
    const DLTensor *x = call->inputs;
    int64_t count = x->shape[x->ndim - 1];
    for (int64_t first = 0; first < ls_plugin_count(x); first += count)
        softmax_row(x, call->outputs, first, count);
    return LS_PLUGIN_DONE;
}

static ls_plugin_status add(ls_plugin_call *call) {
    int64_t count = ls_plugin_count(call->outputs);
    for (int64_t i = 0; i < count; i++) {
        float right = load(&call->inputs[1], i);
        if (BUG == 11 && ls_plugin_is(call->outputs, LS_F16) && count > LANES &&
            i >= count - count % LANES && fabsf(right) < 0x1p-14F)
            right = copysignf(0, right);
        store(call->outputs, i, load(&call->inputs[0], i) + right);
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status exponential(ls_plugin_call *call) {
    for (int64_t i = 0; i < ls_plugin_count(call->outputs); i++) {
        float x = load(call->inputs, i);
        bool is_held = BUG == 13 && ls_plugin_is(call->outputs, LS_F16) && x < -16 && x > -18;
        store(call->outputs, i, expf(is_held ? -16 : x));
    }
    return LS_PLUGIN_DONE;
}

static uint16_t cast_to_bf16(float x) {
    if (isnan(x))
        return BUG == 7 ? (uint16_t)(bits_of(x) >> 16) : to_bf16(x);
    if (BUG == 3 || BUG == 4)
        return (uint16_t)((bits_of(x) + (BUG == 4 ? 0x8000 : 0)) >> 16);
    return to_bf16(x);
}

static uint16_t cast_to_f16(float x) {
    if (BUG == 6 && fabsf(x) < 0x1p-14F)
        return to_f16(copysignf(0, x));
    return to_f16(BUG == 8 && fabsf(x) > 65504 ? copysignf(INFINITY, x) : x);
}

static uint8_t cast_to_e5m2(float x) {
    if (BUG == 12)
        x = from_f16(to_f16(x));
    if (isfinite(x) && x != 0) {
        float gap = ldexpf(1, ilogbf(fmaxf(fabsf(x), 0x1p-14F)) - 2);
        x = rintf(x / gap) * gap;
    }
    return (uint8_t)(to_f16(x) >> 8);
}

static ls_plugin_status cast_floats(ls_plugin_call *call) {
    const float *x = call->inputs[0].data;
    const DLTensor *y = call->outputs;
    for (int64_t i = 0; i < ls_plugin_count(y); i++) {
        if (ls_plugin_is(y, LS_F8E5M2))
            ((uint8_t *)y->data)[i] = cast_to_e5m2(x[i]);
        else
            ((uint16_t *)y->data)[i] = (ls_plugin_is(y, LS_F16) ? cast_to_f16 : cast_to_bf16)(x[i]);
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status cast_integers(ls_plugin_call *call) {
    const int32_t *x = call->inputs[0].data;
    for (int64_t i = 0; i < ls_plugin_count(call->outputs); i++) {
        double gap = x[i] == 0 || BUG == 5 ? 1 : ldexp(1, ilogb(x[i]) - 7);
        store(call->outputs, i, (float)(rint(x[i] / gap) * gap));
    }
    return LS_PLUGIN_DONE;
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    enum {
        HALVES = LS_TYPE(F16) | LS_TYPE(BF16)
    };
    static const ls_plugin_op_v2 ops[] = {
        {LS_OP_MATMUL, matmul, .ranks = 1 << 1 | 1 << 2, .types = HALVES},
        {LS_OP_SOFTMAX, softmax, .axes = 1, .types = HALVES},
        {LS_OP_ADD, add, .types = HALVES},
        {LS_OP_EXP, exponential, .types = HALVES},
        {LS_OP_CAST, cast_floats, .result_types = HALVES | LS_TYPE(F8E5M2)},
        {LS_OP_CAST, cast_integers, .types = LS_TYPE(I32), .result_types = LS_TYPE(BF16)},
    };
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "narrow", .ops = ops,
                                        .op_count = sizeof ops / sizeof *ops};
    return &plugin;
}
