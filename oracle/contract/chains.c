#include "oracle/contract/chains.h"

#include "lib/ref/terms.h"
#include "oracle/contract/allowed.h"

#include <math.h>

enum {
    FORMULA_ROUNDINGS = 3, /* No formula op, such as descend, rounds more often. */
};

typedef struct chain_link {
    bool is_after_one; /* The node is, or comes from, one that computes. */
    bool is_before_one;
    bool is_linked; /* The node may be regrouped, or it passes on cells of a node that may. */
    size_t group;   /* Another node of its group, or itself for the one that holds the total. */
    double terms;   /* The terms of the longest sum in the node's value, with nested sums merged. */
    double roundings, total;
} chain_link;

/* The scatter of a backward graph may be part of a longer sum, as in a convolution's gradient. */
static bool is_arithmetic(const ls_node *node) {
    const error_rule *rule = error_rule_of(node->op);
    if (node->op == LS_OP_SCATTER)
        return ls_node_is_backward(node) && node->attrs.of[LS_KEY_ADD].integer;
    return rule->adds || rule->rewrite == REWRITE_PRODUCT || rule->step == STEP_FORMULA;
}

static bool node_may(const contract *terms, const ls_graph *graph, const ls_node *node,
                     liberty which) {
    node_contract rules = node_contract_of(terms, graph, node);
    return ls_is_float(rules.type) && may(&rules, which);
}

static void mark_steps(const contract *terms, const ls_graph *graph, chain_place *places) {
    for (size_t index = 0; index < graph->node_count; index++) {
        const ls_node *node = &graph->nodes[index];
        if (!ls_op_is_composite(node->op) || node->op == LS_OP_GRADIENT)
            continue;
        // Kernels make one product and one sum of a batch_norm.
        bool has_sum = node->op == LS_OP_BATCH_NORM;
        size_t first = index;
        for (; ls_node_is_step(&graph->nodes[first - 1]); first--)
            has_sum |=
                ls_op_folds(graph->nodes[first - 1].op) && op_adds(graph->nodes[first - 1].op);
        bool is_fused = has_sum && node_may(terms, graph, node, LIBERTY_ANY_ORDER);
        for (size_t step = first; step < index; step++) {
            places[step].is_in_fused_sum = is_fused;
            places[step].is_inner_step = (int64_t)step != node->result;
        }
    }
}

/* The node that the cells of a node's read number `read` come from, through any moves. */
static const ls_node *origin_of(const ls_graph *graph, ls_list reads, size_t read) {
    const ls_node *node = &graph->nodes[reads.items[read]];
    while (ls_op_moves(node->op) && node->parents.length == 1)
        node = &graph->nodes[node->parents.items[0]];
    return node;
}

/* A scale that has the bits of a narrow float needs no liberty to move: its products with the
 * quantised values, and with another such scale, are exact. */
static bool has_movable_scale(const contract *terms, const ls_graph *graph, const ls_node *node) {
    if (node->op != LS_OP_DEQUANTIZE || node->shape.type != LS_F32 ||
        !node_may(terms, graph, node, LIBERTY_ANY_ORDER))
        return false;
    const ls_node *scale = origin_of(graph, node->parents, 1);
    return scale->op != LS_OP_CAST || !ls_is_narrow_float(ls_operand_type(graph, scale));
}

/* A matmul and the product that ends a dequantize of one of its factors are one fused sum. */
static void mark_movable_scales(const contract *terms, const ls_graph *graph, chain_place *places) {
    for (size_t index = 0; index < graph->node_count; index++) {
        for (size_t i = 0; graph->nodes[index].op == LS_OP_MATMUL && i < 2; i++) {
            const ls_node *factor = origin_of(graph, graph->nodes[index].parents, i);
            if (has_movable_scale(terms, graph, factor))
                places[index].is_in_fused_sum = places[factor->result].is_in_fused_sum =
                    places[factor - graph->nodes].is_in_fused_sum = true;
        }
    }
}

static void mark_chained(const ls_graph *graph, chain_link *links, chain_place *places) {
    for (size_t index = 0; index < graph->node_count; index++) {
        const ls_node *node = &graph->nodes[index];
        for (size_t i = 0; i < ls_node_reads(node).length; i++)
            links[index].is_after_one |= links[ls_node_reads(node).items[i]].is_after_one;
        places[index].is_chained = op_computes(node->op) && links[index].is_after_one;
        links[index].is_after_one |= op_computes(node->op);
    }
    for (size_t index = graph->node_count; index-- > 0;) {
        const ls_node *node = &graph->nodes[index];
        places[index].is_chained |= op_computes(node->op) && links[index].is_before_one;
        for (size_t i = 0; i < ls_node_reads(node).length; i++)
            links[ls_node_reads(node).items[i]].is_before_one |=
                op_computes(node->op) || links[index].is_before_one;
    }
}

