/* Turning one stage of a graph into an XNNPACK subgraph. */
#pragma once

#include "plugins/nodes.h"
#include "plugins/xnnpack/plan.h"

#include <xnnpack.h>

typedef enum xnn_status outcome;

typedef struct value {
    void *cells;  /* in the written order; of an op, only if it leaves its stage */
    void *image;  /* What XNNPACK writes instead, if the op's layout is another. */
    size_t stage; /* The stage and the layout in which `id` stands for the node. */
    layout layout;
    uint32_t id;
} value;

typedef struct builder {
    const ls_plugin_graph *graph;
    node_plan *plans; /* by node */
    value *values;    /* by node */
    struct block *blocks;

    size_t stage;
    xnn_subgraph_t subgraph;
    struct xnn_external_value *externals; /* with room for each node and each of its parents */
    uint32_t external_count;
    size_t node; /* The one that is being defined. */

    outcome failure;  /* The first failure to allocate, or to define a value. */
    const char *lack; /* Why the graph is declined. */
} builder;

static inline outcome decline(builder *b, const char *reason) {
    b->lack = reason;
    return xnn_status_unsupported_parameter;
}

static inline const DLTensor *parent_shape(const builder *b, size_t parent) {
    return &b->graph->nodes[b->graph->nodes[b->node]->parents[parent]]->result;
}

/* Only of a parent that the plan takes for fixed. */
static inline const void *parent_cells(const builder *b, size_t parent) {
    return b->values[b->graph->nodes[b->node]->parents[parent]].cells;
}

static inline size_t bytes_of(const DLTensor *shape) {
    return (size_t)ls_plugin_count(shape) * shape->dtype.bits / 8;
}

/* Memory that lasts until free_blocks, with XNN_EXTRA_BYTES after it. It is full of NaNs. */
void *allocate(builder *b, size_t bytes);
void free_blocks(builder *b);

/* Writes the transpose of each of `count` matrices, whose cells have `size` bytes. */
void transpose(void *to, const void *from, size_t size, size_t count, size_t rows, size_t columns);

/* Puts a number for each axis of a tensor in the order of a layout, and returns how many there are
 * then. `missing` stands for an axis that the tensor lacks. */
size_t arrange(size_t *to, const int64_t *by_axis, int rank, layout order, size_t missing);

/* Each of these gives a value of the subgraph, or notes its failure in the builder. */
uint32_t parent_value(builder *b, size_t parent);
uint32_t result_value(builder *b);
uint32_t float_value(builder *b, size_t rank, const size_t *extents, const void *fixed_cells);
uint32_t bias_value(builder *b, size_t outputs);

/* In nodes.c */
outcome define_node(builder *b, const ls_plugin_node *node);

/* In windows.c */
outcome define_conv(builder *b, const ls_plugin_node *node);
outcome define_pool(builder *b, const ls_plugin_node *node);
outcome define_resize(builder *b, const ls_plugin_node *node);
