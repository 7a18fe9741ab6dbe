#include "lib/ref/denote.h"

#include "lib/ir/verify.h"
#include "lib/ref/folds.h"
#include "lib/ref/loop.h"
#include "lib/ref/shape_ops.h"
#include "lib/tensor/error.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

static ls_status eval_source(const ls_node *node, const ls_tensor *bound, ls_tensor *output,
                             ls_error *error) {
    const float *cells = node->cells;
    if (ls_op_is_bound(node->op)) {
        if (!bound || bound->strided || !ls_shape_equal(&bound->shape, &node->shape))
            return ls_fail(error, LS_SHAPE_MISMATCH, "needs a row-major tensor of shape %s",
                           ls_shape_format(&node->shape).text);
        cells = bound->cells;
    }
    if (output->count > 0)
        memcpy(output->cells, cells, (size_t)output->count * sizeof *cells);
    return LS_OK;
}

static ls_status eval_op(const ls_graph *graph, const ls_node *node, ls_tensor *const *values,
                         ls_tensor *output, ls_error *error) {
    const ls_tensor *first = values[ls_graph_operand(graph, node, 0)];
    const ls_tensor *last = values[ls_graph_operand(graph, node, node->parents.length - 1)];

    if (ls_op_is_elementwise(node->op)) {
        ls_ref_state state = {node->op, &node->attrs, first, last, output};
        return ls_ref_loop(&state, output->count, error);
    }
    if (node->op == LS_OP_SUM)
        return ls_ref_sum(first, output, error);
    if (ls_ops[node->op].rule == LS_RULE_REDUCE)
        return ls_ref_reduce(node->op, &node->attrs, first, output, error);
    if (ls_ops[node->op].rule == LS_RULE_NORMALISE)
        return ls_ref_softmax(node->op, &node->attrs, first, output, error);
    if (node->op == LS_OP_MATMUL)
        return ls_ref_matmul(first, last, output, error);
    if (node->op != LS_OP_CONCAT)
        return ls_ref_move(node->op, &node->attrs, first, output, error);

    ls_status status = LS_OK;
    int64_t start = 0;
    for (size_t i = 0; status == LS_OK && i < node->parents.length; i++)
        status = ls_ref_concat_part(&node->attrs, values[ls_graph_operand(graph, node, i)], &start,
                                    output, error);
    return status;
}

ls_status ls_ref_eval_at(const ls_graph *graph, size_t index, const ls_tensor *bound,
                         ls_tensor **values, ls_error *error) {
    const ls_node *node = &graph->nodes[index];
    ls_status status = ls_verify_node(graph, index, error);
    if (status != LS_OK || node->implicit)
        return status;
    values[index] = ls_tensor_allocate(&node->shape, error);
    if (!values[index])
        return ls_blame(error, node->id, LS_OUT_OF_MEMORY);

    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    status = ls_op_is_source(node->op) ? eval_source(node, bound, values[index], error)
                                       : eval_op(graph, node, values, values[index], error);
    fesetenv(&callers);
    return ls_blame(error, node->id, status);
}

ls_tensor **ls_ref_denote(const ls_graph *graph, const ls_tensor *const *inputs, ls_error *error) {
    if (ls_verify_graph(graph, error) != LS_OK)
        return NULL;
    ls_tensor **values = calloc(graph->node_count, sizeof(ls_tensor *));
    if (!values) {
        ls_out_of_memory(error);
        return NULL;
    }
    for (size_t index = 0; index < graph->node_count; index++) {
        const ls_tensor *bound = ls_op_is_bound(graph->nodes[index].op) ? *inputs++ : NULL;
        if (ls_ref_eval_at(graph, index, bound, values, error) != LS_OK) {
            ls_ref_values_free(graph, values);
            return NULL;
        }
    }
    return values;
}

void ls_ref_values_free(const ls_graph *graph, ls_tensor **values) {
    for (size_t index = 0; values && index < graph->node_count; index++)
        ls_tensor_free(values[index]);
    free(values);
}
