#include "oracle/contract/derive.h"

#include "lib/ref/shape_ops.h"
#include "lib/ref/terms.h"
#include "oracle/contract/cursor.h"
#include "oracle/contract/elementwise.h"
#include "oracle/contract/matmul.h"
#include "oracle/contract/softmax.h"
#include "oracle/contract/sums.h"

#include <stdlib.h>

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

/* An op that moves cells, or the broadcast of an operand. */
typedef struct move {
    ls_op op;
    const ls_node *node;
    const ls_shape *from;
} move;

static int64_t source_of(const void *context, int64_t cell) {
    const move *m = context;
    return ls_ref_source_index(m->op, &m->node->attrs, m->from, &m->node->shape, cell);
}

static cursor sources_of(const task *t, ls_op op, operand from) {
    return cursor_start(&t->node->shape, source_of, &(move){op, t->node, from.shape});
}

static void derive_elementwise(const task *t) {
    operand left = operand_of(t, 0);
    operand right = operand_of(t, t->node->parents.length - 1);
    cursor in_left = sources_of(t, LS_OP_BROADCAST_TO, left);
    cursor in_right = sources_of(t, LS_OP_BROADCAST_TO, right);
    for (int64_t cell = 0; cell < t->count; cell++)
        t->out[cell] = allowed_elementwise(&t->l, &t->node->attrs, left.sets[cursor_next(&in_left)],
                                           right.sets[cursor_next(&in_right)]);
}

static void derive_move(const task *t) {
    operand from = operand_of(t, 0);
    cursor source = sources_of(t, t->node->op, from);
    for (int64_t cell = 0; cell < t->count; cell++)
        t->out[cell] = loosened(&t->l, from.sets[cursor_next(&source)]);
}

static void derive_concat(const task *t) {
    const ls_shape *shape = &t->node->shape;
    int axis = ls_ref_axis(t->node->attrs.of[LS_KEY_AXIS].integer, shape->rank);
    int64_t blocks = 1;
    for (int before = 0; before < axis; before++)
        blocks *= shape->extents[before];
    allowed *out = t->out;
    for (size_t i = 0; i < t->node->parents.length; i++) {
        operand part = operand_of(t, i);
        int64_t length = ls_shape_count(part.shape) / blocks;
        for (int64_t block = 0; block < blocks; block++)
            for (int64_t cell = 0; cell < length; cell++)
                out[block * (t->count / blocks) + cell] =
                    loosened(&t->l, part.sets[block * length + cell]);
        out += length;
    }
}

static allowed finish_fold(const task *t, allowed result) {
    return loosened(&t->l, widened(t->l.op, result, t->l.terms->bounds[t->l.op]));
}

static bool derive_matmul(const task *t) {
    if (!allow_matmul(&t->l, operand_of(t, 0), operand_of(t, 1), &t->node->shape, t->out))
        return false;
    for (int64_t cell = 0; is_bounded(t->l.terms->bounds[t->l.op]) && cell < t->count; cell++)
        t->out[cell] = finish_fold(t, t->out[cell]);
    return true;
}

static allowed reduce_line(const leave *l, const allowed *terms, int64_t count) {
    if (l->op == LS_OP_REDUCE_MAX || l->op == LS_OP_REDUCE_MIN)
        return allowed_extreme(l, l->op == LS_OP_REDUCE_MAX ? LS_OP_MAX : LS_OP_MIN, terms, count);
    return (l->op == LS_OP_REDUCE_MEAN ? allowed_mean : allowed_sum)(l, terms, count);
}

static int64_t start_of_line(const void *split, int64_t line) {
    return ls_ref_term_index(split, line, 0);
}

static int64_t offset_of_term(const void *split, int64_t term) {
    return ls_ref_term_index(split, 0, term);
}

static bool derive_lines(const task *t) {
    operand from = operand_of(t, 0);
    bool normalises = ls_ops[t->l.op].rule == LS_RULE_NORMALISE;
    ls_ref_split split = ls_ref_split_of(t->l.op, &t->node->attrs, from.shape);
    int64_t count = ls_shape_count(&split.reduced);
    int64_t lines = ls_shape_count(&split.kept);
    allowed *terms = calloc((size_t)count * (1 + (size_t)normalises) + 1, sizeof *terms);
    cursor starts = count > 0 ? cursor_start(&split.kept, start_of_line, &split) : (cursor){0};
    cursor offsets = count > 0 ? cursor_start(&split.reduced, offset_of_term, &split) : (cursor){0};
    for (int64_t line = 0; terms && line < lines; line++) {
        int64_t start = count > 0 ? cursor_next(&starts) : 0;
        for (int64_t i = 0; i < count; i++)
            terms[i] = from.sets[start + cursor_next(&offsets)];
        if (!normalises) {
            t->out[line] = finish_fold(t, reduce_line(&t->l, terms, count));
            continue;
        }
        allow_softmax(&t->l, terms, count, terms + count);
        for (int64_t i = 0; i < count; i++)
            t->out[start + cursor_next(&offsets)] = terms[i];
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

bool derive(derivation *made, const contract *terms, const ls_graph *graph,
            ls_tensor *const *values) {
    *made = (derivation){0};
    made->sets = ls_arena_new(&made->arena, graph->node_count, sizeof(allowed *));
    const chain_place *places = find_chains(&made->arena, terms, graph);
    if (!made->sets || !places)
        return false;
    for (size_t index = 0; index < graph->node_count; index++) {
        const ls_node *node = &graph->nodes[index];
        int64_t count = ls_shape_count(&node->shape);
        if (node->implicit || count == 0)
            continue;
        made->sets[index] = ls_arena_new(&made->arena, (size_t)count, sizeof(allowed));
        task t = {
            {terms, node->op, places[index]}, graph, node, made->sets, made->sets[index], count};
        if (!t.out || !derive_node(&t, values[index]))
            return false;
    }
    return true;
}

void derivation_free(derivation *made) {
    ls_arena_free(&made->arena);
    made->sets = NULL;
}
