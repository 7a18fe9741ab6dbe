/* ggml's CPU backend, as a plugin that runs whole graphs. Views are kept as long as the next op is
 * documented or asserted to take them. */
#include "plugins/ggml/builder.h"

#include <stdlib.h>
#include <string.h>

enum {
    TENSORS_FOR_A_NODE = 12, /* The most ggml tensors for a node, and for each of its parents. */
};

static tensor permuted(builder *b, tensor t, const ls_plugin_node *node) {
    int to[AXES] = {0, 1, 2, 3};
    for (int axis = 0; axis < node->axis_count; axis++)
        to[node->axis_count - 1 - node->axes[axis]] = node->axis_count - 1 - axis;
    return ggml_permute(b->context, t, to[0], to[1], to[2], to[3]);
}

static tensor sliced(builder *b, tensor t, const ls_plugin_node *node) {
    int axis = node->result.ndim - 1 - node->axis;
    if (node->step < 0 || (axis == 0 && node->step > 1))
        return decline(b, "a view cannot go backwards, or in steps along a row");
    t = dense(b, t);
    extents e = extents_of(&node->result);
    size_t nb[AXES];
    memcpy(nb, t->nb, sizeof nb);
    nb[axis] *= (size_t)node->step;
    return ggml_view_4d(b->context, t, e.ne[0], e.ne[1], e.ne[2], e.ne[3], nb[1], nb[2], nb[3],
                        (size_t)node->start * t->nb[axis]);
}

/* mul_mat(a, b) is b times the transpose of a, and broadcasts only a. It always gives F32. */
static tensor multiplied(builder *b, tensor left, tensor right, const ls_plugin_node *node) {
    extents e = extents_of(&node->result);
    left = stretched(b, left, (extents){{left->ne[0], left->ne[1], e.ne[2], e.ne[3]}});
    tensor product = ggml_mul_mat(
        b->context, ggml_cont(b->context, ggml_transpose(b->context, right)), in_rows(b, left));
    return left->type == GGML_TYPE_F32 ? product : ggml_cast(b->context, product, left->type);
}

static tensor joined(builder *b, const ls_plugin_node *node) {
    tensor whole = b->values[node->parents[0]];
    for (size_t i = 1; i < node->parent_count; i++)
        whole = ggml_concat(b->context, whole, b->values[node->parents[i]],
                            node->result.ndim - 1 - node->axis);
    return whole;
}

static tensor (*const unary[])(struct ggml_context *, tensor) = {
    [LS_OP_NEG] = ggml_neg,
    [LS_OP_RELU] = ggml_relu,
    [LS_OP_EXP] = ggml_exp,
    [LS_OP_LOG] = ggml_log,
    [LS_OP_ABS] = ggml_abs,
    [LS_OP_SQRT] = ggml_sqrt,
    [LS_OP_TANH] = ggml_tanh,
    [LS_OP_SIGMOID] = ggml_sigmoid,
    [LS_OP_SUM] = ggml_sum,
    [LS_OP_REDUCE_SUM] = ggml_sum_rows,
    [LS_OP_REDUCE_MEAN] = ggml_mean,
    [LS_OP_FLOOR] = ggml_floor,
    [LS_OP_SIN] = ggml_sin,
    [LS_OP_COS] = ggml_cos,
    [LS_OP_ELU] = ggml_elu,
    [LS_OP_SOFTPLUS] = ggml_softplus,
    [LS_OP_HARD_SIGMOID] = ggml_hardsigmoid,
    [LS_OP_HARD_SWISH] = ggml_hardswish,
    [LS_OP_CUMSUM] = ggml_cumsum,
};

static tensor (*const binary[])(struct ggml_context *, tensor, tensor) = {
    [LS_OP_ADD] = ggml_add,
    [LS_OP_SUB] = ggml_sub,
    [LS_OP_MUL] = ggml_mul,
    [LS_OP_DIV] = ggml_div,
};

static tensor (*const layers[])(builder *, const ls_plugin_node *) = {
    [LS_OP_GELU] = build_gelu,
    [LS_OP_PRELU] = build_prelu,
    [LS_OP_CLIP] = build_clip,
    [LS_OP_LAYER_NORM] = build_row_norm,
    [LS_OP_RMS_NORM] = build_row_norm,
    [LS_OP_GROUP_NORM] = build_group_norm,
    [LS_OP_ATTENTION] = build_attention,
    [LS_OP_GATHER] = build_gather,
    [LS_OP_ARGMAX] = build_argmax,
    [LS_OP_UPDATE] = build_update,
    [LS_OP_PAD] = build_pad,
    [LS_OP_WINDOWS] = build_windows,
    [LS_OP_CONV] = build_conv,
    [LS_OP_MAX_POOL] = build_pool,
    [LS_OP_AVG_POOL] = build_pool,
    [LS_OP_RESIZE] = build_resize,
};

