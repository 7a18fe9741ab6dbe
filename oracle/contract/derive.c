#include "oracle/contract/derive.h"

#include "lib/ref/shape_ops.h"
#include "lib/ref/terms.h"
#include "lib/tensor/error.h"
#include "oracle/contract/backward.h"
#include "oracle/contract/conv.h"
#include "oracle/contract/cursor.h"
#include "oracle/contract/elementwise.h"
#include "oracle/contract/flash.h"
#include "oracle/contract/folding.h"
#include "oracle/contract/indexing.h"
#include "oracle/contract/integers.h"
#include "oracle/contract/matmul.h"
#include "oracle/contract/narrow.h"
#include "oracle/contract/radius.h"
#include "oracle/contract/softmax.h"
#include "oracle/contract/sums.h"
#include "oracle/contract/typed.h"
#include "oracle/contract/whole.h"

#include <stdlib.h>

enum {
    MOST_MOVES_OF_A_WEIGHT = 8,
};

/* The derivation of one node that is not empty. */
typedef struct task {
    node_contract rules;
    const ls_graph *graph;
    const ls_node *node;
    allowed *const *sets;
    allowed *out;
    int64_t count;
    allowed *loosened_operands[2]; /* A fold's copies of its parents' sets, or NULLs. */
} task;

static operand operand_of(const task *t, size_t parent) {
    size_t index = ls_graph_operand(t->graph, t->node, parent);
    const allowed *copy = parent < 2 ? t->loosened_operands[parent] : NULL;
    return (operand){&t->graph->nodes[index].shape, copy ? copy : t->sets[index]};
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
    size_t count = t->node->parents.length;
    operand parents[LS_MOST_ELEMENTWISE_PARENTS];
    cursor places[LS_MOST_ELEMENTWISE_PARENTS];
    for (size_t i = 0; i < count; i++) {
        parents[i] = operand_of(t, i);
        places[i] = sources_of(t, LS_OP_BROADCAST_TO, parents[i]);
    }
    ls_expansion formula;
    if (ls_ops[t->node->op].expand)
        ls_node_expand(t->graph, t->node, &formula);
    allowed in[LS_MOST_ELEMENTWISE_PARENTS] = {0};
    bool is_plain = is_plain_f32(&t->rules);
    bool may_multiply = may_multiply_by_mask(&t->rules, t->graph, t->node);
    for (int64_t cell = 0; cell < t->count; cell++) {
        for (size_t i = 0; i < count; i++)
            in[i] = parents[i].sets[cursor_next(&places[i])];
        t->out[cell] =
            (is_plain ? allowed_elementwise : allowed_typed_elementwise)(&t->rules, &formula, in);
        if (may_multiply && !is_masked_safely(&t->rules, in))
            t->out[cell] = EVERYTHING;
    }
}

static void derive_move(const task *t) {
    operand from = operand_of(t, 0);
    cursor source = sources_of(t, t->node->op, from);
    for (int64_t cell = 0; cell < t->count; cell++)
        t->out[cell] = loosened(&t->rules, from.sets[cursor_next(&source)]);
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
                    loosened(&t->rules, part.sets[block * length + cell]);
        out += length;
    }
}

static allowed with_own_bound(const task *t, allowed result) {
    if (!ls_is_float(t->rules.type))
        return result;
    return loosened(&t->rules, widened(t->rules.op, result, t->rules.terms->bounds[t->rules.op]));
}

static void add_own_bound(const task *t) {
    for (int64_t cell = 0; is_bounded(t->rules.terms->bounds[t->rules.op]) && cell < t->count;
         cell++)
        t->out[cell] = with_own_bound(t, t->out[cell]);
}

static bool derive_matmul(const task *t) {
    if (!allow_matmul(&t->rules, operand_of(t, 0), operand_of(t, 1), &t->node->shape, t->out))
        return false;
    add_own_bound(t);
    return true;
}

typedef allowed line_reducer(const node_contract *rules, const allowed *terms, int64_t count);

static allowed allowed_maximum(const node_contract *rules, const allowed *terms, int64_t count) {
    return allowed_extreme(rules, LS_OP_MAX, terms, count);
}

