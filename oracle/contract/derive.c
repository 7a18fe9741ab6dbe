#include "oracle/contract/derive.h"

#include "lib/ref/shape_ops.h"
#include "lib/ref/terms.h"
#include "oracle/contract/elementwise.h"
#include "oracle/contract/softmax.h"
#include "oracle/contract/sums.h"

#include <stdlib.h>

typedef struct operand {
    const ls_shape *shape;
    const allowed *sets;
} operand;

/* One node that has cells. */
typedef struct task {
    leave l;
    const ls_graph *graph;
    const ls_node *node;
    allowed *const *sets;
    allowed *out;
    int64_t count;
} task;

static operand operand_of(const task *t, size_t parent) {
    size_t index = ls_graph_operand(t->graph, t->node, parent);
    return (operand){&t->graph->nodes[index].shape, t->sets[index]};
}

static allowed broadcast_cell(const task *t, operand from, int64_t cell) {
    if (ls_shape_equal(from.shape, &t->node->shape))
        return from.sets[cell];
    ls_ref_coordinates at = ls_ref_coordinates_of(&t->node->shape, cell);
    return from.sets[ls_ref_broadcast_index(from.shape, &t->node->shape, &at)];
}

static void derive_elementwise(const task *t) {
    operand left = operand_of(t, 0);
    operand right = operand_of(t, t->node->parents.length - 1);
    for (int64_t cell = 0; cell < t->count; cell++)
        t->out[cell] = allowed_elementwise(&t->l, &t->node->attrs, broadcast_cell(t, left, cell),
                                           broadcast_cell(t, right, cell));
}

static void derive_move(const task *t) {
    operand from = operand_of(t, 0);
    for (int64_t cell = 0; cell < t->count; cell++)
        t->out[cell] =
            loosened(&t->l, from.sets[ls_ref_source_index(t->node->op, &t->node->attrs, from.shape,
                                                          &t->node->shape, cell)]);
}

static void derive_concat(const task *t) {
    int axis = ls_ref_axis(t->node->attrs.of[LS_KEY_AXIS].integer, t->node->shape.rank);
    int64_t start = 0;
    for (size_t i = 0; i < t->node->parents.length; i++) {
        operand part = operand_of(t, i);
        for (int64_t cell = 0, count = ls_shape_count(part.shape); cell < count; cell++) {
            ls_ref_coordinates at = ls_ref_coordinates_of(part.shape, cell);
            at.at[axis] += start;
            t->out[ls_ref_index_of(&t->node->shape, &at)] = loosened(&t->l, part.sets[cell]);
        }
        start += part.shape->extents[axis];
    }
}

static allowed finish_fold(const task *t, allowed result) {
    return loosened(&t->l, widened(result, t->l.terms->bounds[t->l.op]));
}

static bool derive_matmul(const task *t) {
    operand left = operand_of(t, 0);
    operand right = operand_of(t, 1);
    allowed *terms = calloc((size_t)left.shape->extents[left.shape->rank - 1] + 1, sizeof *terms);
    for (int64_t cell = 0; terms && cell < t->count; cell++) {
        ls_ref_factors factors = ls_ref_factors_of(left.shape, right.shape, &t->node->shape, cell);
        for (int64_t k = 0; k < factors.terms; k++)
            terms[k] = allowed_step(&t->l, LS_OP_MUL, left.sets[factors.left + k],
                                    right.sets[factors.right + k * factors.right_step]);
        t->out[cell] = finish_fold(t, allowed_sum(&t->l, terms, factors.terms));
    }
    free(terms);
    return terms != NULL;
}

static allowed reduce_line(const leave *l, const allowed *terms, int64_t count) {
    if (l->op == LS_OP_REDUCE_MAX || l->op == LS_OP_REDUCE_MIN)
        return allowed_extreme(l, l->op == LS_OP_REDUCE_MAX ? LS_OP_MAX : LS_OP_MIN, terms, count);
    return (l->op == LS_OP_REDUCE_MEAN ? allowed_mean : allowed_sum)(l, terms, count);
}

static bool derive_lines(const task *t) {
    operand from = operand_of(t, 0);
    bool normalises = ls_ops[t->l.op].rule == LS_RULE_NORMALISE;
    ls_ref_split split = ls_ref_split_of(t->l.op, &t->node->attrs, from.shape);
    int64_t count = ls_shape_count(&split.reduced);
    int64_t lines = ls_shape_count(&split.kept);
    allowed *terms = calloc((size_t)count * (1 + (size_t)normalises) + 1, sizeof *terms);
    for (int64_t line = 0; terms && line < lines; line++) {
        for (int64_t i = 0; i < count; i++)
            terms[i] = from.sets[ls_ref_term_index(&split, line, i)];
        if (!normalises) {
            t->out[line] = finish_fold(t, reduce_line(&t->l, terms, count));
            continue;
        }
        allow_softmax(&t->l, terms, count, terms + count);
        for (int64_t i = 0; i < count; i++)
            t->out[ls_ref_term_index(&split, line, i)] = terms[i];
    }
    free(terms);
    return terms != NULL;
}