static tensor build_op(builder *b, const ls_plugin_node *node) {
    if (node->result.ndim > AXES)
        return decline(b, "a tensor has at most four axes");
    if (node->op < sizeof layers / sizeof *layers && layers[node->op])
        return layers[node->op](b, node);
    tensor first = b->values[node->parents[0]];
    tensor last = b->values[node->parents[node->parent_count - 1]];
    extents e = extents_of(&node->result);
    switch (node->op) {
    case LS_OP_DETACH:
        return ggml_dup(b->context, first);
    case LS_OP_CAST:
        return ggml_cast(b->context, first, type_of(&node->result));
    case LS_OP_ADD:
    case LS_OP_SUB:
    case LS_OP_MUL:
    case LS_OP_DIV:
        return binary[node->op](b->context, in_rows(b, stretched(b, first, e)), last);
    case LS_OP_RESHAPE:
    case LS_OP_FLATTEN:
        return shaped(b, first, e);
    case LS_OP_BROADCAST_TO:
        return stretched(b, first, e);
    case LS_OP_SWAP:
    case LS_OP_PERMUTE:
        return permuted(b, first, node);
    case LS_OP_SLICE:
        return sliced(b, first, node);
    case LS_OP_CONCAT:
        return joined(b, node);
    case LS_OP_MATMUL:
        return multiplied(b, first, last, node);
    case LS_OP_SOFTMAX:
        return ggml_soft_max(b->context, dense(b, first));
    case LS_OP_SILU: // It asserts that all of x is contiguous.
        return ggml_silu(b->context, dense(b, first));
    default:
        return shaped(b, unary[node->op](b->context, in_rows(b, first)), e);
    }
}

static bool build(builder *b, const DLTensor *inputs) {
    for (size_t id = 0; id < b->graph->node_count; id++) {
        const ls_plugin_node *node = b->graph->nodes[id];
        if (node->parent_count > 0)
            b->values[id] = build_op(b, node);
        else
            b->values[id] = over(b->context, node->op == LS_OP_CONST ? &node->result : inputs++);
        if (!b->values[id])
            return false;
    }
    return true;
}

static size_t tensors_for(const ls_plugin_graph *graph) {
    size_t tensors = graph->output_count * TENSORS_FOR_A_NODE;
    for (size_t id = 0; id < graph->node_count; id++)
        tensors += (graph->nodes[id]->parent_count + 1) * TENSORS_FOR_A_NODE;
    return tensors;
}

/* ggml's indices have 32 bits. They lie at the front of an i64 output until they are widened. */
static void widen_indices(const DLTensor *output) {
    for (int64_t i = ls_plugin_count(output) - 1; i >= 0; i--) {
        int32_t index;
        memcpy(&index, (int32_t *)output->data + i, sizeof index);
        memcpy((int64_t *)output->data + i, &(int64_t){index}, sizeof(int64_t));
    }
}

static ls_plugin_status build_and_compute(builder *b, ls_plugin_call *call, size_t tensors) {
    if (!build(b, call->inputs))
        return LS_PLUGIN_DECLINED;
    struct ggml_cgraph *work = ggml_new_graph_custom(b->context, tensors, false);
    for (size_t i = 0; i < call->output_count; i++)
        ggml_build_forward_expand(work, ggml_cpy(b->context, b->values[b->graph->outputs[i]],
                                                 over(b->context, &call->outputs[i])));
    for (tensor t = ggml_get_first_tensor(b->context); t; t = ggml_get_next_tensor(b->context, t))
        if (!give_cells(b, t))
            return LS_PLUGIN_DECLINED;
    ls_plugin_status status = compute(work, call);
    for (size_t i = 0; i < call->output_count; i++)
        if (ls_plugin_is(&call->outputs[i], LS_I64))
            widen_indices(&call->outputs[i]);
    return status;
}

static ls_plugin_status run(ls_plugin_call *call) {
    size_t tensors = tensors_for(call->graph);
    size_t bytes = tensors * ggml_tensor_overhead() + ggml_graph_overhead_custom(tensors, false);
    builder b = {ggml_init((struct ggml_init_params){bytes, NULL, true}), call->graph,
                 calloc(call->graph->node_count + 1, sizeof(tensor)),
                 .blocks = calloc(tensors, sizeof(void *)), .lack = "out of memory"};
    ls_plugin_status status = b.context && b.values && b.blocks
                                  ? build_and_compute(&b, call, tensors)
                                  : LS_PLUGIN_DECLINED;
    if (status == LS_PLUGIN_DECLINED)
        call->reason = b.lack;
    for (size_t i = 0; i < b.block_count; i++)
        free(b.blocks[i]);
    free(b.blocks);
    free(b.values);
    ggml_free(b.context);
    return status;
}

#define TAKES (LS_TAKES_BROADCAST | LS_TAKES_THREADS)
#define ANY_FLOAT(op)                                                                              \
    { op, NULL, TAKES, 0x1f, .types = FLOATS }
#define F32_ROWS(op)                                                                               \
    { op, NULL, TAKES, 0x1f, 1 }

