#include "lib/ir/verify.h"

#include "lib/ir/infer.h"
#include "lib/tensor/error.h"

#include <inttypes.h>

typedef struct family {
    const ls_graph *graph;
    const ls_node *node;
} family;

static const ls_shape *parent_shape(const void *context, size_t parent) {
    const family *of = context;
    return &of->graph->nodes[of->node->parents.items[parent]].shape;
}

static ls_status check_position(size_t index, const ls_node *node, ls_error *error) {
    if (index == 0 && node->op != LS_OP_INPUT)
        return ls_fail(error, LS_MISPLACED_INPUT, "the first node must be the input");
    if (index > 0 && node->op == LS_OP_INPUT)
        return ls_fail(error, LS_MISPLACED_INPUT,
                       "only the first node is an input; make this one a param");
    return LS_OK;
}

static ls_status check_parents(size_t index, const ls_node *node, ls_error *error) {
    for (size_t i = 0; i < node->parents.length; i++)
        if ((uint64_t)node->parents.items[i] >= index)
            return ls_fail(error, LS_BAD_PARENT, "parent %zu of %zu is not an earlier node", i + 1,
                           node->parents.length);
    return LS_OK;
}

static ls_status check_value_count(const ls_node *node, const ls_shape *shape, ls_error *error) {
    if (!ls_op_is_source(node->op) || node->value_count == LS_ANY_COUNT ||
        node->value_count == ls_shape_count(shape))
        return LS_OK;
    return ls_fail(error, LS_VALUE_COUNT,
                   "shape %s has a cell count of %" PRId64 ", but the data is for %" PRId64,
                   ls_shape_format(shape).text, ls_shape_count(shape), node->value_count);
}

static ls_status check_declared(const ls_shape *declared, const ls_shape *inferred,
                                ls_error *error) {
    if (ls_shape_equal(declared, inferred))
        return LS_OK;
    return ls_fail(error, LS_SHAPE_MISMATCH, "the declared shape is %s, but the result's is %s",
                   ls_shape_format(declared).text, ls_shape_format(inferred).text);
}

ls_status ls_verify_written(const ls_graph *graph, size_t index, const ls_node *node,
                            ls_shape *shape, ls_error *error) {
    family of = {graph, node};
    ls_application application = {node->op, &node->attrs, node->parents.length, parent_shape, &of};
    ls_shape declared = {0};

    ls_status status = check_position(index, node, error);
    if (status == LS_OK)
        status = ls_check_arity(node->op, node->parents.length, error);
    if (status == LS_OK)
        status = check_parents(index, node, error);
    if (status == LS_OK)
        status = ls_check_written_shapes(node->op, &node->attrs, error);
    if (status == LS_OK && node->has_declared)
        status = ls_shape_from_list(&declared, node->declared, error);
    if (status == LS_OK)
        status = ls_infer(&application, shape, error);
    if (status == LS_OK)
        status = check_value_count(node, shape, error);
    if (status == LS_OK && node->has_declared)
        status = check_declared(&declared, shape, error);
    if (status == LS_OK && node->refusal)
        status = ls_fail(error, node->refusal->kind, "%s", node->refusal->message);
    return ls_blame(error, node->id, status);
}

static ls_status check_exact_parents(const ls_graph *graph, const ls_node *node, ls_error *error) {
    for (size_t i = 0; i < node->parents.length; i++) {
        const ls_shape *shape = &graph->nodes[node->parents.items[i]].shape;
        if (!ls_shape_equal(shape, &node->shape))
            return ls_fail(error, LS_SHAPE_MISMATCH, "parent %zu has shape %s, but must have %s",
                           i + 1, ls_shape_format(shape).text, ls_shape_format(&node->shape).text);
    }
    return LS_OK;
}

ls_status ls_verify_node(const ls_graph *graph, size_t index, ls_error *error) {
    const ls_node *node = &graph->nodes[index];
    ls_shape inferred;
    ls_status status = ls_verify_written(graph, index, node, &inferred, error);
    if (status == LS_OK)
        status = check_declared(&node->shape, &inferred, error);
    if (status == LS_OK && ls_op_is_elementwise(node->op))
        status = check_exact_parents(graph, node, error);
    return ls_blame(error, node->id, status);
}

ls_status ls_verify_graph(const ls_graph *graph, ls_error *error) {
    if (graph->node_count == 0)
        return ls_fail(error, LS_MISPLACED_INPUT, "the graph is empty: it has no input");
    ls_status status = LS_OK;
    for (size_t index = 0; status == LS_OK && index < graph->node_count; index++)
        status = ls_verify_node(graph, index, error);
    return status;
}
