#include "lib/ref/denote.h"

#include "lib/ir/verify.h"
#include "lib/ref/folds.h"
#include "lib/ref/indexing.h"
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

static ls_status eval_elementwise(const ls_graph *graph, const ls_node *node,
                                  ls_tensor *const *values, ls_tensor *output, ls_error *error) {
    ls_ref_state state = {node->op, &node->attrs, .output = output};
    for (size_t i = 0; i < node->parents.length; i++)
        state.parents[i] = values[ls_graph_operand(graph, node, i)];
    return ls_ref_loop(&state, output->count, error);
}

static ls_status eval_concat(const ls_node *node, ls_tensor *const *values, ls_tensor *output,
                             ls_error *error) {
    ls_status status = LS_OK;
    int64_t start = 0;
    for (size_t i = 0; status == LS_OK && i < node->parents.length; i++)
        status =
            ls_ref_concat_part(&node->attrs, values[node->parents.items[i]], &start, output, error);
    return status;
}

static ls_status eval_indexing(const ls_node *node, ls_tensor *const *values, ls_tensor *output,
                               ls_error *error) {
    const ls_tensor *parents[LS_MOST_EXPANDED_PARENTS];
    for (size_t i = 0; i < node->parents.length; i++)
        parents[i] = values[node->parents.items[i]];
    return ls_ref_index(node->op, &node->attrs, parents, node->parents.length, output, error);
}

static ls_status eval_node(const ls_graph *graph, const ls_node *node, const ls_tensor *bound,
                           ls_tensor *const *values, ls_tensor *output, ls_error *error) {
    switch (ls_ops[node->op].rule) {
    case LS_RULE_SOURCE:
        return eval_source(node, bound, output, error);
    case LS_RULE_ELEMENTWISE:
        return eval_elementwise(graph, node, values, output, error);
    case LS_RULE_SCALAR:
    case LS_RULE_REDUCE:
    case LS_RULE_NORMALISE:
    case LS_RULE_LOCATE:
    case LS_RULE_SCAN:
    case LS_RULE_MATMUL:
        return ls_ref_fold(node, values, output, error);
    case LS_RULE_CONCAT:
        return eval_concat(node, values, output, error);
    case LS_RULE_PAD:
    case LS_RULE_GATHER:
    case LS_RULE_SCATTER:
        return eval_indexing(node, values, output, error);
    case LS_RULE_WINDOWS:
    case LS_RULE_RESHAPE:
    case LS_RULE_FLATTEN:
    case LS_RULE_BROADCAST:
    case LS_RULE_SWAP:
    case LS_RULE_PERMUTE:
    case LS_RULE_SLICE:
        return ls_ref_move(node->op, &node->attrs, values[node->parents.items[0]], output, error);
    case LS_RULE_COMPOSITE:
        break;
    }
    return ls_ref_move(LS_OP_RESHAPE, &node->attrs, values[node->result], output, error);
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
    status = eval_node(graph, node, bound, values, values[index], error);
    fesetenv(&callers);
    for (int64_t i = 0; node->shape.type == LS_I64 && status == LS_OK && i < values[index]->count;
         i++)
        if (ls_integer_of(values[index]->cells[i]) == LS_I64_OVERFLOW)
            status = ls_past_32_bits(error);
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