static allowed allowed_minimum(const node_contract *rules, const allowed *terms, int64_t count) {
    return allowed_extreme(rules, LS_OP_MIN, terms, count);
}

static int64_t start_of_line(const void *split, int64_t line) {
    return ls_ref_term_index(split, line, 0);
}

static int64_t offset_of_term(const void *split, int64_t term) {
    return ls_ref_term_index(split, 0, term);
}

/* Replaces each term of a line by its result. `scratch` has room for as many sets. */
static void map_line(const task *t, allowed *line, int64_t count, allowed *scratch) {
    if (t->node->op != LS_OP_CUMSUM) {
        allow_softmax(&t->rules, line, count, scratch);
        return;
    }
    (ls_is_float(t->rules.type) ? allow_scan : allow_integer_scan)(&t->rules, line, count);
    for (int64_t i = 0; i < count; i++)
        line[i] = with_own_bound(t, line[i]);
}

/* With no `reduce`, each line gives as many cells as it has terms. */
static bool derive_lines(const task *t, line_reducer *reduce) {
    operand from = operand_of(t, 0);
    bool keeps_length = !reduce;
    ls_ref_split split = ls_ref_split_of(t->rules.op, &t->node->attrs, from.shape);
    int64_t count = ls_shape_count(&split.reduced);
    int64_t lines = ls_shape_count(&split.kept);
    allowed *terms = calloc((size_t)count * (1 + (size_t)keeps_length) + 1, sizeof *terms);
    cursor starts = count > 0 ? cursor_start(&split.kept, start_of_line, &split) : (cursor){0};
    cursor offsets = count > 0 ? cursor_start(&split.reduced, offset_of_term, &split) : (cursor){0};
    for (int64_t line = 0; terms && line < lines; line++) {
        int64_t start = count > 0 ? cursor_next(&starts) : 0;
        for (int64_t i = 0; i < count; i++)
            terms[i] = from.sets[start + cursor_next(&offsets)];
        if (!keeps_length) {
            t->out[line] = with_own_bound(t, reduce(&t->rules, terms, count));
            continue;
        }
        map_line(t, terms, count, terms + count);
        for (int64_t i = 0; i < count; i++)
            t->out[start + cursor_next(&offsets)] = terms[i];
    }
    free(terms);
    return terms != NULL;
}

static bool derive_sum(const task *t) {
    return derive_lines(t, allowed_sum);
}

static bool derive_reduce_sum(const task *t) {
    return derive_lines(t, allowed_sum);
}

static bool derive_reduce_mean(const task *t) {
    return derive_lines(t, allowed_mean);
}

static bool derive_reduce_max(const task *t) {
    return derive_lines(t, allowed_maximum);
}

static bool derive_reduce_min(const task *t) {
    return derive_lines(t, allowed_minimum);
}

static bool derive_softmax(const task *t) {
    return derive_lines(t, NULL);
}

static bool derive_log_softmax(const task *t) {
    return derive_lines(t, NULL);
}

static bool derive_cumsum(const task *t) {
    return derive_lines(t, NULL);
}

static bool derive_argmax(const task *t) {
    return derive_lines(t, allowed_location);
}

static bool derive_argmin(const task *t) {
    return derive_lines(t, allowed_location);
}

#define ENTRY(ID, name, ...) [LS_OP_##ID] = derive_##name,
static bool (*const folds[LS_OP_TOTAL])(const task *) = {LS_EACH_FOLD(ENTRY)};

static bool derive_fold(const task *t) {
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): each fold has an entry
    return folds[t->node->op](t);
}

/* A bound on a composite counts from its true value. That lies within the result of the steps once
 * each but the last may be one ulp off, which is more than its rounding. */
static void hold_true_value(const task *t) {
    if (!is_bounded(t->rules.terms->bounds[t->node->within]) || !op_computes(t->node->op) ||
        t->node->op == LS_OP_CAST || !ls_is_float(t->rules.type))
        return;
    for (int64_t cell = 0; cell < t->count; cell++)
        t->out[cell] = within_range(&t->rules, t->node->op,
                                    widened(t->node->op, t->out[cell], (error_bound){.ulp = 1}));
}

