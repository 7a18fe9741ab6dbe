#include "oracle/contract/excuse.h"

#include "oracle/contract/derive.h"

enum {
    MOST_ULP = 64,
};

#define MOST_ABSOLUTE 1e-6

typedef struct plea {
    const contract *terms;
    const ls_graph *graph;
    ls_tensor *const *values;
    size_t index;
    const float *got;
    contract extra;
} plea;

static bool holds(const plea *p, const contract *extra) {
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

static bool try_instead(plea *p, const contract *less) {
    bool suffices = holds(p, less);
    if (suffices)
        p->extra = *less;
    return suffices;
}

/* The ops that real libraries approximate, and of those the ones that cancel near zero. */
static error_bound modest_bound(ls_op op) {
    bool cancels = op == LS_OP_TANH || op == LS_OP_SIGMOID || op == LS_OP_LOG;
    bool is_approximated = cancels || op == LS_OP_EXP || op == LS_OP_SQRT || op == LS_OP_DIV ||
                           op == LS_OP_REDUCE_MEAN || ls_ops[op].rule == LS_RULE_NORMALISE;
    return (error_bound){is_approximated ? MOST_ULP : 0, cancels ? MOST_ABSOLUTE : 0};
}

static void lower_bound_of(plea *p, int op) {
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

static bool try_without(plea *p, liberty which, uint64_t ops) {
    contract less = p->extra;
    less.ops[which] &= ~ops;
    return less.ops[which] == p->extra.ops[which] || try_instead(p, &less);
}

/* The moves are tried first, so that a liberty stays with an op that computes if that will do. */
static void narrow(plea *p, liberty which) {
    for (int round = 0; round < 2; round++)
        for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++)
            if (op_computes(op) == (round == 1))
                try_without(p, which, UINT64_C(1) << op);
}

static void drop_what_is_spare(plea *p) {
    for (int op = 0; op < LS_OP_TOTAL; op++)
        if (is_bounded(p->extra.bounds[op]))
            lower_bound_of(p, op);
    for (int which = LIBERTY_TOTAL - 1; which >= 0; which--)
        try_without(p, (liberty)which, EVERY_OP);
    for (int which = LIBERTY_TOTAL - 1; which >= 0; which--)
        narrow(p, (liberty)which);
}

contract excuse_for(const contract *terms, const ls_graph *graph, ls_tensor *const *values,
                    int64_t id, const float *got) {
    plea p = {terms, graph, values, graph->index_of[id], got};
    uint64_t ops = 0;
    for (const ls_node *node = graph->nodes; node <= graph->nodes + p.index; node++) {
        // What is done to a source is put down to the op that takes it, if there is one.
        if (!node->implicit && (!ls_op_is_source(node->op) || node == graph->nodes + p.index))
            ops |= UINT64_C(1) << node->op;
        ls_op approximated = node->op == LS_OP_SOFTMAX_GRAD ? LS_OP_EXP : node->op;
        p.extra.bounds[approximated] = modest_bound(approximated);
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
