#include "triage/operands.h"

#include "lib/ref/cell.h"
#include "lib/ref/denote.h"
#include "oracle/case/edit.h"
#include "oracle/support/status.h"
#include "triage/reduce/reduce.h"

#include <math.h>
#include <stdlib.h>

static const ls_shape *indexed_shape(const ls_graph *graph, const ls_node *node) {
    return &graph->nodes[ls_graph_operand(graph, node, 0)].shape;
}

/* A loss has no `axis`: its classes follow the batch, if there is one. */
int indexed_axis(const ls_graph *graph, const ls_node *node) {
    int rank = indexed_shape(graph, node)->rank;
    return ls_op_takes(node->op, LS_KEY_AXIS)
               ? ls_ref_axis(node->attrs.of[LS_KEY_AXIS].integer, rank)
               : rank > 1;
}

bool is_ignored_index(const ls_node *node, int64_t index) {
    return ls_attrs_hold(&node->attrs, node->op, LS_KEY_IGNORE) &&
           index == node->attrs.of[LS_KEY_IGNORE].integer;
}

static int64_t indices_of(const case_node *node) {
    size_t edge = ls_ops[node->op].index_parent;
    return edge > 0 && edge < node->parents.length ? node->parents.items[edge] : -1;
}

bool holds_indices(const test_case *c, size_t id) {
    for (size_t reader = id + 1; reader < c->node_count; reader++)
        if (indices_of(&c->nodes[reader]) == (int64_t)id)
            return true;
    return false;
}

static int by_value(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static bool has_repeats(const ls_shape *x, int axis, const ls_tensor *indices) {
    size_t count = (size_t)indices->count;
    int64_t *places = required(calloc(count + 1, sizeof *places));
    for (size_t i = 0; i < count; i++) {
        ls_ref_coordinates cell = ls_ref_coordinates_of(&indices->shape, (int64_t)i);
        cell.at[axis] = (ls_integer_of(indices->cells[i]) + x->extents[axis]) % x->extents[axis];
        places[i] = ls_ref_index_of(x, &cell);
    }
    qsort(places, count, sizeof *places, by_value);
    bool repeats = false;
    for (size_t i = 1; i < count; i++)
        repeats |= places[i] == places[i - 1];
    free(places);
    return repeats;
}

static unsigned flags_of_indices(const ls_graph *graph, const ls_node *node,
                                 const ls_tensor *indices) {
    const ls_shape *x = indexed_shape(graph, node);
    int axis = indexed_axis(graph, node);
    unsigned flags = 0;
    if (ls_shape_count(&node->shape) == 0)
        return 0;
    for (int64_t i = 0; i < indices->count; i++) {
        int64_t index = ls_integer_of(indices->cells[i]);
        if (is_ignored_index(node, index))
            continue;
        if (index < -x->extents[axis] || index >= x->extents[axis])
            return HAS_BAD_INDEX;
        flags |= index < 0 ? HAS_NEGATIVE_INDEX : 0;
    }
    bool writes = ls_ops[node->op].rule == LS_RULE_SCATTER;
    return flags | (writes && has_repeats(x, axis, indices) ? HAS_REPEATED_INDEX : 0);
}

static bool has_tie(const ls_graph *graph, const ls_node *node, const ls_tensor *x) {
    int axis = indexed_axis(graph, node);
    int64_t terms = x->shape.extents[axis];
    int64_t step = x->count > 0 ? ls_count_from(&x->shape, axis + 1) : 0;
    double sign = node->op == LS_OP_ARGMAX ? 1 : -1;
    for (int64_t line = 0; line * terms < x->count; line++) {
        const float *first = x->cells + line / step * step * terms + line % step;
        double best = -INFINITY;
        int64_t equals = 0;
        int64_t nans = 0;
        for (int64_t i = 0; i < terms; i++) {
            double term = sign * ls_number_of(x->shape.type, first[i * step]);
            nans += isnan(term) != 0;
            equals = term > best ? 1 : equals + (term == best);
            best = fmax(best, term);
        }
        if ((nans > 0 ? nans : equals) > 1)
            return true;
    }
    return false;
}

/* The first query of a causal attention sees the fewest keys, so a mask's row stands for it. */
static bool has_masked_row(const ls_node *node, const ls_tensor *mask) {
    int rank = mask->shape.rank;
    int64_t keys = rank > 0 ? mask->shape.extents[rank - 1] : 1;
    int64_t queries = rank > 1 ? mask->shape.extents[rank - 2] : 1;
    for (int64_t row = 0; row * keys < mask->count; row++) {
        int64_t last = node->attrs.of[LS_KEY_CAUSAL].integer ? row % queries : keys;
        bool is_masked = true;
        for (int64_t key = 0; key < keys && key <= last; key++)
            is_masked &= ls_number_of(mask->shape.type, mask->cells[row * keys + key]) ==
                         (mask->shape.type == LS_BOOL ? 0 : -INFINITY);
        if (is_masked)
            return true;
    }
    return false;
}

/* The parent of a node whose cells the flags are about, or -1. */
static int64_t telling_parent(const case_node *node) {
    size_t mask = ls_ops[node->op].mask_parent;
    if (ls_ops[node->op].rule == LS_RULE_LOCATE)
        return node->parents.items[0];
    return mask > 0 && mask < node->parents.length ? node->parents.items[mask] : indices_of(node);
}

static unsigned flags_of_node(const ls_graph *graph, const ls_node *node, const ls_tensor *parent) {
    if (ls_ops[node->op].rule == LS_RULE_LOCATE)
        return has_tie(graph, node, parent) ? HAS_TIE : 0;
    if (ls_ops[node->op].mask_parent > 0)
        return has_masked_row(node, parent) ? HAS_MASKED_ROW : 0;
    return flags_of_indices(graph, node, parent);
}

/* `part` has the telling parent of each node of `c` that has one, as its outputs. */
static unsigned flags_from(const test_case *c, const test_case *part) {
    instance whole;
    instance built;
    require(instance_open(&whole, c) && instance_open(&built, part) && instance_load(&built, 0));
    ls_tensor **values = values_to_freeze(&built, true);
    unsigned flags = values ? 0 : HAS_BAD_INDEX;
    const int64_t *output = part->outputs.items;
    for (size_t id = 0; values && id < c->node_count; id++)
        if (telling_parent(&c->nodes[id]) >= 0)
            flags |= flags_of_node(whole.graph, ls_graph_node(whole.graph, (int64_t)id),
                                   values[built.graph->index_of[*output++]]);
    ls_ref_values_free(built.graph, values);
    instance_close(&built);
    instance_close(&whole);
    return flags;
}

unsigned operand_flags(const test_case *c) {
    bool has_any = false;
    for (size_t id = 0; id < c->node_count; id++)
        has_any |= telling_parent(&c->nodes[id]) >= 0;
    if (!has_any)
        return 0;
    test_case *part = case_copy(c);
    part->outputs = (ls_list){0};
    part->expectation_count = 0;
    for (size_t id = 0; id < c->node_count; id++)
        if (telling_parent(&c->nodes[id]) >= 0)
            require(case_list_append(part, &part->outputs, telling_parent(&c->nodes[id])));
    case_prune(part);
    unsigned flags = flags_from(c, part);
    case_free(part);
    return flags;
}