static bool derive_node(const task *t, const ls_tensor *value) {
    ls_op op = t->l.op;
    if (op == LS_OP_MATMUL)
        return derive_matmul(t);
    if (op == LS_OP_SUM)
        *t->out = finish_fold(
            t, allowed_sum(&t->l, operand_of(t, 0).sets, ls_shape_count(operand_of(t, 0).shape)));
    else if (ls_op_folds(op))
        return derive_lines(t);
    else if (ls_op_is_elementwise(op))
        derive_elementwise(t);
    else if (op == LS_OP_CONCAT)
        derive_concat(t);
    else if (!ls_op_is_source(op))
        derive_move(t);
    for (int64_t cell = 0; ls_op_is_source(op) && cell < t->count; cell++)
        t->out[cell] = loosened(&t->l, only_word(value->cells[cell]));
    return true;
}

static bool computes(ls_op op) {
    return ls_op_folds(op) ||
           (ls_op_is_elementwise(op) && op != LS_OP_DETACH && op != LS_OP_KEEP_LEFT);
}

enum {
    AFTER_ONE = 1, /* the node is, or comes from, one that computes */
    BEFORE_ONE = 2,
    CHAINED = 4,
};

static void find_chains(const ls_graph *graph, uint8_t *marks) {
    for (size_t index = 0; index < graph->node_count; index++) {
        const ls_node *node = &graph->nodes[index];
        for (size_t i = 0; i < node->parents.length; i++)
            marks[index] |= marks[node->parents.items[i]] & AFTER_ONE;
        if (computes(node->op))
            marks[index] = marks[index] ? AFTER_ONE | CHAINED : AFTER_ONE;
    }
    for (size_t index = graph->node_count; index-- > 0;) {
        const ls_node *node = &graph->nodes[index];
        if (computes(node->op) && marks[index] & BEFORE_ONE)
            marks[index] |= CHAINED;
        for (size_t i = 0;
             (computes(node->op) || marks[index] & BEFORE_ONE) && i < node->parents.length; i++)
            marks[node->parents.items[i]] |= BEFORE_ONE;
    }
}

/* The terms of the longest sum that the node is, or that comes just before it. */
static double count_terms(const ls_graph *graph, const ls_node *node, const double *terms) {
    double most = 0;
    for (size_t i = 0; i < node->parents.length; i++)
        most = fmax(most, terms[node->parents.items[i]]);
    if (!ls_op_folds(node->op))
        return computes(node->op) && ls_ops[node->op].arity == 1 && node->op != LS_OP_NEG ? 0
                                                                                          : most;
    const ls_shape *first = &graph->nodes[node->parents.items[0]].shape;
    if (node->op == LS_OP_MATMUL)
        return (double)first->extents[first->rank - 1];
    return (double)ls_shape_count(first) / fmax((double)ls_shape_count(&node->shape), 1);
}

bool derive(derivation *made, const contract *terms, const ls_graph *graph,
            ls_tensor *const *values) {
    *made = (derivation){0};
    made->sets = ls_arena_new(&made->arena, graph->node_count, sizeof(allowed *));
    uint8_t *marks = ls_arena_new(&made->arena, graph->node_count, 1);
    double *summed = ls_arena_new(&made->arena, graph->node_count, sizeof *summed);
    if (!made->sets || !marks || !summed)
        return false;
    find_chains(graph, marks);
    for (size_t index = 0; index < graph->node_count; index++) {
        const ls_node *node = &graph->nodes[index];
        int64_t count = ls_shape_count(&node->shape);
        summed[index] = count_terms(graph, node, summed);
        if (node->implicit || count == 0)
            continue;
        made->sets[index] = ls_arena_new(&made->arena, (size_t)count, sizeof(allowed));
        task t = {{terms, node->op, marks[index] & CHAINED, summed[index]},
                  graph,
                  node,
                  made->sets,
                  made->sets[index],
                  count};
        if (!t.out || !derive_node(&t, values[index]))
            return false;
    }
    return true;
}

void derivation_free(derivation *made) {
    ls_arena_free(&made->arena);
    made->sets = NULL;
}
