/* Turning a graph into ggml's. A function that gives a tensor gives NULL if it declines. */
#pragma once

#include "plugins/ggml/compute.h"
#include "plugins/nodes.h"

typedef struct builder {
    struct ggml_context *context; /* It holds no cells. */
    const ls_plugin_graph *graph;
    tensor *values; /* by node */
    void **blocks;  /* The memory from give_cells, with room for a block for each tensor. */
    size_t block_count;
    const char *lack; /* Why the graph is declined. */
} builder;

static inline tensor decline(builder *b, const char *reason) {
    b->lack = reason;
    return NULL;
}

static inline tensor parent_of(const builder *b, const ls_plugin_node *node, size_t parent) {
    return b->values[node->parents[parent]];
}

/* Whether a parent is a source, whose cells can be read before the graph runs. */
static inline bool is_given(const builder *b, const ls_plugin_node *node, size_t parent) {
    return b->graph->nodes[node->parents[parent]]->parent_count == 0;
}

/* Gives memory to a tensor that has none. A view must come after what it views. */
bool give_cells(builder *b, tensor t);

tensor dense(builder *b, tensor t);

/* Most kernels step between rows by their strides, but not along them. */
tensor in_rows(builder *b, tensor t);

tensor shaped(builder *b, tensor t, extents e);

/* Dense, and with the usual strides even for its axes of extent 1, which some kernels assert. */
tensor packed(builder *b, tensor t);

tensor stretched(builder *b, tensor t, extents e);
tensor as_f32(builder *b, tensor t);

/* `t` with the shape and the type of the node's result. */
tensor as_result(builder *b, tensor t, const ls_plugin_node *node);

/* In layers.c */
tensor build_gelu(builder *b, const ls_plugin_node *node);
tensor build_prelu(builder *b, const ls_plugin_node *node);
tensor build_clip(builder *b, const ls_plugin_node *node);
tensor build_row_norm(builder *b, const ls_plugin_node *node);
tensor build_group_norm(builder *b, const ls_plugin_node *node);
tensor build_attention(builder *b, const ls_plugin_node *node);

/* In indexing.c */
tensor build_gather(builder *b, const ls_plugin_node *node);
tensor build_argmax(builder *b, const ls_plugin_node *node);
tensor build_update(builder *b, const ls_plugin_node *node);
tensor build_pad(builder *b, const ls_plugin_node *node);

/* In windows.c */
tensor build_windows(builder *b, const ls_plugin_node *node);
tensor build_conv(builder *b, const ls_plugin_node *node);
tensor build_pool(builder *b, const ls_plugin_node *node);
tensor build_resize(builder *b, const ls_plugin_node *node);
