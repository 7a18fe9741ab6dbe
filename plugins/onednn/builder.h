/* The state of one run on oneDNN, and its tensors. A function that cannot go on jumps to the
 * builder's `escape`, so none returns an error. */
#pragma once

#include <lockstep/plugin.h>
#include <oneapi/dnnl/dnnl.h>
#include <setjmp.h>

typedef dnnl_memory_t tensor;
typedef const_dnnl_memory_desc_t layout; /* with the extents and the type */

/* oneDNN has no rank 0, so a lone cell is a vector. */
typedef struct extents {
    int rank;
    dnnl_dims_t of;
} extents;

typedef struct node_state {
    tensor value;
    const DLTensor *given;   /* for a source */
    size_t readers, outputs; /* Each output is among the readers. */
    /* The node whose primitive is to compute this one as well, or NULL. */
    const ls_plugin_node *fused_into;
    int post_ops;           /* How many it would take to reach this node from their primitive. */
    const DLTensor *output; /* The caller's buffer for it, or NULL. */
} node_state;

typedef struct builder {
    ls_plugin_call *call;
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    node_state *states; /* by node */
    struct owned *owned;
    ls_plugin_status status;
    jmp_buf escape;
} builder;

_Noreturn void decline(builder *b, const char *reason);

/* Declines what oneDNN calls unimplemented. Any other error is a finding. */
void check(builder *b, dnnl_status_t status, const char *what);

typedef enum resource {
    BYTES,
    LAYOUT,
    TENSOR,
    ATTRIBUTES,
    POST_OPS,
    DESCRIPTOR,
    PRIMITIVE,
} resource;

/* Has the thing destroyed when the run ends. */
void *own(builder *b, resource kind, void *thing);
void destroy_owned(builder *b);

/* With all bits set, so that a float which no kernel writes is a NaN. */
void *new_bytes(builder *b, size_t size);

static inline const ls_plugin_node *parent_node(const builder *b, const ls_plugin_node *node,
                                                size_t parent) {
    return b->call->graph->nodes[node->parents[parent]];
}

static inline node_state *parent_state(const builder *b, const ls_plugin_node *node,
                                       size_t parent) {
    return &b->states[node->parents[parent]];
}

extents extents_of(const DLTensor *shape);
extents extents_in(layout l);
bool are_equal(extents a, extents b);

/* With axes of extent 1 in front. */
extents raised(extents e, int rank);

dnnl_data_type_t type_of(const DLTensor *cells);
dnnl_data_type_t type_in(layout l);

/* NULL strides are row-major. */
layout strided(builder *b, extents e, dnnl_data_type_t type, const int64_t *strides);
layout tagged(builder *b, extents e, dnnl_data_type_t type, dnnl_format_tag_t tag);

layout layout_of(tensor t);
void *cells_of(tensor t);
tensor over(builder *b, layout l, void *cells);
tensor new_tensor(builder *b, layout l);

void execute(builder *b, const_dnnl_primitive_desc_t descriptor, int count,
             const dnnl_exec_arg_t *arguments);
void reorder(builder *b, tensor from, tensor to);

/* Each of these gives `t` itself, or a view of it, if that will do. */
tensor laid_out(builder *b, tensor t, layout l);
tensor row_major(builder *b, tensor t);
tensor converted(builder *b, tensor t, dnnl_data_type_t type); /* and row-major */
tensor reshaped(builder *b, tensor t, extents e);

/* Axis i of the result is axis order[i] of `t`. */
tensor permuted(builder *b, tensor t, const int64_t *order);
