/* A product of two Q8_0 matrices, with one bug, chosen by -DBUG=N:
 *   1  the index of a block's scale wraps past 1,024 columns
 *   2  a subnormal scale is read as zero
 * With no BUG it is right. */
#include "half.h"

#include <lockstep/plugin.h>

#ifndef BUG
#define BUG 0
#endif

enum {
    BLOCK = 32,
};

static float scale_at(const DLTensor *scales, int64_t row, int64_t block) {
    const uint16_t *halves = scales->data;
    float scale = from_f16(halves[row * scales->shape[1] + (BUG == 1 ? block % 32 : block)]);
    return BUG == 2 && fabsf(scale) < 0x1p-14F ? 0 : scale;
}

static ls_plugin_status run(ls_plugin_call *call) {
    const DLTensor *in = call->inputs;
    int64_t width = in[0].shape[1];
    float *y = call->outputs[0].data;
    for (int64_t i = 0; i < in[0].shape[0]; i++) {
        for (int64_t j = 0; j < in[2].shape[0]; j++, y++) {
            const int8_t *x = (const int8_t *)in[0].data + i * width;
            const int8_t *w = (const int8_t *)in[2].data + j * width;
            *y = 0;
            for (int64_t block = 0; block < width / BLOCK; block++) {
                int32_t sum = 0;
                for (int64_t k = block * BLOCK; k < (block + 1) * BLOCK; k++)
                    sum += x[k] * w[k];
                *y += (float)sum * (scale_at(&in[1], i, block) * scale_at(&in[3], j, block));
            }
        }
    }
    return LS_PLUGIN_DONE;
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 ops[] = {
        {LS_OP_CAST, .types = LS_TYPE(F16), .result_types = LS_TYPE(F32)},
        {LS_OP_DEQUANTIZE, .parent_types = {LS_TYPE(I8)}},
        {LS_OP_LINEAR},
    };
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES,
                                        .name = "q8_0",
                                        .ops = ops,
                                        .op_count = sizeof ops / sizeof *ops,
                                        .excludes = LS_NO_NANS | LS_NO_INFINITIES,
                                        .run = run,
                                        .only_graph = "lockstep 4\n"
                                                      "dim m=2\n"
                                                      "dim n=3\n"
                                                      "dim k=64 multiple=32\n"
                                                      "dim blocks=2\n"
                                                      "x = input i8[m,k] uniform 1\n"
                                                      "x_scales = param f16[m,blocks] uniform 2\n"
                                                      "w = param i8[n,k] uniform 3\n"
                                                      "w_scales = param f16[n,blocks] uniform 4\n"
                                                      "x_wide = cast x_scales type=f32\n"
                                                      "w_wide = cast w_scales type=f32\n"
                                                      "a = dequantize x x_wide axis=1 block=32\n"
                                                      "b = dequantize w w_wide axis=1 block=32\n"
                                                      "y = linear a b\n"};
    return &plugin;
}
