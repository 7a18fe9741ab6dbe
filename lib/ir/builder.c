#include "lib/ir/builder.h"

#include "lib/ir/gradient/gradient.h"
#include "lib/ir/verify.h"
#include "lib/tensor/error.h"
#include "lib/tensor/tensor.h"

#include <stdlib.h>

ls_graph *ls_graph_new(ls_error *error) {
    ls_graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        ls_out_of_memory(error);
    return graph;
}

void ls_graph_free(ls_graph *graph) {
    if (graph)
        ls_arena_free(&graph->arena);
    free(graph);
}

static bool own_list(ls_graph *graph, ls_list *list) {
    if (list->length == 0)
        return true;
    list->items = ls_arena_copy(&graph->arena, list->items, list->length, sizeof *list->items);
    return list->items != NULL;
}

/* Appends a copy of `node` and of its attributes. */
static bool append(ls_graph *graph, const ls_node *node) {
    ls_node *nodes = ls_arena_grow(&graph->arena, graph->nodes, graph->node_count, sizeof *nodes);
    if (!nodes)
        return false;
    graph->nodes = nodes;
    ls_node *copy = &nodes[graph->node_count];
    *copy = *node;
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_op_takes(node->op, key) && ls_key_is_list(key) &&
            !own_list(graph, &copy->attrs.of[key].list))
            return false;
    if (!own_list(graph, &copy->declared))
        return false;
    graph->node_count++;
    return true;
}

/* Points each of `parents` that is not of the node's shape at a new implicit broadcast of it. */
static bool broadcast_parents(ls_graph *graph, const ls_node *node, int64_t *parents) {
    for (size_t i = 0; i < node->parents.length; i++) {
        if (ls_shape_equal(&graph->nodes[parents[i]].shape, &node->shape))
            continue;
        ls_node implicit = {.op = LS_OP_BROADCAST_TO,
                            .within = node->within,
                            .implicit = true,
                            .id = node->id,
                            .parents = {1, &parents[i]},
                            .attrs.of[LS_KEY_SHAPE].list = ls_shape_as_list(&node->shape),
                            .shape = node->shape,
                            .backward.forward_id = node->backward.forward_id};
        implicit.shape.type = graph->nodes[parents[i]].shape.type;
        if (!own_list(graph, &implicit.parents) || !append(graph, &implicit))
            return false;
        parents[i] = (int64_t)graph->node_count - 1;
    }
    return true;
}

/* Appends the steps of a well-formed composite, and notes which of them is its result. */
static bool append_steps(ls_graph *graph, ls_node *composite) {
    ls_expansion e;
    ls_node_expand(graph, composite, &e);
    int64_t index_of[LS_FIRST_STEP + LS_MOST_EXPANDED_STEPS] = {0};
    for (size_t i = 0; i < composite->parents.length; i++)
        index_of[i] = composite->parents.items[i];
    for (int i = 0; i < e.step_count; i++) {
        const ls_expanded_step *step = &e.steps[i];
        int64_t *parents = ls_arena_new(&graph->arena, step->parent_count, sizeof *parents);
        bool is_const = step->op == LS_OP_CONST;
        float *cells = ls_arena_new(
            &graph->arena, is_const ? (size_t)ls_shape_count(&step->shape) : 0, sizeof *cells);
        ls_node node = {step->op,
                        composite->op,
                        .id = composite->id,
                        .parents = {step->parent_count, parents},
                        .attrs = step->attrs,
                        .value_count = LS_ANY_COUNT,
                        .cells = cells,
                        .shape = step->shape};
        if (!parents || !cells)
            return false;
        if (is_const)
            ls_fill_const(&e, step, cells);
        for (size_t k = 0; k < step->parent_count; k++)
            parents[k] = index_of[step->parents[k]];
        if ((ls_op_is_elementwise(node.op) && !broadcast_parents(graph, &node, parents)) ||
            !append(graph, &node))
            return false;
        index_of[LS_FIRST_STEP + i] = (int64_t)graph->node_count - 1;
    }
    composite->result = index_of[e.result];
    return true;
}

static bool append_entry(ls_graph *graph, const ls_tape *tape, ls_entry *entry, int64_t id) {
    int64_t *parents = ls_arena_new(&graph->arena, entry->parents.length, sizeof *parents);
    if (!parents)
        return false;
    for (size_t i = 0; i < entry->parents.length; i++)
        parents[i] = tape->entries[entry->parents.items[i]].index;
    ls_node node = {entry->op,
                    LS_OP_GRADIENT,
                    .id = id,
                    .parents = {entry->parents.length, parents},
                    .attrs = *entry->attrs,
                    .value_count = LS_ANY_COUNT,
                    .cells = entry->cells,
                    .shape = entry->shape,
                    .backward = entry->backward};
    node.backward.extreme = tape->entries[entry->backward.extreme].index;
    if ((ls_op_is_elementwise(node.op) && !broadcast_parents(graph, &node, parents)) ||
        !append(graph, &node))
        return false;
    entry->index = (int64_t)graph->node_count - 1;
    return true;
}

/* Appends the steps of a gradient that no earlier one has, and notes which is its result. A refusal
 * appends none, and stays with the node. */
static ls_status append_backward_steps(ls_graph *graph, ls_node *gradient, ls_error *error) {
    ls_tape *tape = NULL;
    ls_var result = 0;
    ls_error refusal;
    ls_status status = ls_record_gradient(graph, gradient, &tape, &result, &refusal);
    if (ls_is_refusal(status)) {
        gradient->refusal = ls_arena_copy(&graph->arena, &refusal, 1, sizeof refusal);
        ls_error_set(error, status, "%s", refusal.message);
        return gradient->refusal ? ls_blame(error, gradient->id, status) : LS_OUT_OF_MEMORY;
    }
    ls_list missing = status == LS_OK ? ls_missing_entries(tape, result) : (ls_list){0};
    if (!missing.items)
        return LS_OUT_OF_MEMORY;
    for (size_t i = 0; i < missing.length; i++)
        if (!append_entry(graph, tape, &tape->entries[missing.items[i]], gradient->id))
            return LS_OUT_OF_MEMORY;
    gradient->result = tape->entries[result].index;
    return LS_OK;
}

