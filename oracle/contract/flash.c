#include "oracle/contract/flash.h"

#include "lib/ref/terms.h"

enum {
    MOST_STEPS_BETWEEN = 8,
    ROUNDINGS_OF_LSE = 3, /* It is summed, and may change its base on the way there and back. */
};

/* The softmax that gives a written matmul its left operand, past masks, casts and moves; or NULL.
 */
static const ls_node *softmax_before(const ls_graph *graph, const ls_node *product) {
    if (product->op != LS_OP_MATMUL || ls_node_is_step(product))
        return NULL;
    const ls_node *node = &graph->nodes[ls_graph_operand(graph, product, 0)];
    for (int steps = 0; steps < MOST_STEPS_BETWEEN && node->op != LS_OP_SOFTMAX; steps++) {
        size_t parent = 0;
        if (node->op == LS_OP_WHERE)
            parent = ls_op_is_source(graph->nodes[ls_graph_operand(graph, node, 1)].op) ? 2 : 1;
        else if (node->op != LS_OP_CAST && !ls_op_moves(node->op))
            return NULL;
        node = &graph->nodes[ls_graph_operand(graph, node, parent)];
    }
    return node->op == LS_OP_SOFTMAX ? node : NULL;
}

static bool is_adjoint_of_weights(const node_contract *rules, const ls_graph *graph,
                                  const ls_node *node) {
    if (node->op != LS_OP_MATMUL || !ls_node_is_backward(node) || !may(rules, LIBERTY_ALGEBRA))
        return false;
    const ls_node *product = ls_graph_node(graph, node->backward.forward_id);
    return softmax_before(graph, product) &&
           ls_shape_count(&node->shape) ==
               ls_shape_count(&graph->nodes[ls_graph_operand(graph, product, 0)].shape);
}

static bool may_overflow_undivided(const node_contract *rules, const ls_graph *graph,
                                   const ls_node *node, ls_tensor *const *values) {
    const ls_node *softmax = softmax_before(graph, node);
    if (!softmax || !may(rules, LIBERTY_ALGEBRA))
        return false;
    const ls_tensor *v = values[ls_graph_operand(graph, node, 1)];
    double most =
        FLT_MAX / (double)ls_ref_term_count(softmax->op, &softmax->attrs, &softmax->shape);
    for (int64_t i = 0; i < v->count; i++)
        if (isfinite(v->cells[i]) && fabsf(v->cells[i]) > most)
            return true;
    return false;
}

static bool may_come_from_lse(const node_contract *rules, const ls_graph *graph,
                              const ls_node *node) {
    if (node->op != LS_OP_SOFTMAX || !graph->tapes || !may(rules, LIBERTY_ALGEBRA))
        return false;
    if (ls_node_is_backward(node))
        return ls_graph_node(graph, node->backward.forward_id)->op == LS_OP_ATTENTION;
    for (const ls_node *later = node; later < graph->nodes + graph->node_count; later++)
        if (softmax_before(graph, later) == node)
            return true;
    return false;
}

/* How far one rounding of the logarithm moves a weight, as a share of it. */
static double rounding_of_lse(float x, float weight) {
    return weight > 0 ? ROUNDOFF * fabs(x - log((double)weight)) : 0;
}

static void allow_inexact_sums(const ls_tensor *left, const ls_tensor *right, const ls_tensor *own,
                               allowed *out) {
    for (int64_t cell = 0; cell < own->count; cell++) {
        ls_ref_factors at = ls_ref_factors_of(&left->shape, &right->shape, &own->shape, cell);
        double size = 0;
        for (int64_t k = 0; k < at.terms; k++)
            size +=
                fabs((double)left->cells[at.left + k] * right->cells[at.right + k * at.right_step]);
        if (isfinite(size))
            out[cell] = moved_by(out[cell], (sqrt((double)at.terms) + 2) * ROUNDOFF * size);
    }
}

void allow_flash(const node_contract *rules, const ls_graph *graph, const ls_node *node,
                 ls_tensor *const *values, allowed *out) {
    const ls_tensor *own = values[node - graph->nodes];
    if (may_overflow_undivided(rules, graph, node, values))
        for (int64_t i = 0; i < own->count; i++)
            out[i] = EVERYTHING;
    if (is_adjoint_of_weights(rules, graph, node))
        allow_inexact_sums(values[ls_graph_operand(graph, node, 0)],
                           values[ls_graph_operand(graph, node, 1)], own, out);
    if (!may_come_from_lse(rules, graph, node))
        return;
    const float *x = values[ls_graph_operand(graph, node, 0)]->cells;
    for (int64_t i = 0; i < own->count; i++) {
        double share = expm1(ROUNDINGS_OF_LSE * rounding_of_lse(x[i], own->cells[i]));
        if (share > 0)
            out[i] = share < 1 ? moved_by(out[i], share * out[i].high) : EVERYTHING;
    }
}

void add_noise_of_flash(const node_contract *rules, const ls_graph *graph, const ls_node *node,
                        ls_tensor *const *values, float *noise) {
    const ls_tensor *own = values[node - graph->nodes];
    if (may_overflow_undivided(rules, graph, node, values))
        for (int64_t i = 0; i < own->count; i++)
            noise[i] = INFINITY;
    if (!may_come_from_lse(rules, graph, node))
        return;
    const float *x = values[ls_graph_operand(graph, node, 0)]->cells;
    for (int64_t i = 0; i < own->count; i++)
        noise[i] += (float)(rounding_of_lse(x[i], own->cells[i]) * own->cells[i]);
}