static bool derive_integer_fold(const task *t) {
    if (t->node->op != LS_OP_MATMUL)
        return derive_lines(t, allowed_integer_line);
    allow_integer_matmul(&t->rules, operand_of(t, 0), operand_of(t, 1), &t->node->shape, t->out);
    return true;
}

/* A composite that ends in a cast to a narrow float has its bound before that rounding. */
static void derive_composite(const task *t) {
    const ls_node *last = &t->graph->nodes[t->node->result];
    bool rounds = ls_is_narrow_float(t->rules.type) && last->op == LS_OP_CAST;
    for (int64_t cell = 0; cell < t->count; cell++) {
        allowed set = t->sets[t->node->result][cell];
        if (t->node->op == LS_OP_GRADIENT) { // Its bounds went to its steps.
            t->out[cell] = loosened(&t->rules, set);
            continue;
        }
        if (!rounds) {
            t->out[cell] =
                either(set, within_range(&t->rules, t->node->op, with_own_bound(t, set)));
            continue;
        }
        allowed wide = rounded(t->sets[last->parents.items[0]][cell]);
        t->out[cell] = either(set, as_result(&t->rules, within_range(&t->rules, t->node->op,
                                                                     with_own_bound(t, wide))));
    }
}

static bool derive_from_parents(const task *t, bool (*allow)(const node_contract *, const ls_node *,
                                                             const operand *, allowed *)) {
    operand parents[LS_MOST_EXPANDED_PARENTS];
    for (size_t i = 0; i < t->node->parents.length; i++)
        parents[i] = operand_of(t, i);
    return allow(&t->rules, t->node, parents, t->out);
}

static bool derive_node(const task *t, const ls_tensor *value) {
    switch (ls_ops[t->node->op].rule) {
    case LS_RULE_SOURCE:
        for (int64_t cell = 0; cell < t->count; cell++)
            t->out[cell] = loosened(&t->rules, only_cell(t->rules.type, value->cells[cell]));
        break;
    case LS_RULE_ELEMENTWISE:
        derive_elementwise(t);
        break;
    case LS_RULE_SCALAR:
    case LS_RULE_REDUCE:
    case LS_RULE_NORMALISE:
    case LS_RULE_MATMUL:
        return ls_is_float(t->rules.type) ? derive_fold(t) : derive_integer_fold(t);
    case LS_RULE_LOCATE:
    case LS_RULE_SCAN:
        return derive_fold(t);
    case LS_RULE_PAD:
    case LS_RULE_GATHER:
    case LS_RULE_SCATTER:
        return derive_from_parents(t, allow_indexing);
    case LS_RULE_CONCAT:
        derive_concat(t);
        break;
    case LS_RULE_RESHAPE:
    case LS_RULE_FLATTEN:
    case LS_RULE_BROADCAST:
    case LS_RULE_SWAP:
    case LS_RULE_PERMUTE:
    case LS_RULE_SLICE:
    case LS_RULE_WINDOWS:
        derive_move(t);
        break;
    case LS_RULE_COMPOSITE:
        if (is_judged_whole(t->rules.terms, t->node->op))
            return derive_from_parents(t, allow_whole);
        derive_composite(t);
        break;
    }
    return true;
}

typedef struct deriver {
    derivation *made;
    const contract *terms;
    const ls_graph *graph;
    ls_tensor *const *values;
    const chain_place *places;
    bool *is_put_off; /* By index, or NULL unless the derivation is at size. */
    ls_error *error;
    const fold_error *folds;
} deriver;

static bool derive_at(const deriver *d, size_t index);

/* Derives the operands that were put off. The recursion is as deep as a weight is moved. */
static bool catch_up(const deriver *d, const ls_node *node) { // NOLINT(misc-no-recursion)
    if (ls_op_is_composite(node->op) && !is_judged_whole(d->terms, node->op))
        return true;
    for (size_t i = 0; d->is_put_off && i < node->parents.length; i++) {
        size_t parent = ls_graph_operand(d->graph, node, i);
        if (d->is_put_off[parent] && !d->made->sets[parent] && !derive_at(d, parent))
            return false;
    }
    return true;
}

