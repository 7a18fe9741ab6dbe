#include "oracle/contract/excuse.h"

#include "oracle/contract/derive.h"

enum {
    MOST_ULP = 64,
};

#define MOST_ABSOLUTE 1e-6

typedef struct excuse_search {
    const contract *terms;
    const ls_graph *graph;
    ls_tensor *const *values;
    size_t index;
    const float *got;
    contract extra;
} excuse_search;

static bool holds(const excuse_search *p, const contract *extra) {
    contract all = *p->terms;
    contract_merge(&all, extra);
    derivation made;
    bool is_allowed = derive(&made, &all, p->graph, p->values);
    const ls_tensor *value = p->values[p->index];
    for (int64_t i = 0; is_allowed && i < value->count; i++)
        is_allowed = allows(made.sets[p->index][i], p->got[i]);
    derivation_free(&made);
    return is_allowed;
}

static bool try_instead(excuse_search *p, const contract *less) {
    bool suffices = holds(p, less);
    if (suffices)
        p->extra = *less;
    return suffices;
}

/* The most error that is offered as an excuse. */
static error_bound modest_bound(ls_op op) {
    return (error_bound){ls_ops[op].is_approximated ? MOST_ULP : 0,
                         error_rule_of(op)->loses_near_zero ? MOST_ABSOLUTE : 0};
}

/* A formula or a composite also takes the bounds of its steps. */
static void offer_bounds(contract *extra, const ls_graph *graph, const ls_node *node) {
    extra->bounds[node->op] = modest_bound(node->op);
    if (!ls_ops[node->op].expand)
        return;
    ls_expansion e;
    ls_node_expand(graph, node, &e);
    for (int i = 0; i < e.step_count; i++)
        extra->bounds[e.steps[i].op] = modest_bound(e.steps[i].op);
}

static void lower_bound_of(excuse_search *p, int op) {
    contract less = p->extra;
    error_bound *bound = &less.bounds[op];
    static const double absolutes[] = {0, 1e-7, 2e-7, 5e-7};
    for (size_t i = 0;
         i < sizeof absolutes / sizeof *absolutes && absolutes[i] < p->extra.bounds[op].absolute;
         i++) {
        bound->absolute = absolutes[i];
        try_instead(p, &less);
    }
    less = p->extra;
    for (bound->ulp = 0; bound->ulp < p->extra.bounds[op].ulp;
         bound->ulp += bound->ulp < 4 ? 1 : bound->ulp)
        try_instead(p, &less);
}

static bool try_without(excuse_search *p, liberty which, op_set ops) {
    contract less = p->extra;
    less.ops[which] = ops_without(less.ops[which], ops);
    return !ops_any(ops_in_both(p->extra.ops[which], ops)) || try_instead(p, &less);
}

/* The moves are tried first, so that a liberty stays with an op that computes if that will do. */
static void narrow(excuse_search *p, liberty which) {
    for (int round = 0; round < 2; round++)
        for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++)
            if (op_computes(op) == (round == 1))
                try_without(p, which, only_op(op));
}

static void drop_what_is_spare(excuse_search *p) {
    for (int op = 0; op < LS_OP_TOTAL; op++)
        if (is_bounded(p->extra.bounds[op]))
            lower_bound_of(p, op);
    for (int which = LIBERTY_TOTAL - 1; which >= 0; which--)
        try_without(p, (liberty)which, every_op());
    for (int which = LIBERTY_TOTAL - 1; which >= 0; which--)
        narrow(p, (liberty)which);
}

contract excuse_for(const contract *terms, const ls_graph *graph, ls_tensor *const *values,
                    int64_t id, const float *got) {
    excuse_search p = {terms, graph, values, graph->index_of[id], got};
    op_set ops = NO_OPS;
    for (const ls_node *node = graph->nodes; node <= graph->nodes + p.index; node++) {
        // What is done to a source is put down to the op that takes it, if there is one. What is
        // done to a step is put down to its composite.
        if (node->implicit || ls_node_is_step(node))
            continue;
        if (!ls_op_is_source(node->op) || node == graph->nodes + p.index)
            ops_add(&ops, node->op);
        offer_bounds(&p.extra, graph, node);
    }
    for (liberty which = 0; which < LIBERTY_ALGEBRA; which++)
        p.extra.ops[which] = ops;
    // Real algebra allows so much that it is the last resort.
    if (!holds(&p, &p.extra)) {
        p.extra.ops[LIBERTY_ALGEBRA] = ops;
        if (!holds(&p, &p.extra))
            return (contract){0};
    }
    drop_what_is_spare(&p);
    return p.extra;
}
