/* XNNPACK, as a plugin that runs whole graphs through its subgraph interface. So its fusions and
 * its planner of memory are under test, as well as its kernels. */
#include "plugins/xnnpack/builder.h"

#include <stdlib.h>
#include <string.h>

static outcome define_stage(builder *b, size_t first, size_t end) {
    for (b->node = first; b->node < end; b->node++) {
        const ls_plugin_node *node = b->graph->nodes[b->node];
        outcome status = node->parent_count > 0 ? define_node(b, node) : xnn_status_success;
        if (b->failure != xnn_status_success)
            return b->failure;
        if (status != xnn_status_success)
            return status;
    }
    return xnn_status_success;
}

static outcome run_subgraph(const builder *b) {
    xnn_runtime_t runtime = NULL;
    outcome status = xnn_create_runtime(b->subgraph, &runtime);
    if (status != xnn_status_success)
        return status;
    status = xnn_setup_runtime(runtime, b->external_count, b->externals);
    if (status == xnn_status_success)
        status = xnn_invoke_runtime(runtime);
    xnn_delete_runtime(runtime);
    return status;
}

static void put_in_written_order(const builder *b, size_t id) {
    const DLTensor *shape = &b->graph->nodes[id]->result;
    transpose(b->values[id].cells, b->values[id].image, shape->dtype.bits / 8,
              (size_t)shape->shape[0], (size_t)cells_between(shape, 2, shape->ndim),
              (size_t)shape->shape[1]);
}

/* The stage has the ops from `first` up to `end`. */
static outcome run_stage(builder *b, size_t first, size_t end) {
    size_t tensors = 0;
    for (size_t id = first; id < end; id++)
        tensors += b->graph->nodes[id]->parent_count + 1;
    b->stage = b->plans[first].stage;
    b->externals = allocate(b, tensors * sizeof *b->externals);
    b->external_count = 0;
    outcome status =
        b->externals ? xnn_create_subgraph((uint32_t)tensors, 0, &b->subgraph) : b->failure;
    if (status != xnn_status_success)
        return status;
    status = define_stage(b, first, end);
    if (status == xnn_status_success)
        status = run_subgraph(b);
    xnn_delete_subgraph(b->subgraph);
    for (size_t id = first; id < end && status == xnn_status_success; id++)
        if (b->values[id].image)
            put_in_written_order(b, id);
    return status;
}

/* Where the layout allows, XNNPACK works in the call's own buffers, whose bounds are watched. */
static void bind_cells(builder *b, const ls_plugin_call *call) {
    for (size_t i = 0; i < call->output_count; i++)
        b->values[b->graph->outputs[i]].cells = call->outputs[i].data;
    const DLTensor *input = call->inputs;
    for (size_t id = 0; id < b->graph->node_count; id++) {
        const ls_plugin_node *node = b->graph->nodes[id];
        if (node->op == LS_OP_CONST) { // It has no slack.
            void *cells = allocate(b, bytes_of(&node->result));
            b->values[id].cells =
                cells ? memcpy(cells, node->result.data, bytes_of(&node->result)) : NULL;
        } else if (node->parent_count == 0) {
            b->values[id].cells = input++->data;
        }
    }
}

static outcome run_graph(builder *b, const ls_plugin_call *call) {
    size_t count = b->graph->node_count;
    plan_stages(b->graph, b->plans);
    bind_cells(b, call);
    outcome status = b->failure;
    for (size_t first = 0, end; first < count && status == xnn_status_success; first = end) {
        size_t stage = b->plans[first].stage;
        for (end = first + 1; end < count && b->plans[end].stage <= stage;)
            end++;
        status = stage > 0 ? run_stage(b, first, end) : status;
    }
    for (size_t i = 0; i < call->output_count && status == xnn_status_success; i++) {
        const void *cells = b->values[b->graph->outputs[i]].cells;
        if (cells != call->outputs[i].data)
            memcpy(call->outputs[i].data, cells, bytes_of(&call->outputs[i]));
    }
    return status;
}

static ls_plugin_status report(ls_plugin_call *call, outcome status, const char *lack) {
    switch (status) {
    case xnn_status_success:
        return LS_PLUGIN_DONE;
    case xnn_status_unsupported_parameter:
        call->reason = lack ? lack : "xnn_status_unsupported_parameter";
        return LS_PLUGIN_DECLINED;
    case xnn_status_uninitialized:
    case xnn_status_unsupported_hardware:
        call->reason = "XNNPACK cannot run on this CPU";
        return LS_PLUGIN_DECLINED;
    case xnn_status_out_of_memory:
        call->reason = "out of memory";
        return LS_PLUGIN_DECLINED;
    default:
        call->reason = status == xnn_status_invalid_parameter ? "xnn_status_invalid_parameter"
                                                              : "xnn_status_invalid_state";
        return LS_PLUGIN_FAILED;
    }
}