static bool loosen_operands(const deriver *d, task *t) { // NOLINT(misc-no-recursion)
    if (!ls_op_folds(t->node->op) || !loosens_operands(&t->rules))
        return true;
    if (!catch_up(d, t->node))
        return false;
    for (size_t i = 0; i < t->node->parents.length; i++) {
        operand from = operand_of(t, i);
        int64_t count = ls_shape_count(from.shape);
        allowed *copy = ls_arena_new(&d->made->arena, (size_t)count, sizeof *copy);
        if (!copy)
            return false;
        for (int64_t cell = 0; cell < count; cell++)
            copy[cell] = as_operand(&t->rules, from.shape->type, from.sets[cell]);
        t->loosened_operands[i] = copy;
    }
    return true;
}

static bool is_beyond_doubt(operand integers) {
    for (int64_t cell = integers.sets ? ls_shape_count(integers.shape) : 0; cell-- > 0;)
        if (integers.sets[cell].low != integers.sets[cell].high)
            return false;
    return true;
}

/* A fold of integers whose operands are beyond doubt is the reference's. This spares a large matmul
 * a step for each product. */
static bool is_exact_integer_fold(const task *t) {
    if (!ls_op_folds(t->node->op) || ls_is_float(t->rules.operand_type) ||
        may(&t->rules, LIBERTY_SATURATE))
        return false;
    for (size_t i = 0; i < t->node->parents.length; i++)
        if (!is_beyond_doubt(operand_of(t, i)))
            return false;
    return true;
}

/* A gather from a source, by indices that are beyond doubt, needs no sets for the cells that it
 * leaves, which are most of an embedding. */
static bool try_embedding(const deriver *d, const task *t, const ls_tensor *value) {
    if (t->node->op != LS_OP_GATHER)
        return false;
    const ls_node *table = &t->graph->nodes[t->node->parents.items[0]];
    if (!ls_op_is_source(table->op) || !is_beyond_doubt(operand_of(t, 1)))
        return false;
    node_contract of_table = node_contract_of(d->terms, t->graph, table);
    for (int64_t cell = 0; cell < t->count; cell++)
        t->out[cell] =
            loosened(&t->rules, loosened(&of_table, only_cell(t->rules.type, value->cells[cell])));
    return true;
}

static operand operand_with_words(const deriver *d, const task *t, size_t parent) {
    operand made = operand_of(t, parent);
    made.words = d->values[ls_graph_operand(t->graph, t->node, parent)]->cells;
    return made;
}

static radius_result try_radius(const deriver *d, const task *t) {
    if (!d->is_put_off || t->node->op != LS_OP_MATMUL || !ls_is_float(t->rules.type))
        return RADIUS_UNFIT;
    radius_result result =
        allow_matmul_by_radius(&t->rules, operand_with_words(d, t, 0), operand_with_words(d, t, 1),
                               &t->node->shape, t->out, d->error);
    if (result == RADIUS_DONE)
        add_own_bound(t);
    return result;
}

static bool derive_shares(const deriver *d, const task *t) {
    const ls_node *extreme = &d->graph->nodes[t->node->backward.extreme];
    int64_t terms = extreme->parents.items[0];
    node_contract rules = node_contract_of(d->terms, d->graph, extreme);
    allow_shares(&rules, extreme, (operand){&d->graph->nodes[terms].shape, t->sets[terms]}, t->out);
    return true;
}