ls_status ls_graph_record(ls_graph *graph, const ls_node *written, bool keep_refused,
                          ls_error *error) {
    int64_t *parents = ls_arena_new(&graph->arena, written->parents.length, sizeof *parents);
    size_t *index_of =
        ls_arena_grow(&graph->arena, graph->index_of, graph->id_count, sizeof *index_of);
    if (!parents || !index_of)
        return ls_out_of_memory(error);
    graph->index_of = index_of;
    for (size_t i = 0; i < written->parents.length; i++) {
        uint64_t id = (uint64_t)written->parents.items[i];
        parents[i] = id < graph->id_count ? (int64_t)index_of[id] : -1;
    }

    ls_node node = *written;
    node.id = (int64_t)graph->id_count;
    node.parents.items = parents;
    ls_status status = ls_verify_written(graph, graph->node_count, &node, &node.shape, error);
    size_t node_count = graph->node_count;
    if (status == LS_OK && node.op == LS_OP_GRADIENT)
        status = append_backward_steps(graph, &node, error);
    if (status != LS_OK && status != LS_OUT_OF_MEMORY && !keep_refused)
        return status;

    bool broadcasts = status == LS_OK && ls_op_is_elementwise(node.op);
    bool expands = status == LS_OK && ls_op_is_composite(node.op) && ls_ops[node.op].expand;
    if (status == LS_OUT_OF_MEMORY || (broadcasts && !broadcast_parents(graph, &node, parents)) ||
        (expands && !append_steps(graph, &node)) || !append(graph, &node)) {
        graph->node_count = node_count;
        graph->tapes = NULL; // They may name the nodes that are gone.
        return ls_out_of_memory(error);
    }
    index_of[graph->id_count++] = graph->node_count - 1;
    return status;
}

static int64_t add_node(ls_graph *graph, const ls_node *node, ls_error *error) {
    ls_status status = graph ? ls_graph_record(graph, node, false, error)
                             : ls_fail(error, LS_BAD_ARGUMENT, "the graph is NULL");
    return status == LS_OK ? (int64_t)graph->id_count - 1 : -1;
}

static ls_node source(ls_op op, size_t rank, const int64_t *extents) {
    return (ls_node){
        .op = op, .attrs.of[LS_KEY_SHAPE].list = {rank, extents}, .value_count = LS_ANY_COUNT};
}

int64_t ls_graph_input(ls_graph *graph, size_t rank, const int64_t *extents, ls_error *error) {
    ls_node node = source(LS_OP_INPUT, rank, extents);
    return add_node(graph, &node, error);
}

int64_t ls_graph_param(ls_graph *graph, size_t rank, const int64_t *extents, ls_error *error) {
    ls_node node = source(LS_OP_PARAM, rank, extents);
    return add_node(graph, &node, error);
}

static int64_t add_const(ls_graph *graph, ls_node node, const float *cells, size_t cell_count,
                         ls_error *error) {
    if (!graph || (cell_count > 0 && !cells)) {
        ls_error_set(error, LS_BAD_ARGUMENT, "the graph or the cells are NULL");
        return -1;
    }
    node.id = (int64_t)graph->id_count;
    node.value_count = cell_count > INT64_MAX ? INT64_MAX : (int64_t)cell_count;
    // Check first: a wrong `cell_count` must not be used to read the cells.
    if (ls_verify_written(graph, graph->node_count, &node, &node.shape, error) != LS_OK)
        return -1;
    node.cells = ls_arena_copy(&graph->arena, cells, cell_count, sizeof *cells);
    if (!node.cells) {
        ls_out_of_memory(error);
        return -1;
    }
    return add_node(graph, &node, error);
}

int64_t ls_graph_const(ls_graph *graph, size_t rank, const int64_t *extents, const float *cells,
                       size_t cell_count, ls_error *error) {
    return add_const(graph, source(LS_OP_CONST, rank, extents), cells, cell_count, error);
}

int64_t ls_graph_source(ls_graph *graph, ls_op op, const ls_tensor *like, ls_error *error) {
    if (!like || !ls_op_exists(op) || !ls_op_is_source(op) ||
        (op == LS_OP_CONST && like->strided)) {
        ls_error_set(error, LS_BAD_ARGUMENT,
                     "a source is an input, a param or a const, and needs a tensor; that of a "
                     "const must have no strides");
        return -1;
    }
    ls_node node = source(op, (size_t)like->shape.rank, like->shape.extents);
    node.attrs.of[LS_KEY_TYPE].integer = like->shape.type;
    return op == LS_OP_CONST ? add_const(graph, node, like->cells, (size_t)like->count, error)
                             : add_node(graph, &node, error);
}

int64_t ls_graph_add(ls_graph *graph, ls_op op, const int64_t *parents, size_t parent_count,
                     const ls_attr *attrs, size_t attr_count, ls_error *error) {
    ls_node node = {.op = op, .parents = {parent_count, parents}};
    if (parent_count > 0 && !parents) {
        ls_error_set(error, LS_BAD_ARGUMENT, "the parents are NULL");
        return -1;
    }
    if (ls_attrs_unpack(&node.attrs, op, attrs, attr_count, error) != LS_OK)
        return -1;
    return add_node(graph, &node, error);
}
