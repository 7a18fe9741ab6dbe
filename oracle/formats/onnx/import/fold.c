#include "oracle/formats/onnx/import/fold.h"

#include "lib/ref/denote.h"
#include "oracle/formats/onnx/import/emit.h"
#include "oracle/support/status.h"

#include <stdlib.h>

enum {
    MOST_WORK = 1 << 24,     /* cells read or written, over a whole import */
    MOST_SMALL_CELLS = 1024, /* of a constant that is folded by choice */
    MOST_INPUT_CELLS = 64,   /* A larger input is the model's data, and must stay an input. */
};

/* Marks a draft that is waiting for its value. */
static ls_tensor pending;

static ls_tensor **slot_of(const importer *im, int64_t node) {
    return &im->folded[im->graph->index_of[node]];
}

static void make_room(importer *im) {
    if (im->folded_room >= im->graph->node_count)
        return;
    size_t room = 2 * im->graph->node_count;
    im->folded = required(reallocarray((void *)im->folded, room, sizeof(ls_tensor *)));
    while (im->folded_room < room)
        im->folded[im->folded_room++] = NULL;
}

static int compare_ids(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* The draft and those of its ancestors that have no value yet, in order. */
static ls_list list_unknown(importer *im, int64_t node, ls_arena *arena) {
    int64_t *ids = required(ls_arena_grow(arena, NULL, 0, sizeof *ids));
    size_t count = 1;
    ids[0] = node;
    for (size_t next = 0; next < count; next++) {
        ls_list parents = im->drafts[ids[next]].node.parents;
        im->folding_work += 1 + (int64_t)parents.length;
        for (size_t i = 0; i < parents.length && im->folding_work <= MOST_WORK; i++) {
            if (*slot_of(im, parents.items[i]))
                continue;
            *slot_of(im, parents.items[i]) = &pending;
            ids = required(ls_arena_grow(arena, ids, count, sizeof *ids));
            ids[count++] = parents.items[i];
        }
    }
    for (size_t i = 0; i < count; i++)
        *slot_of(im, ids[i]) = NULL;
    qsort(ids, count, sizeof *ids, compare_ids);
    return (ls_list){count, ids};
}

static bool has_known_sources(importer *im, ls_list ids) {
    for (size_t i = 0; i < ids.length; i++) {
        const draft *each = &im->drafts[ids.items[i]];
        ls_shape shape = import_shape(im, ids.items[i]);
        if (!ls_op_is_bound(each->node.op))
            continue;
        if (ls_shape_count(&shape) > MOST_INPUT_CELLS ||
            (each->is_seeded && ls_is_float(shape.type) && shape.rank > 1))
            return import_unsupported(im, "%s with an operand that is not known at import",
                                      im->op->op_type) == 0;
        if (each->is_seeded)
            return import_fail(im, CASE_UNSUPPORTED,
                               "the input `%s` decides a shape, so it needs an initializer, a test "
                               "folder or an --input",
                               each->node.name) == 0;
    }
    return true;
}

static bool is_stand_in(const draft *of, const ls_tensor *value, int64_t cell) {
    return of->has_stand_ins && value->shape.type == LS_I64 &&
           abs(ls_integer_of(value->cells[cell])) == INT32_MAX;
}

/* Whether the op gives the same for a stand-in as for the number that it stands for. */
static bool takes_stand_ins(const case_node *node) {
    return ls_op_moves(node->op) || ls_op_passes_words(node->op) || node->op == LS_OP_GATHER ||
           node->op == LS_OP_MAX || node->op == LS_OP_MIN || node->op == LS_OP_CLIP ||
           (node->op == LS_OP_CAST && ls_attrs_type(&node->attrs) == LS_I64);
}

static bool has_stand_in(const importer *im, int64_t node) {
    const ls_tensor *value = *slot_of(im, node);
    for (int64_t cell = 0; im->drafts[node].has_stand_ins && cell < value->count; cell++)
        if (is_stand_in(&im->drafts[node], value, cell))
            return true;
    return false;
}

/* One of the sides of a comparison may have stand-ins. */
static bool has_exact_operands(importer *im, const case_node *node) {
    size_t inexact = 0;
    for (size_t i = 0; !takes_stand_ins(node) && i < node->parents.length; i++)
        inexact += has_stand_in(im, node->parents.items[i]);
    if (inexact <= (ls_ops[node->op].typing == LS_TYPING_COMPARED))
        return true;
    return import_fail(im, CASE_UNSUPPORTED, "`%s` computes with an integer past 32 bits",
                       node->name) == 0;
}

static bool can_afford(importer *im, const ls_node *node) {
    double work = (double)ls_shape_count(&node->shape);
    if (node->op == LS_OP_MATMUL) {
        const ls_shape *left = &im->graph->nodes[node->parents.items[0]].shape;
        work *= 1 + (double)left->extents[left->rank - 1];
    }
    for (size_t i = 0; i < node->parents.length; i++)
        work += (double)ls_shape_count(&im->graph->nodes[node->parents.items[i]].shape);
    if (work + (double)im->folding_work > MOST_WORK)
        return import_fail(im, CASE_LIMIT, "its shapes take over %d steps to compute", MOST_WORK) ==
               0;
    im->folding_work += (int64_t)work;
    return true;
}

static bool evaluate(importer *im, int64_t id) {
    case_node *node = &im->drafts[id].node;
    size_t last = im->graph->index_of[id];
    if (ls_op_is_source(node->op)) {
        if (!can_afford(im, &im->graph->nodes[last]))
            return false;
        im->folded[last] = required(ls_tensor_allocate(&im->graph->nodes[last].shape, NULL));
        source_fill(node, im->folded[last]->count, 0, im->folded[last]->cells);
        node->op = LS_OP_CONST;
        return true;
    }
    if (!has_exact_operands(im, node))
        return false;
    for (size_t index = im->graph->index_of[id - 1] + 1; index <= last; index++) {
        ls_error refusal;
        if (im->folded[index])
            continue;
        if (!can_afford(im, &im->graph->nodes[index]))
            return false;
        if (ls_ref_eval_at(im->graph, index, NULL, im->folded, &refusal) == LS_OK)
            continue;
        ls_tensor_free(im->folded[index]);
        im->folded[index] = NULL;
        return import_fail(im, refusal.kind == LS_PAST_32_BITS ? CASE_UNSUPPORTED : CASE_SYNTAX,
                           "`%s`: %s", node->name, refusal.message) == 0;
    }
    return true;
}

const ls_tensor *fold_value(importer *im, int64_t node) {
    if (node < 0)
        return NULL;
    make_room(im);
    if (*slot_of(im, node))
        return *slot_of(im, node);
    ls_arena arena = {0};
    ls_list ids = list_unknown(im, node, &arena);
    // If the list was cut short, then this fails too.
    bool is_known = can_afford(im, &im->graph->nodes[0]) && has_known_sources(im, ids);
    for (size_t i = 0; is_known && i < ids.length; i++)
        is_known = evaluate(im, ids.items[i]);
    ls_arena_free(&arena);
    return *slot_of(im, node);
}

bool fold_integers(importer *im, int64_t node, ls_list *integers) {
    *integers = (ls_list){0};
    if (node >= 0 && ls_is_float(import_shape(im, node).type))
        return import_invalid(im, "`%s` must hold integers", im->drafts[node].node.name) == 0;
    const ls_tensor *value = fold_value(im, node);
    if (!value || !can_afford(im, ls_graph_node(im->graph, node)))
        return false;
    const draft *of = &im->drafts[node];
    int64_t *items = import_scratch(im, (size_t)value->count, sizeof *items);
    for (int64_t cell = 0; cell < value->count; cell++) {
        items[cell] = ls_integer_of(value->cells[cell]);
        if (is_stand_in(of, value, cell))
            items[cell] = of->wide ? of->wide[cell] : items[cell] > 0 ? INT64_MAX : INT64_MIN;
    }
    *integers = (ls_list){(size_t)value->count, items};
    return true;
}

bool is_small_constant(const importer *im, int64_t node) {
    ls_shape shape = import_shape(im, node);
    return node >= 0 && !im->drafts[node].varies && ls_shape_count(&shape) <= MOST_SMALL_CELLS;
}

int64_t fold_if_constant(importer *im, int64_t node) {
    if (!is_small_constant(im, node))
        return node;
    const ls_tensor *value = fold_value(im, node);
    return value ? emit_const(im, &value->shape, value->cells) : -1;
}

void free_folded_values(importer *im) {
    for (size_t index = 0; index < im->folded_room; index++)
        ls_tensor_free(im->folded[index]);
    free((void *)im->folded);
}
