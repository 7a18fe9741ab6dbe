/*
 * The pass that tries simpler ops, so that a bug in code that many ops share is not reported once
 * for each. An op that has an expansion stays only if the failure needs it whole.
 */
#include "triage/reduce/reducer.h"

#include "oracle/case/expand.h"

#include <string.h>

enum {
    GENERIC_TRIES = 2,
    EDGES_TRIED = 4,
};

/* The simplest ops, in order. They are tried first, and stand for all ops of their kind. */
static const ls_op plainest[] = {LS_OP_NEG, LS_OP_ADD, LS_OP_SUB, LS_OP_FLATTEN};

enum {
    PLAINEST = sizeof plainest / sizeof *plainest,
};

static size_t cost_of(ls_op op) {
    for (size_t i = 0; i < PLAINEST; i++)
        if (plainest[i] == op)
            return i;
    return PLAINEST + (size_t)op;
}

static test_case *with_op(const reducer *r, size_t id, ls_op op, size_t edge) {
    test_case *c = case_copy(r->best);
    case_node *node = &c->nodes[id];
    node->parents = (ls_list){(size_t)ls_ops[op].arity, node->parents.items + edge};
    node->op = op;
    return c;
}

static bool try_plain_op(reducer *r, size_t id, ls_op op, size_t edge) {
    size_t parent = (size_t)r->best->nodes[id].parents.items[edge];
    for (uint64_t variation = 0; variation < GENERIC_TRIES; variation++) {
        test_case *c = with_op(r, id, op, edge);
        make_generic(c, variation);
        // The second time, what mattered may have been the size of the result.
        if (variation > 0 && ls_ops[op].arity == 1 && ls_op_is_source(c->nodes[parent].op))
            case_set_source(c, parent, best_shape(r, id), c->nodes[parent].data);
        if (propose(r, c, ANY_KIND))
            return true;
    }
    return false;
}

static bool try_op(reducer *r, size_t id, ls_op op) {
    const case_node *node = &r->best->nodes[id];
    size_t arity = (size_t)ls_ops[op].arity;
    size_t edges = node->parents.length < EDGES_TRIED ? node->parents.length : EDGES_TRIED;
    bool is_plain = cost_of(op) < PLAINEST;
    if (cost_of(op) >= cost_of(node->op) || ls_ops[op].keys != 0 || ls_ops[op].expand ||
        (!is_plain && !ls_op_is_elementwise(op)))
        return false;
    for (size_t edge = 0; edge + arity <= edges; edge++)
        if (propose(r, with_op(r, id, op, edge), SAME_KIND) ||
            (is_plain && try_plain_op(r, id, op, edge)))
            return true;
    return false;
}

static bool try_permutation(reducer *r, size_t id, const int64_t *axes) {
    test_case *c = case_copy(r->best);
    c->nodes[id].op = LS_OP_PERMUTE;
    c->nodes[id].attrs.of[LS_KEY_AXES].list = (ls_list){(size_t)best_shape(r, id)->rank, axes};
    return propose(r, c, SAME_KIND);
}

static void exchange(int64_t *axes, int i, int j) {
    int64_t first = axes[i];
    axes[i] = axes[j];
    axes[j] = first;
}

/* Writes a swap as a permute, and brings a permute closer to the identity. */
static bool simplify_permutation(reducer *r, size_t id) {
    const case_node *node = &r->best->nodes[id];
    int rank = best_shape(r, id)->rank;
    int64_t axes[LS_MAX_RANK];
    for (int i = 0; i < rank; i++)
        axes[i] =
            node->op == LS_OP_SWAP ? i : (node->attrs.of[LS_KEY_AXES].list.items[i] + rank) % rank;
    if (node->op == LS_OP_SWAP) {
        int depth = (int)node->attrs.of[LS_KEY_DEPTH].integer;
        exchange(axes, depth, depth + 1);
    }
    if (try_permutation(r, id, axes))
        return true;
    for (int i = 0; i < rank; i++) {
        for (int j = i + 1; j < rank; j++) {
            exchange(axes, i, j);
            if (axes[i] < axes[j] && try_permutation(r, id, axes))
                return true;
            exchange(axes, i, j);
        }
    }
    return false;
}

/*
 * Tries the earlier ops with the same rule, so that the first reduction or normalisation stands for
 * the rest.
 */
static bool try_plainer_fold(reducer *r, size_t id) {
    ls_op old = r->best->nodes[id].op;
    ls_rule rule = ls_ops[old].rule;
    bool has_kin = rule == LS_RULE_REDUCE || rule == LS_RULE_NORMALISE || rule == LS_RULE_LOCATE;
    for (ls_op op = 0; has_kin && op < old; op++)
        if (ls_ops[op].rule == rule && propose(r, with_op(r, id, op, 0), SAME_KIND))
            return true;
    return false;
}

static bool simplify_op(reducer *r, size_t id) {
    ls_op old = r->best->nodes[id].op;
    for (size_t i = 0; i < PLAINEST; i++)
        if (try_op(r, id, plainest[i]))
            return true;
    for (ls_op op = 0; ls_op_is_elementwise(old) && op < old; op++)
        if (cost_of(op) >= PLAINEST && try_op(r, id, op))
            return true;
    if (ls_ops[old].expand && r->sound == r->best->node_count)
        return propose(r, case_expand(&r->built, only_op(old), id, id + 1), SAME_KIND);
    if (ls_ops[old].rule == LS_RULE_SWAP || ls_ops[old].rule == LS_RULE_PERMUTE)
        return simplify_permutation(r, id);
    return try_plainer_fold(r, id);
}

void reduce_ops(reducer *r) {
    for (size_t id = 0; id < r->sound && reducer_has_time(r); id++)
        if (!ls_op_is_source(r->best->nodes[id].op))
            simplify_op(r, id);
    reduce_attributes(r);
}
