#include "plugins/xnnpack/plan.h"

/* Whether a parent's cells must be known when the node is defined. */
static bool is_fixed(const ls_plugin_node *node, size_t parent) {
    switch (node->op) {
    case LS_OP_ADD:
    case LS_OP_SUB:
    case LS_OP_MUL:
    case LS_OP_DIV:
    case LS_OP_MAX:
    case LS_OP_MIN:
        return false;
    case LS_OP_DEQUANTIZE: // A scale belongs to a tensor, and each reader may bring its own.
        return true;
    default:
        return parent > 0;
    }
}

static bool needs_image(const ls_plugin_graph *graph, const ls_plugin_node *node) {
    if (node->op == LS_OP_PRELU)
        return ls_plugin_count(&graph->nodes[node->parents[1]]->result) > 1;
    return node->op == LS_OP_CONV || node->op == LS_OP_MAX_POOL || node->op == LS_OP_AVG_POOL ||
           node->op == LS_OP_RESIZE;
}

static bool needs_written_order(const ls_plugin_node *node) {
    return node->op == LS_OP_RESHAPE || node->op == LS_OP_FLATTEN || node->op == LS_OP_SOFTMAX ||
           node->op == LS_OP_REDUCE_MEAN || node->op == LS_OP_MATMUL || node->op == LS_OP_LINEAR;
}

/* An op that works in any order keeps that of its parent, so that XNNPACK can fuse the two. */
static layout layout_for(const ls_plugin_graph *graph, const node_plan *plans,
                         const ls_plugin_node *node, bool has_images) {
    int rank = node->result.ndim;
    if (needs_written_order(node) || (rank != IMAGE_OF_RANK_3 && rank != IMAGE_OF_RANK_4))
        return AS_WRITTEN;
    if (needs_image(graph, node))
        return (layout)rank;
    for (size_t i = 0; i < node->parent_count; i++) {
        int64_t parent = node->parents[i];
        if (plans[parent].stage > 0 && !is_fixed(node, i) &&
            graph->nodes[parent]->result.ndim == rank)
            return plans[parent].layout;
    }
    return has_images ? (layout)rank : AS_WRITTEN;
}

void plan_stages(const ls_plugin_graph *graph, node_plan *plans) {
    bool has_images = false;
    for (size_t id = 0; id < graph->node_count; id++)
        has_images |= needs_image(graph, graph->nodes[id]);
    size_t stage = 1;
    for (size_t id = 0; id < graph->node_count; id++) {
        const ls_plugin_node *node = graph->nodes[id];
        if (node->parent_count == 0)
            continue;
        plans[id].layout = layout_for(graph, plans, node, has_images);
        for (size_t i = 0; i < node->parent_count; i++) {
            const node_plan *parent = &plans[node->parents[i]];
            if (parent->stage == stage && (is_fixed(node, i) || parent->layout != plans[id].layout))
                stage++;
        }
        plans[id].stage = stage;
        for (size_t i = 0; i < node->parent_count; i++) {
            node_plan *parent = &plans[node->parents[i]];
            parent->is_read = true;
            parent->leaves_its_stage |= parent->stage < stage;
        }
    }
    // XNNPACK drops a value that nothing reads, but not the node that writes it.
    for (size_t id = 0; id < graph->node_count; id++)
        plans[id].leaves_its_stage |= !plans[id].is_read;
    for (size_t i = 0; i < graph->output_count; i++)
        plans[graph->outputs[i]].leaves_its_stage = true;
}
