#include "oracle/contract/chains.h"

#include <math.h>

enum {
    FORMULA_ROUNDINGS = 3, /* No op with attributes, such as descend, has more steps. */
};

typedef struct chain_link {
    bool is_after_one; /* The node is, or comes from, one that computes. */
    bool is_before_one;
    bool is_linked; /* It may be regrouped, or it passes on cells of a node that may. */
    size_t group;   /* Another node of its group, or itself for the one that holds the total. */
    double terms;   /* Of the longest sum in its value, with nested reductions made one. */
    double roundings, total;
} chain_link;

static bool is_arithmetic(ls_op op) {
    return op_adds(op) || op == LS_OP_MUL || op == LS_OP_DIV ||
           (ls_op_is_elementwise(op) && ls_ops[op].keys);
}

static void mark_chained(const ls_graph *graph, chain_link *links, chain_place *places) {
    for (size_t index = 0; index < graph->node_count; index++) {
        const ls_node *node = &graph->nodes[index];
        for (size_t i = 0; i < node->parents.length; i++)
            links[index].is_after_one |= links[node->parents.items[i]].is_after_one;
        places[index].is_chained = op_computes(node->op) && links[index].is_after_one;
        links[index].is_after_one |= op_computes(node->op);
    }
    for (size_t index = graph->node_count; index-- > 0;) {
        const ls_node *node = &graph->nodes[index];
        places[index].is_chained |= op_computes(node->op) && links[index].is_before_one;
        for (size_t i = 0; i < node->parents.length; i++)
            links[node->parents.items[i]].is_before_one |=
                op_computes(node->op) || links[index].is_before_one;
    }
}

static size_t group_of(chain_link *links, size_t index) {
    while (links[index].group != index)
        index = links[index].group = links[links[index].group].group;
    return index;
}

static void count_roundings(const ls_graph *graph, const ls_node *node, chain_link *own) {
    own->roundings = ls_ops[node->op].keys ? FORMULA_ROUNDINGS : 1;
    if (!ls_op_folds(node->op))
        return;
    const ls_shape *first = &graph->nodes[node->parents.items[0]].shape;
    if (node->op == LS_OP_MATMUL)
        own->terms = (double)first->extents[first->rank - 1];
    else
        own->terms = fmax(own->terms, 1) * (double)ls_shape_count(first) /
                     fmax((double)ls_shape_count(&node->shape), 1);
    own->roundings = own->terms + 1;
}

static void link_node(const contract *terms, const ls_graph *graph, chain_link *links,
                      size_t index) {
    const ls_node *node = &graph->nodes[index];
    chain_link *own = &links[index];
    own->group = index;
    // A softmax ends in a quotient, which may move past what follows it.
    bool divides = node->op == LS_OP_SOFTMAX;
    bool regroups =
        (is_arithmetic(node->op) || divides) && contract_grants(terms, LIBERTY_ALGEBRA, node->op);
    bool passes_on = !op_computes(node->op) || node->op == LS_OP_NEG;
    own->is_linked = regroups;
    for (size_t i = 0; (regroups || passes_on) && !divides && i < node->parents.length; i++) {
        size_t parent = (size_t)node->parents.items[i];
        if (!links[parent].is_linked)
            continue;
        own->is_linked = true;
        own->terms = fmax(own->terms, links[parent].terms);
        links[group_of(links, parent)].group = index;
    }
    if (regroups && divides)
        own->roundings = 2;
    else if (regroups)
        count_roundings(graph, node, own);
}

chain_place *find_chains(ls_arena *arena, const contract *terms, const ls_graph *graph) {
    chain_place *places = ls_arena_new(arena, graph->node_count, sizeof *places);
    chain_link *links = ls_arena_new(arena, graph->node_count, sizeof *links);
    if (!places || !links)
        return NULL;
    mark_chained(graph, links, places);
    for (size_t index = 0; index < graph->node_count; index++)
        link_node(terms, graph, links, index);
    for (size_t index = 0; index < graph->node_count; index++)
        links[group_of(links, index)].total += links[index].roundings;
    for (size_t index = 0; index < graph->node_count; index++) {
        ls_op op = graph->nodes[index].op;
        if (is_arithmetic(op) && links[index].roundings > 0)
            places[index].other_roundings =
                links[group_of(links, index)].total - links[index].roundings;
        // A mean's own division may move into its sum.
        if (op == LS_OP_REDUCE_MEAN && links[index].roundings > 0)
            places[index] = (chain_place){true, places[index].other_roundings + 1};
        // A sum with nothing to be regrouped with has only its order to change.
        if (op_adds(op) && ls_op_folds(op) && places[index].other_roundings == 0)
            places[index].is_chained = false;
    }
    return places;
}
