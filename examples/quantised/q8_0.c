/* A product of two Q8_0 matrices: 8-bit numbers, with an f16 scale for each block of 32. */
#include <lockstep/plugin.h>

#include <immintrin.h>

enum {
    BLOCK = 32,
};

static __m256i load_widened(const int8_t *numbers) {
    return _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)numbers));
}

static float dot(const int8_t *x, const uint16_t *x_scales, const int8_t *w,
                 const uint16_t *w_scales, int64_t blocks) {
    __m256 sums = _mm256_setzero_ps();
    for (int64_t block = 0; block < blocks; block++, x += BLOCK, w += BLOCK) {
        __m256i low = _mm256_madd_epi16(load_widened(x), load_widened(w));
        __m256i high = _mm256_madd_epi16(load_widened(x + 16), load_widened(w + 16));
        __m256i products = _mm256_add_epi32(low, high);
        __m256 scale = _mm256_set1_ps(_cvtsh_ss(x_scales[block]) * _cvtsh_ss(w_scales[block]));
        sums = _mm256_add_ps(sums, _mm256_mul_ps(scale, _mm256_cvtepi32_ps(products)));
    }
    float sum = 0;
    for (int lane = 0; lane < 8; lane++)
        sum += sums[lane];
    return sum;
}

/* The inputs come in the order of the graph's sources. */
static ls_plugin_status run(ls_plugin_call *call) {
    if (call->input_count != 4 || call->output_count != 1)
        return LS_PLUGIN_DECLINED; // Without --template, a piece of the graph may be asked for.
    const int8_t *x = call->inputs[0].data;
    const uint16_t *x_scales = call->inputs[1].data;
    const int8_t *w = call->inputs[2].data;
    const uint16_t *w_scales = call->inputs[3].data;
    float *y = call->outputs[0].data;
    const int64_t *shape = call->outputs[0].shape;
    int64_t blocks = call->inputs[1].shape[1];
    for (int64_t i = 0; i < shape[0]; i++)
        for (int64_t j = 0; j < shape[1]; j++)
            *y++ = dot(x + i * blocks * BLOCK, x_scales + i * blocks, w + j * blocks * BLOCK,
                       w_scales + j * blocks, blocks);
    return LS_PLUGIN_DONE;
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 ops[] = {
        {LS_OP_CAST, .types = LS_TYPE(F16), .result_types = LS_TYPE(F32)},
        {LS_OP_DEQUANTIZE, .parent_types = {LS_TYPE(I8)}},
        {LS_OP_SWAP},
        {LS_OP_MATMUL},
    };
    // An infinite scale times a sum of products is not the sum of its products with each.
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES,
                                        .name = "q8_0",
                                        .ops = ops,
                                        .op_count = 4,
                                        .excludes = LS_NO_NANS | LS_NO_INFINITIES,
                                        .run = run};
    return &plugin;
}
