#include "plugins/onednn/graph.h"

#include "plugins/onednn/elementwise.h"
#include "plugins/onednn/fusion.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

int is_fusion_off;

typedef struct primitive_kind {
    describer *describe;
    const char *name;
} primitive_kind;

static primitive_kind kind_of(const builder *b, const ls_plugin_node *node) {
    static const primitive_kind kinds[] = {
        [LS_OP_WHERE] = {describe_select, "select"},
        [LS_OP_CLIP] = {describe_clip, "binary"},
        [LS_OP_PRELU] = {describe_prelu, "prelu"},
        [LS_OP_DETACH] = {describe_reorder, "reorder"},
        [LS_OP_CAST] = {describe_cast, "a reorder to another type"},
        [LS_OP_SLICE] = {describe_slice, "submemory"},
        [LS_OP_CONCAT] = {describe_concat, "concat"},
        [LS_OP_QUANTIZE] = {describe_quantize, "a reorder that quantises"},
        [LS_OP_DEQUANTIZE] = {describe_dequantize, "a reorder that dequantises"},
        [LS_OP_MATMUL] = {describe_matmul, "matmul"},
        [LS_OP_LINEAR] = {describe_linear, "inner product"},
        [LS_OP_CONV] = {describe_conv, "convolution"},
        [LS_OP_REDUCE_SUM] = {describe_reduction, "reduction"},
        [LS_OP_REDUCE_MEAN] = {describe_reduction, "reduction"},
        [LS_OP_REDUCE_MAX] = {describe_reduction, "reduction"},
        [LS_OP_REDUCE_MIN] = {describe_reduction, "reduction"},
        [LS_OP_SOFTMAX] = {describe_softmax, "softmax"},
        [LS_OP_LOG_SOFTMAX] = {describe_softmax, "softmax"},
        [LS_OP_MAX_POOL] = {describe_pool, "pooling"},
        [LS_OP_AVG_POOL] = {describe_pool, "pooling"},
        [LS_OP_RESIZE] = {describe_resize, "resampling"},
        [LS_OP_LAYER_NORM] = {describe_row_norm, "layer normalization"},
        [LS_OP_RMS_NORM] = {describe_row_norm, "layer normalization"},
        [LS_OP_GROUP_NORM] = {describe_group_norm, "group normalization"},
        [LS_OP_BATCH_NORM] = {describe_batch_norm, "batch normalization"},
    };
    if (is_eltwise(b, node))
        return (primitive_kind){describe_eltwise, "eltwise"};
    return binary_algorithm(node->op) ? (primitive_kind){describe_binary, "binary"}
                                      : kinds[node->op];
}

/* Returns whether oneDNN has an implementation, and so the chain's last node a value. */
static bool try_chain(builder *b, const int64_t *chain, int length, bool is_row_major,
                      bool is_last_try) {
    primitive p = start_primitive(b, b->call->graph->nodes[chain[0]], is_row_major);
    add_post_ops(&p, chain, length);
    primitive_kind kind = kind_of(b, p.node);
    dnnl_status_t status = kind.describe ? kind.describe(&p) : dnnl_unimplemented;
    if (is_last_try)
        check(b, status, kind.name ? kind.name : "this op");
    node_state *last = &b->states[chain[length - 1]];
    if (status != dnnl_success)
        return false;
    last->value = run_primitive(&p, last->output);
    check_integer_sums(b, p.last, last->value);
    return true;
}

static void run_alone(builder *b, int64_t id) {
    const ls_plugin_node *node = b->call->graph->nodes[id];
    tensor x = parent_state(b, node, 0)->value;
    if (node->op == LS_OP_RESHAPE || node->op == LS_OP_FLATTEN || reduces_nothing(b, node))
        b->states[id].value = reshaped(b, x, extents_of(&node->result));
    else if (node->op == LS_OP_SWAP || node->op == LS_OP_PERMUTE)
        b->states[id].value = node->axis_count > 0 ? permuted(b, x, node->axes) : x;
    else if (!try_chain(b, &id, 1, false, false))
        try_chain(b, &id, 1, true, true);
}

/* As a framework does, it falls back on the nodes one by one if oneDNN cannot fuse them. */
static void run_node(builder *b, int64_t id) {
    int64_t chain[MOST_POST_OPS + 1];
    int length = list_chain(b, id, chain);
    const ls_plugin_node *first = b->call->graph->nodes[chain[0]];
    bool has_scales = first->parent_count > 1 && !parent_state(b, first, 1)->value;
    if ((length > 1 || has_scales) && try_chain(b, chain, length, false, false))
        return;
    for (size_t i = 0; i < first->parent_count; i++)
        if (!parent_state(b, first, i)->value)
            run_alone(b, first->parents[i]);
    for (int i = 0; i < length; i++)
        run_alone(b, chain[i]);
}

