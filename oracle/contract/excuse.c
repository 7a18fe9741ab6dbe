#include "oracle/contract/excuse.h"

#include "oracle/contract/derive.h"

enum {
    MOST_ULP = 64,
    MOST_NARROW_ULP = 2,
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
        is_allowed = allows(value->shape.type, made.sets[p->index][i], p->got[i]);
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

/* Stands for the lines that name no type. */
#define UNTYPED ((ls_type)LS_TYPE_TOTAL)

static error_bound *bound_in(contract *terms, ls_type type, ls_op op) {
    return type == UNTYPED ? &terms->bounds[op] : &terms->typed_bounds[type][op];
}

static op_set *ops_in(contract *terms, ls_type type, liberty which) {
    return type == UNTYPED ? &terms->ops[which] : &terms->typed_ops[type][which];
}

static void lower_bound_of(excuse_search *p, ls_type type, ls_op op) {
    const error_bound *kept = bound_in(&p->extra, type, op);
    if (!is_bounded(*kept))
        return;
    contract less = p->extra;
    error_bound *bound = bound_in(&less, type, op);
    static const double absolutes[] = {0, 1e-7, 2e-7, 5e-7};
    for (size_t i = 0; i < sizeof absolutes / sizeof *absolutes && absolutes[i] < kept->absolute;
         i++) {
        bound->absolute = absolutes[i];
        try_instead(p, &less);
    }
    less = p->extra;
    for (bound->ulp = 0; bound->ulp < kept->ulp; bound->ulp += bound->ulp < 4 ? 1 : bound->ulp)
        try_instead(p, &less);
}

static void try_without(excuse_search *p, ls_type type, liberty which, op_set ops) {
    if (!ops_any(ops_in_both(*ops_in(&p->extra, type, which), ops)))
        return;
    contract less = p->extra;
    op_set *granted = ops_in(&less, type, which);
    *granted = ops_without(*granted, ops);
    try_instead(p, &less);
}

/* The moves are tried first, so that a liberty stays with an op that computes if that will do. */
static void narrow(excuse_search *p, ls_type type, liberty which) {
    for (int round = 0; round < 2; round++)
        FOR_EACH_OP (op)
            if (op_computes(op) == (round == 1))
                try_without(p, type, which, only_op(op));
}

/* What allows most goes first: a bound in a narrow type, then the liberties from the last. */
static void drop_what_is_spare(excuse_search *p) {
    for (ls_type type = 0; type <= UNTYPED; type++)
        FOR_EACH_OP (op)
            if (type == UNTYPED || ls_is_narrow_float(type))
                lower_bound_of(p, type, op);
    for (int which = LIBERTY_TOTAL - 1; which >= 0; which--) {
        // To flush a narrow type's subnormals gives up more than any order of a sum does.
        for (ls_type type = 0; which == LIBERTY_ANY_ORDER && type < UNTYPED; type++)
            try_without(p, type, LIBERTY_FLUSH, every_op());
        for (ls_type type = 0; type <= UNTYPED; type++)
            try_without(p, type, (liberty)which, every_op());
    }
    for (int which = LIBERTY_TOTAL - 1; which >= 0; which--)
        for (ls_type type = 0; type <= UNTYPED; type++)
            narrow(p, type, (liberty)which);
}

/* The nodes up to the one that is to be excused. */
typedef struct suspects {
    op_set ops;
    op_set of_type[LS_TYPE_TOTAL]; /* The ops that take or give each type. */
    bool has_narrow_floats;
} suspects;

static suspects find_suspects(excuse_search *p) {
    suspects all = {0};
    const ls_graph *graph = p->graph;
    for (const ls_node *node = graph->nodes; node <= graph->nodes + p->index; node++) {
        // What is done to a source is put down to the op that takes it, if there is one. What is
        // done to a step is put down to its composite.
        if (node->implicit || ls_node_is_step(node))
            continue;
        ls_type type = node->shape.type;
        all.has_narrow_floats |= ls_is_narrow_float(type);
        offer_bounds(&p->extra, graph, node);
        if (ls_op_is_source(node->op) && node != graph->nodes + p->index)
            continue;
        ops_add(&all.ops, node->op);
        ops_add(&all.of_type[type], node->op);
        if (!ls_op_is_source(node->op) && ls_operand_type(graph, node) != LS_F32)
            ops_add(&all.of_type[ls_operand_type(graph, node)], node->op);
        if (ls_is_narrow_float(type) && ls_ops[node->op].is_approximated)
            p->extra.typed_bounds[type][node->op].ulp = MOST_NARROW_ULP;
    }
    return all;
}

static bool holds_with_algebra(excuse_search *p, const suspects *all) {
    contract more = p->extra;
    more.ops[LIBERTY_ALGEBRA] = all->ops;
    return try_instead(p, &more);
}

/* A graph that has no narrow float has no reason for a narrow accumulator. */
static bool holds_with_less_precision(excuse_search *p, const suspects *all) {
    contract more = p->extra;
    op_set products = ops_union(ops_union(only_op(LS_OP_MATMUL), only_op(LS_OP_LINEAR)),
                                ops_union(only_op(LS_OP_CONV), only_op(LS_OP_ATTENTION)));
    more.ops[LIBERTY_TF32_OPERANDS] = more.ops[LIBERTY_BF16_OPERANDS] =
        ops_in_both(all->of_type[LS_F32], products);
    FOR_EACH_TYPE (type) {
        op_set sums = ops_in_both(all->of_type[type], ops_union(ops_where(ls_op_folds), products));
        if (all->has_narrow_floats && ls_is_float(type))
            more.typed_ops[type][LIBERTY_F16_ACCUMULATOR] =
                more.typed_ops[type][LIBERTY_BF16_ACCUMULATOR] = sums;
    }
    return try_instead(p, &more);
}

contract excuse_for(const contract *terms, const ls_graph *graph, ls_tensor *const *values,
                    int64_t id, const float *got) {
    static const liberty of_types[] = {
        LIBERTY_FLUSH,          LIBERTY_EXTRA_PRECISION,  LIBERTY_DOUBLE_ROUNDING, LIBERTY_SATURATE,
        LIBERTY_UNDEFINED_CAST, LIBERTY_FOLDED_CONSTANTS, LIBERTY_NARROW_SCORES};
    excuse_search p = {terms, graph, values, graph->index_of[id], got};
    suspects all = find_suspects(&p);
    for (liberty which = 0; which < LIBERTY_ALGEBRA; which++)
        p.extra.ops[which] = all.ops;
    for (ls_type type = LS_F32 + 1; type < UNTYPED; type++)
        for (size_t i = 0; i < sizeof of_types / sizeof *of_types; i++)
            p.extra.typed_ops[type][of_types[i]] = all.of_type[type];
    // Real algebra and less precision allow so much that they are the last resorts.
    bool is_excused = holds(&p, &p.extra) ||
                      (all.has_narrow_floats && holds_with_less_precision(&p, &all)) ||
                      holds_with_algebra(&p, &all) ||
                      (!all.has_narrow_floats && holds_with_less_precision(&p, &all));
    if (!is_excused)
        return (contract){0};
    drop_what_is_spare(&p);
    return p.extra;
}