enum {
    FLOATS = LS_TYPE(F32) | LS_TYPE(F16) | LS_TYPE(BF16),
    F32_F16 = LS_TYPE(F32) | LS_TYPE(F16),
    IMAGES = 1 << 3 | 1 << 4, /* The ranks with one and two spatial axes. */
};

static const ls_plugin_op_v2 ops[] = {
    ANY_FLOAT(LS_OP_DETACH),
    ANY_FLOAT(LS_OP_NEG),
    ANY_FLOAT(LS_OP_RELU),
    ANY_FLOAT(LS_OP_EXP),
    ANY_FLOAT(LS_OP_LOG),
    ANY_FLOAT(LS_OP_ABS),
    ANY_FLOAT(LS_OP_SQRT),
    ANY_FLOAT(LS_OP_TANH),
    ANY_FLOAT(LS_OP_SIGMOID),
    ANY_FLOAT(LS_OP_FLOOR),
    ANY_FLOAT(LS_OP_CAST),
    ANY_FLOAT(LS_OP_ADD),
    ANY_FLOAT(LS_OP_SUB),
    ANY_FLOAT(LS_OP_MUL),
    ANY_FLOAT(LS_OP_DIV),
    ANY_FLOAT(LS_OP_RESHAPE),
    ANY_FLOAT(LS_OP_FLATTEN),
    ANY_FLOAT(LS_OP_BROADCAST_TO),
    ANY_FLOAT(LS_OP_SWAP),
    ANY_FLOAT(LS_OP_PERMUTE),
    ANY_FLOAT(LS_OP_SLICE),
    ANY_FLOAT(LS_OP_CONCAT),
    ANY_FLOAT(LS_OP_SUM),
    F32_ROWS(LS_OP_REDUCE_SUM),
    F32_ROWS(LS_OP_REDUCE_MEAN),
    F32_ROWS(LS_OP_SOFTMAX),
    {LS_OP_MATMUL, NULL, TAKES, 0x1c, .types = FLOATS},

    ANY_FLOAT(LS_OP_SIN),
    ANY_FLOAT(LS_OP_COS),
    ANY_FLOAT(LS_OP_SOFTPLUS),
    ANY_FLOAT(LS_OP_HARD_SWISH),
    {LS_OP_ELU, NULL, TAKES, 0x1f, .types = FLOATS, .without = LS_ATTR(ALPHA)},
    {LS_OP_HARD_SIGMOID, NULL, TAKES, 0x1f, .types = FLOATS,
     .without = LS_ATTR(ALPHA) | LS_ATTR(BETA)},
    {LS_OP_SILU, NULL, TAKES, 0x1f, .types = F32_F16},
    // The tanh form is a table of f16, even for f32, where a bound that wide would hide the rest.
    {LS_OP_GELU, NULL, TAKES, 0x1f, .without = LS_ATTR(APPROXIMATE)},
    {LS_OP_GELU, NULL, TAKES, 0x1f, .types = LS_TYPE(F16)},
    {LS_OP_PRELU, NULL, TAKES, 0x1f, .types = F32_F16},
    {LS_OP_CLIP, NULL, TAKES, 0x1f, .types = F32_F16},
    {LS_OP_LAYER_NORM, NULL, TAKES, 0x1f},
    {LS_OP_RMS_NORM, NULL, TAKES, 0x1f},
    {LS_OP_GROUP_NORM, NULL, TAKES, 0x1f},
    {LS_OP_ATTENTION, NULL, TAKES, 0x1f, .parent_types = {[3] = LS_TYPE(BOOL)}},
    {LS_OP_ATTENTION, NULL, TAKES, 0x1f, .types = LS_TYPE(F16)},
    F32_ROWS(LS_OP_CUMSUM),
    F32_ROWS(LS_OP_ARGMAX),
    {LS_OP_GATHER, NULL, TAKES, 0x1f, .types = FLOATS, .parent_types = {[1] = LS_TYPE(I32)},
     .without = LS_ATTR(ELEMENTS)},
    {LS_OP_UPDATE, NULL, TAKES, 0x1f},
    {LS_OP_PAD, NULL, TAKES, 0x1f},
    {LS_OP_WINDOWS, NULL, TAKES, 0x0e},
    {LS_OP_CONV, NULL, TAKES, IMAGES, .types = F32_F16, .without = LS_ATTR(OUTPUT_PADS)},
    {LS_OP_MAX_POOL, NULL, TAKES, IMAGES, .types = F32_F16,
     .without = LS_ATTR(DILATION) | LS_ATTR(CEIL)},
    {LS_OP_AVG_POOL, NULL, TAKES, IMAGES, .types = F32_F16,
     .without = LS_ATTR(DILATION) | LS_ATTR(CEIL)},
    {LS_OP_RESIZE, NULL, TAKES, IMAGES},
};

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "ggml", .ops = ops,
                                  .op_count = sizeof ops / sizeof *ops, .run = run};
    plugin.version = start_ggml();
    return &plugin;
}
