/* Kernels for 8-bit integers, with one bug, chosen by -DBUG=N:
 *   1  dequantize reads a u8 zero point as signed
 *   2  quantize adds the zero point before it rounds
 *   3  the GEMM adds pairs of products in 16 bits, and saturates
 *   4  quantize stops at -127
 *   5  dequantize takes the first zero point for every channel past the 16th
 *   6  the GEMM adds each block of 64 products in 16 bits, and wraps
 * With no BUG they are right. */
#include <lockstep/plugin.h>
#include <math.h>

#ifndef BUG
#define BUG 0
#endif

static int32_t load(const DLTensor *tensor, int64_t i) {
    return ls_plugin_is(tensor, LS_U8) ? ((const uint8_t *)tensor->data)[i]
                                       : ((const int8_t *)tensor->data)[i];
}

/* The cell of the scale, and of the zero point, that goes with cell i of x. */
static int64_t channel_of(const ls_plugin_call *call, int64_t i) {
    const DLTensor *x = call->inputs;
    const ls_attr *given = ls_plugin_attr(call->node, LS_KEY_AXIS);
    const ls_attr *block = ls_plugin_attr(call->node, LS_KEY_BLOCK);
    if (!given)
        return 0;
    int axis = (int)(given->integer + x->ndim) % x->ndim;
    int64_t inner = 1;
    for (int later = axis + 1; later < x->ndim; later++)
        inner *= x->shape[later];
    int64_t along = i / inner % x->shape[axis];
    if (!block)
        return along;
    int64_t outer = i / inner / x->shape[axis];
    return (outer * call->inputs[1].shape[axis] + along / block->integer) * inner + i % inner;
}

static ls_plugin_status quantize(ls_plugin_call *call) {
    const float *x = call->inputs[0].data;
    const float *scales = call->inputs[1].data;
    bool is_signed = ls_plugin_is(call->outputs, LS_I8);
    float least = !is_signed ? 0.0F : BUG == 4 ? -127.0F : -128.0F;
    for (int64_t i = 0; i < ls_plugin_count(call->outputs); i++) {
        int64_t channel = channel_of(call, i);
        float zero = call->input_count > 2 ? (float)load(&call->inputs[2], channel) : 0;
        float share = x[i] / scales[channel];
        float level = BUG == 2 ? rintf(share + zero) : rintf(share) + zero;
        level = isnan(level) ? 0 : fminf(fmaxf(level, least), is_signed ? 127 : 255);
        ((uint8_t *)call->outputs[0].data)[i] = (uint8_t)(int)level;
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status dequantize(ls_plugin_call *call) {
    const float *scales = call->inputs[1].data;
    float *y = call->outputs[0].data;
    for (int64_t i = 0; i < ls_plugin_count(call->outputs); i++) {
        int64_t channel = channel_of(call, i);
        int32_t zero = 0;
        if (call->input_count > 2)
            zero = load(&call->inputs[2], BUG == 5 && channel >= 16 ? 0 : channel);
        if (BUG == 1 && zero > INT8_MAX)
            zero -= 256;
        y[i] = (float)(load(call->inputs, i) - zero) * scales[channel];
    }
    return LS_PLUGIN_DONE;
}

static int32_t block_sum(const DLTensor *a, const DLTensor *b, int64_t row, int64_t column,
                         int64_t first, int64_t end) {
    int32_t sum = 0;
    for (int64_t k = first; k < end && k < b->shape[0]; k++)
        sum += load(a, row * b->shape[0] + k) * load(b, k * b->shape[1] + column);
    if (BUG == 3)
        return sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum;
    return BUG == 6 && end <= b->shape[0] ? (int16_t)sum : sum;
}

static ls_plugin_status matmul(ls_plugin_call *call) {
    const DLTensor *a = &call->inputs[0];
    const DLTensor *b = &call->inputs[1];
    const int64_t block = BUG == 3 ? 2 : 64;
    uint32_t *out = call->outputs[0].data;
    for (int64_t row = 0; row < a->shape[0]; row++) {
        for (int64_t column = 0; column < b->shape[1]; column++, out++) {
            *out = 0;
            for (int64_t k = 0; k < b->shape[0]; k += block)
                *out += (uint32_t)block_sum(a, b, row, column, k, k + block);
        }
    }
    return LS_PLUGIN_DONE;
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    enum {
        BYTES = LS_TYPE(I8) | LS_TYPE(U8)
    };
    static const ls_plugin_op_v2 ops[] = {
        {LS_OP_QUANTIZE, quantize, .parent_types = {0, 0, BYTES}, .result_types = BYTES},
        {LS_OP_DEQUANTIZE, dequantize, .parent_types = {BYTES, 0, BYTES}},
        {LS_OP_MATMUL, matmul, .ranks = 1 << 2, .parent_types = {LS_TYPE(U8), LS_TYPE(I8)}},
    };
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "bytes", .ops = ops,
                                        .op_count = sizeof ops / sizeof *ops};
    return &plugin;
}