static ls_plugin_status run(ls_plugin_call *call) {
    size_t count = call->graph->node_count;
    builder b = {call->graph, calloc(count, sizeof(node_plan)), calloc(count, sizeof(value))};
    outcome status = b.plans && b.values ? run_graph(&b, call) : xnn_status_out_of_memory;
    free_blocks(&b);
    free(b.values);
    free(b.plans);
    return report(call, status, b.lack);
}

enum {
    // No threads: those of a pthreadpool spin, and on a busy machine each call then takes 0.3 s.
    TAKES = LS_TAKES_BROADCAST,
    ANY_RANK = (2 << XNN_MAX_TENSOR_DIMS) - 1,
    WITH_AXES = ANY_RANK - 1,
    IMAGES = 1 << IMAGE_OF_RANK_3 | 1 << IMAGE_OF_RANK_4,
    BYTES = LS_TYPE(I8) | LS_TYPE(U8),
};

#define ANY_SHAPE(op)                                                                              \
    { op, NULL, TAKES, ANY_RANK }
#define PER_TENSOR (LS_ATTR(AXIS) | LS_ATTR(BLOCK))

static const ls_plugin_op_v2 ops[] = {
    ANY_SHAPE(LS_OP_DETACH),
    ANY_SHAPE(LS_OP_RESHAPE),
    ANY_SHAPE(LS_OP_FLATTEN),
    ANY_SHAPE(LS_OP_NEG),
    ANY_SHAPE(LS_OP_ABS),
    ANY_SHAPE(LS_OP_SQRT),
    ANY_SHAPE(LS_OP_FLOOR),
    ANY_SHAPE(LS_OP_ROUND),
    ANY_SHAPE(LS_OP_RELU),
    ANY_SHAPE(LS_OP_CLIP),
    ANY_SHAPE(LS_OP_SIGMOID),
    ANY_SHAPE(LS_OP_ELU),
    ANY_SHAPE(LS_OP_PRELU),
    ANY_SHAPE(LS_OP_HARD_SWISH),
    ANY_SHAPE(LS_OP_ADD),
    ANY_SHAPE(LS_OP_SUB),
    ANY_SHAPE(LS_OP_MUL),
    ANY_SHAPE(LS_OP_DIV),
    ANY_SHAPE(LS_OP_MAX),
    ANY_SHAPE(LS_OP_MIN),
    ANY_SHAPE(LS_OP_REDUCE_MEAN),
    {LS_OP_SOFTMAX, NULL, TAKES, WITH_AXES, .axes = 1},
    {LS_OP_PAD, NULL, TAKES, WITH_AXES, .without = LS_ATTR(MODE)},
    {LS_OP_MATMUL, NULL, TAKES, WITH_AXES},
    {LS_OP_LINEAR, NULL, TAKES, WITH_AXES,
     .without = LS_ATTR(ALPHA) | LS_ATTR(BETA) | LS_ATTR(TRANS_X)},
    {LS_OP_CONV, NULL, TAKES, IMAGES},
    {LS_OP_MAX_POOL, NULL, TAKES, IMAGES},
    {LS_OP_AVG_POOL, NULL, TAKES, IMAGES, .without = LS_ATTR(DILATION)},
    {LS_OP_RESIZE, NULL, TAKES, IMAGES},
    {LS_OP_CAST, NULL, TAKES, ANY_RANK, .result_types = LS_TYPE(F16)},
    {LS_OP_CAST, NULL, TAKES, ANY_RANK, .parent_types = {LS_TYPE(F16)}},
    {LS_OP_QUANTIZE, NULL, TAKES, ANY_RANK, .parent_types = {[2] = BYTES}, .result_types = BYTES,
     .without = PER_TENSOR},
    {LS_OP_DEQUANTIZE, NULL, TAKES, ANY_RANK, .parent_types = {BYTES, 0, BYTES},
     .without = PER_TENSOR},
};

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES,
                                        .name = "xnnpack",
                                        .version = "unnumbered",
                                        .ops = ops,
                                        .op_count = sizeof ops / sizeof *ops,
                                        .slack = XNN_EXTRA_BYTES,
                                        .run = run};
    xnn_initialize(NULL); // If it fails, so does every later call.
    return &plugin;
}
