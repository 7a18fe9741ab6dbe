/* The IR: nodes in order, each with its shape. All parents of an elementwise node have exactly
 * the node's shape; where the written parents do not, implicit broadcast_to nodes stand between.
 *
 * The steps of a composite stand before it as nodes of their own, and the composite only passes on
 * the value of one of them. So do those of a gradient, which may also read the steps of an earlier
 * gradient.
 *
 * An *index* is a position in `nodes`. An *id* counts written nodes only, and is what the public
 * API and errors speak of. */
#pragma once

#include "lib/ir/infer.h"
#include "lib/tensor/arena.h"

#define LS_ANY_COUNT INT64_C(-1)

/* What a contract must know of a step of a backward graph, beyond its op. */
typedef enum ls_step_role {
    LS_STEP_PLAIN,
    LS_STEP_TOTAL,      /* It adds a term to the gradient of a node that has several readers. */
    LS_STEP_RECOMPUTED, /* It is a step of the forward op's expansion. */
    LS_STEP_EXACT,      /* No rewrite moves it, since the power of a negative base depends on it. */
    LS_STEP_KINK,       /* It is a comparison for which either result is right at a tie. */
    LS_STEP_SHARES,     /* It is each term's share in `extreme`, which ties may split in any way. */
} ls_step_role;

typedef struct ls_backward {
    ls_step_role role;
    int64_t forward_id; /* The written node that the step helps to differentiate. */
    int64_t extreme;    /* The index of a reduce_max or a reduce_min. */
} ls_backward;

typedef struct ls_node {
    ls_op op;
    ls_op within; /* The composite that this node is a step of, or LS_OP_INPUT for none. */
    bool implicit;
    bool has_declared;
    int64_t id;      /* An implicit node or a step has the id of the node that it serves. */
    ls_list parents; /* By index. */
    int64_t result;  /* The index of the step that gives a composite its value. */
    ls_attrs attrs;
    ls_list declared;    /* The shape written after `->`. */
    int64_t value_count; /* The number of cells that a source's data requires, or LS_ANY_COUNT. */
    const float *cells;  /* A const's payload. */
    ls_shape shape;
    ls_backward backward;    /* Only for a step of a gradient. */
    const ls_error *refusal; /* Why a gradient has no steps though its parents fit, or NULL. */
} ls_node;

struct ls_graph {
    ls_arena arena;
    ls_node *nodes;
    size_t node_count;
    size_t *index_of; /* by id */
    size_t id_count;
    struct ls_tape *tapes; /* The backward graphs, which gradients of the same ys share. */
    size_t entry_count;    /* On all the tapes. */
};

static inline ls_node *ls_graph_node(const ls_graph *graph, int64_t id) {
    return &graph->nodes[graph->index_of[id]];
}

/* The index of a node's parent as it was written, from behind any implicit broadcast. */
static inline size_t ls_graph_operand(const ls_graph *graph, const ls_node *node, size_t parent) {
    size_t index = (size_t)node->parents.items[parent];
    return graph->nodes[index].implicit ? (size_t)graph->nodes[index].parents.items[0] : index;
}

/* The type that an op node computes in. */
static inline ls_type ls_operand_type(const ls_graph *graph, const ls_node *node) {
    return graph->nodes[node->parents.items[ls_op_typed_parent(node->op)]].shape.type;
}

static inline bool ls_node_is_step(const ls_node *node) {
    return node->within != LS_OP_INPUT;
}

/* Whether a node's rounding counts. The other steps only decide something. */
static inline bool ls_role_rounds(ls_step_role role) {
    return role == LS_STEP_PLAIN || role == LS_STEP_TOTAL || role == LS_STEP_RECOMPUTED;
}

static inline bool ls_node_is_backward(const ls_node *node) {
    return node->within == LS_OP_GRADIENT;
}

/* The indices of the nodes whose values a runtime reads to compute this one. */
static inline ls_list ls_node_reads(const ls_node *node) {
    return ls_op_is_composite(node->op) ? (ls_list){1, &node->result} : node->parents;
}

/* The shape of a node's parent as it was written, for an ls_application. */
typedef struct ls_node_in_graph {
    const ls_graph *graph;
    const ls_node *node;
} ls_node_in_graph;

static inline const ls_shape *ls_operand_shape(const void *node_in_graph, size_t parent) {
    const ls_node_in_graph *of = node_in_graph;
    return &of->graph->nodes[ls_graph_operand(of->graph, of->node, parent)].shape;
}

/* The expansion of a well-formed node whose op has one. */
static inline void ls_node_expand(const ls_graph *graph, const ls_node *node, ls_expansion *e) {
    ls_expand(&(ls_application){node->op, &node->attrs, node->parents.length, ls_operand_shape,
                                &(ls_node_in_graph){graph, node}},
              &node->shape, e);
}