static bool derive_at(const deriver *d, size_t index) { // NOLINT(misc-no-recursion)
    const ls_node *node = &d->graph->nodes[index];
    allowed **sets = d->made->sets;
    int64_t count = ls_shape_count(&node->shape);
    if (node->implicit || count == 0 || is_judged_whole(d->terms, node->within))
        return true;
    sets[index] = ls_arena_new(&d->made->arena, (size_t)count, sizeof(allowed));
    task t = {node_contract_of(d->terms, d->graph, node), d->graph, node, sets, sets[index], count};
    t.rules.chain = d->places[index];
    if (!t.out || !loosen_operands(d, &t))
        return false;
    if (node->backward.role == LS_STEP_SHARES)
        return derive_shares(d, &t);
    if (is_exact_integer_fold(&t)) {
        for (int64_t cell = 0; cell < count; cell++)
            t.out[cell] = only_cell(t.rules.type, d->values[index]->cells[cell]);
        return true;
    }
    if (d->is_put_off && try_embedding(d, &t, d->values[index]))
        return true;
    radius_result by_radius = try_radius(d, &t);
    if (by_radius == RADIUS_FAILED ||
        (by_radius == RADIUS_UNFIT && !(catch_up(d, node) && derive_node(&t, d->values[index]))))
        return false;
    if (ls_op_folds(node->op) && ls_is_narrow_float(t.rules.type))
        for (int64_t cell = 0; cell < count; cell++)
            t.out[cell] = as_result(&t.rules, t.out[cell]);
    if (node->op == LS_OP_CONV && ls_is_float(t.rules.type) && may(&t.rules, LIBERTY_ANY_ORDER))
        allow_skipped_padding(node, operand_of(&t, 0).shape, operand_with_words(d, &t, 1), t.out);
    for (int64_t cell = 0; is_folded(d->folds[index]) && cell < count; cell++)
        t.out[cell] = as_folded(t.rules.type, d->folds[index], t.out[cell]);
    allow_flash(&t.rules, d->graph, node, d->values, t.out);
    if (d->places[index].is_inner_step)
        hold_true_value(&t);
    if (ls_node_is_backward(node))
        widen_backward_step(&(backward_step){&t.rules, d->graph, node, d->values, sets}, t.out);
    return true;
}

static bool derive_all(deriver *d) {
    d->made->sets = ls_arena_new(&d->made->arena, d->graph->node_count, sizeof(allowed *));
    d->places = find_chains(&d->made->arena, d->terms, d->graph);
    d->folds = find_folds(&d->made->arena, d->terms, d->graph, d->values);
    bool is_derived = d->made->sets && d->places && d->folds;
    // What is put off is taken to be exact, and a folded weight is not, however it is moved.
    for (size_t index = 0; is_derived && d->is_put_off && index < d->graph->node_count; index++) {
        const ls_node *node = &d->graph->nodes[index];
        bool moves_exact_cells = ls_op_is_source(node->op) || d->is_put_off[node->parents.items[0]];
        d->is_put_off[index] &= !is_folded(d->folds[index]) && moves_exact_cells;
    }
    for (size_t index = 0; is_derived && index < d->graph->node_count; index++)
        is_derived = (d->is_put_off && d->is_put_off[index]) || derive_at(d, index);
    return is_derived;
}

bool derive(derivation *made, const contract *terms, const ls_graph *graph,
            ls_tensor *const *values) {
    *made = (derivation){0};
    return derive_all(&(deriver){made, terms, graph, values});
}

/* Whether the node is a source, or a source that was moved or padded a few times. */
static bool is_weight(const ls_graph *graph, const ls_node *node) {
    for (int moves = 0;
         moves < MOST_MOVES_OF_A_WEIGHT && (ls_op_moves(node->op) || node->op == LS_OP_PAD) &&
         node->parents.length == 1;
         moves++)
        node = &graph->nodes[node->parents.items[0]];
    return ls_op_is_source(node->op);
}

bool derive_at_size(derivation *made, const contract *terms, const ls_graph *graph,
                    ls_tensor *const *values, ls_list outputs, ls_error *error) {
    *made = (derivation){0};
    ls_out_of_memory(error); // A failure of any other kind says so itself.
    bool *is_put_off = ls_arena_new(&made->arena, graph->node_count, sizeof *is_put_off);
    if (!is_put_off)
        return false;
    for (size_t index = 0; index < graph->node_count; index++)
        is_put_off[index] = is_weight(graph, &graph->nodes[index]);
    for (size_t i = 0; i < outputs.length; i++)
        is_put_off[graph->index_of[outputs.items[i]]] = false;
    for (const ls_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        if (ls_op_is_composite(node->op))
            is_put_off[node->result] = false;
    return derive_all(&(deriver){made, terms, graph, values, NULL, is_put_off, error});
}

void derivation_free(derivation *made) {
    ls_arena_free(&made->arena);
    made->sets = NULL;
}