static void mark_factors(const ls_graph *graph, chain_place *places) {
    for (size_t index = graph->node_count; index-- > 0;) {
        const ls_node *node = &graph->nodes[index];
        bool multiplies =
            node->op == LS_OP_MUL || node->op == LS_OP_DIV || node->op == LS_OP_MATMUL;
        bool passes_on = !op_computes(node->op) || op_adds(node->op) || node->op == LS_OP_NEG ||
                         node->op == LS_OP_CAST || node->op == LS_OP_WHERE;
        for (size_t i = 0; i < ls_node_reads(node).length; i++)
            places[ls_node_reads(node).items[i]].is_factor |=
                multiplies || (passes_on && places[index].is_factor);
    }
}

static size_t group_of(chain_link *links, size_t index) {
    while (links[index].group != index)
        index = links[index].group = links[links[index].group].group;
    return index;
}

static void count_roundings(const ls_graph *graph, const ls_node *node, chain_link *own) {
    own->roundings = error_rule_of(node->op)->step == STEP_FORMULA ? FORMULA_ROUNDINGS : 1;
    if (node->op == LS_OP_SCATTER) { // It is taken to spread its updates evenly.
        double updates = (double)ls_shape_count(&graph->nodes[node->parents.items[2]].shape);
        own->terms =
            fmax(own->terms, 1) * ceil(updates / fmax((double)ls_shape_count(&node->shape), 1));
        own->roundings = own->terms + 1;
    }
    if (!ls_op_folds(node->op))
        return;
    const ls_shape *first = &graph->nodes[node->parents.items[0]].shape;
    double count = (double)ls_ref_term_count(node->op, &node->attrs, first);
    own->terms = node->op == LS_OP_MATMUL ? count : fmax(own->terms, 1) * count;
    own->roundings = own->terms + 1;
}

static void link_node(const contract *terms, const ls_graph *graph, chain_link *links,
                      const chain_place *places, size_t index) {
    const ls_node *node = &graph->nodes[index];
    chain_link *own = &links[index];
    own->group = index;
    // A softmax ends in a quotient, which may move past what follows it.
    bool divides = node->op == LS_OP_SOFTMAX;
    bool regroups =
        (is_arithmetic(node) || divides) &&
        (node_may(terms, graph, node, LIBERTY_ALGEBRA) || places[index].is_in_fused_sum);
    bool passes_on = !op_computes(node->op) || node->op == LS_OP_NEG;
    // What is regrouped only as a fused sum stays inside its composite.
    if (ls_op_is_composite(node->op))
        passes_on =
            places[index].is_in_fused_sum ||
            node_may(terms, graph, origin_of(graph, ls_node_reads(node), 0), LIBERTY_ALGEBRA);
    own->is_linked = regroups;
    ls_list reads = ls_node_reads(node);
    for (size_t i = 0; (regroups || passes_on) && !divides && i < reads.length; i++) {
        size_t parent = (size_t)reads.items[i];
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
    mark_steps(terms, graph, places);
    mark_movable_scales(terms, graph, places);
    mark_chained(graph, links, places);
    mark_factors(graph, places);
    for (size_t index = 0; index < graph->node_count; index++)
        link_node(terms, graph, links, places, index);
    for (size_t index = 0; index < graph->node_count; index++)
        links[group_of(links, index)].total += links[index].roundings;
    for (size_t index = 0; index < graph->node_count; index++) {
        ls_op op = graph->nodes[index].op;
        if (is_arithmetic(&graph->nodes[index]) && links[index].roundings > 0)
            places[index].other_roundings =
                links[group_of(links, index)].total - links[index].roundings;
        // A mean's own division may move into its sum.
        if (op == LS_OP_REDUCE_MEAN && links[index].roundings > 0) {
            places[index].is_chained = true;
            places[index].other_roundings++;
        }
        // A sum with nothing to be regrouped with has only its order to change.
        if (op_adds(op) && ls_op_folds(op) && places[index].other_roundings == 0)
            places[index].is_chained = false;
    }
    return places;
}