static void copy_into_rows(const DLTensor *cells, char *to) {
    int64_t size = cells->dtype.bits / 8;
    for (int64_t i = ls_plugin_count(cells); i-- > 0;) {
        int64_t offset = 0;
        int64_t rest = i;
        for (int axis = cells->ndim; axis-- > 0; rest /= cells->shape[axis])
            offset += rest % cells->shape[axis] * cells->strides[axis];
        memcpy(to + i * size, (char *)cells->data + offset * size, (size_t)size);
    }
}

/* oneDNN has no negative strides. */
static tensor as_it_lies(builder *b, const DLTensor *cells) {
    for (int axis = 0; axis < cells->ndim; axis++) {
        if (cells->strides[axis] < 0) {
            tensor copy = new_tensor(b, strided(b, extents_of(cells), type_of(cells), NULL));
            copy_into_rows(cells, cells_of(copy));
            return copy;
        }
    }
    const int64_t *strides = cells->ndim > 0 ? cells->strides : NULL;
    return over(b, strided(b, extents_of(cells), type_of(cells), strides), cells->data);
}

static tensor in_blocks(builder *b, tensor t, int block) {
    static const dnnl_format_tag_t tags[][2] = {
        [3] = {dnnl_aBc8b, dnnl_aBc16b},
        [4] = {dnnl_aBcd8b, dnnl_aBcd16b},
        [5] = {dnnl_aBcde8b, dnnl_aBcde16b},
    };
    extents e = extents_in(layout_of(t));
    if (block == 0 || e.rank < 3 || e.rank >= (int)(sizeof tags / sizeof *tags))
        return t;
    return laid_out(b, t, tagged(b, e, type_in(layout_of(t)), tags[e.rank][block > 8]));
}

static void count_readers(builder *b) {
    const ls_plugin_graph *graph = b->call->graph;
    for (size_t i = 0; i < graph->output_count; i++) {
        b->states[graph->outputs[i]].readers++;
        b->states[graph->outputs[i]].outputs++;
        b->states[graph->outputs[i]].output = &b->call->outputs[i];
    }
    for (size_t id = graph->node_count; id-- > 0;)
        for (size_t i = 0; b->states[id].readers > 0 && i < graph->nodes[id]->parent_count; i++)
            parent_state(b, graph->nodes[id], i)->readers++;
}

static void write_output(builder *b, const node_state *state, const DLTensor *output) {
    if (state->given)
        copy_into_rows(state->given, output->data);
    else if (cells_of(state->value) != output->data)
        reorder(b, state->value, as_it_lies(b, output));
}

static void run_nodes(builder *b, int block) {
    const ls_plugin_graph *graph = b->call->graph;
    const DLTensor *input = b->call->inputs;
    b->states = own(b, BYTES, calloc(graph->node_count, sizeof *b->states));
    count_readers(b);
    if (!is_fusion_off)
        plan_fusions(b);
    for (size_t id = 0; id < graph->node_count; id++) {
        const ls_plugin_node *node = graph->nodes[id];
        node_state *state = &b->states[id];
        if (node->parent_count == 0)
            state->given = node->op == LS_OP_CONST ? &node->result : input++;
        if (state->readers == 0 || state->fused_into)
            continue;
        if (!state->given)
            run_node(b, (int64_t)id);
        else if (state->readers > state->outputs)
            state->value = in_blocks(b, as_it_lies(b, state->given), block);
    }
    for (size_t i = 0; i < graph->output_count; i++)
        write_output(b, &b->states[graph->outputs[i]], &b->call->outputs[i]);
}

static void run_until_stopped(builder *b, int block) {
    static dnnl_engine_t engine;
    static dnnl_stream_t stream;
    if (setjmp(b->escape))
        return;
    if (!engine)
        check(b, dnnl_engine_create(&engine, dnnl_cpu, 0), "the engine");
    if (!stream)
        check(b, dnnl_stream_create(&stream, engine, dnnl_stream_default_flags), "the stream");
    b->engine = engine;
    b->stream = stream;
    run_nodes(b, block);
}

ls_plugin_status run_graph(ls_plugin_call *call, int block) {
    builder b = {call, .status = LS_PLUGIN_DONE};
    int callers_threads = omp_get_max_threads();
    omp_set_num_threads(call->threads);
    run_until_stopped(&b, block);
    omp_set_num_threads(callers_threads);
    destroy_owned(&b);
    return b.status;
}
