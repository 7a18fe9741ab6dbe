/* ggml's product of F32 activations and weights of a narrower type, as a plugin for one graph.
 *
 * ggml first converts the activations to suit the weights, so the graph does that too. It is built
 * once for each type: WEIGHTS is the ggml_type, and graph.inc holds its case in examples/ggml. */
#include "plugins/ggml/compute.h"

#include <string.h>

enum {
    BLOCK = 32,
    Q4_0_ZERO_POINT = 8,
    TENSORS = 4,
};

/* A block is an f16 scale and then its numbers. Byte i of a Q4_0 block holds number i in its low
 * half, and number i + 16 in its high half. */
static void pack_block(uint8_t *block, ggml_fp16_t scale, const int8_t *numbers) {
    memcpy(block, &scale, sizeof scale);
    if (WEIGHTS == GGML_TYPE_Q8_0)
        memcpy(block + sizeof scale, numbers, BLOCK);
    for (size_t i = 0; WEIGHTS == GGML_TYPE_Q4_0 && i < BLOCK / 2; i++)
        block[sizeof scale + i] = (uint8_t)((numbers[i] + Q4_0_ZERO_POINT) |
                                            (numbers[i + BLOCK / 2] + Q4_0_ZERO_POINT) << 4);
}

static tensor weights_of(struct ggml_context *context, const ls_plugin_call *call) {
    const DLTensor *numbers = &call->inputs[1];
    if (!ggml_is_quantized(WEIGHTS))
        return over(context, numbers);
    const ggml_fp16_t *scales = call->inputs[2].data;
    tensor weights = ggml_new_tensor_2d(context, WEIGHTS, numbers->shape[1], numbers->shape[0]);
    for (size_t i = 0; i < (size_t)ls_plugin_count(numbers) / BLOCK; i++)
        pack_block((uint8_t *)weights->data + i * ggml_type_size(WEIGHTS), scales[i],
                   (const int8_t *)numbers->data + i * BLOCK);
    return weights;
}

static ls_plugin_status run(ls_plugin_call *call) {
    size_t bytes = ggml_row_size(WEIGHTS, ls_plugin_count(&call->inputs[1])) +
                   TENSORS * (ggml_tensor_overhead() + GGML_MEM_ALIGN) +
                   ggml_graph_overhead_custom(TENSORS, false);
    struct ggml_context *context = ggml_init((struct ggml_init_params){bytes, NULL, false});
    call->reason = "out of memory";
    if (!context)
        return LS_PLUGIN_DECLINED;
    tensor weights = weights_of(context, call);
    tensor activations = over(context, &call->inputs[0]);
    ggml_set_no_alloc(context, true);
    tensor product = ggml_mul_mat(context, weights, activations);
    product->data = call->outputs[0].data;
    struct ggml_cgraph *work = ggml_new_graph_custom(context, TENSORS, false);
    ggml_build_forward_expand(work, product);
    ls_plugin_status status = compute(work, call);
    ggml_free(context);
    return status;
}

#define TAKES (LS_TAKES_BROADCAST | LS_TAKES_THREADS)

static const ls_plugin_op_v2 ops[] = {
    {LS_OP_MATMUL, NULL, TAKES},
    {LS_OP_SWAP, NULL, TAKES},
    {LS_OP_CAST, NULL, TAKES, .types = LS_TYPE(F32) | LS_TYPE(F16) | LS_TYPE(BF16)},
    // The rest are for quantised weights.
    {LS_OP_RESHAPE, NULL, TAKES},
    {LS_OP_ABS, NULL, TAKES},
    {LS_OP_REDUCE_MAX, NULL, TAKES},
    {LS_OP_DIV, NULL, TAKES},
    {LS_OP_QUANTIZE, NULL, TAKES, .result_types = LS_TYPE(I8)},
    {LS_OP_DEQUANTIZE, NULL, TAKES, .parent_types = {LS_TYPE(I8)}},
};

enum {
    OPS_FOR_16_BITS = 3,
};

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const char graph[] = {
#include "graph.inc"
    };
    static ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "ggml",
                                  .ops = ops,      .op_count = OPS_FOR_16_BITS,
                                  .run = run,      .only_graph = graph};
    plugin.version = start_ggml();
    if (ggml_is_quantized(WEIGHTS)) {
        plugin.name = "ggml-quantised";
        plugin.op_count = sizeof ops / sizeof *ops;
        // A block's scale must be a finite f16: an infinite one times a sum of products is not the
        // sum of its products with each.
        plugin.most = 127 * 65504.0F;
        plugin.least = -plugin.most;
    }
    return &plugin;
}
