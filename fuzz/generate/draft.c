#include "fuzz/generate/draft.h"

#include "fuzz/generate/indices.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layers.h"
#include "oracle/check/cost.h"
#include "oracle/support/status.h"

enum {
    TENSORS_OF_FULL_SIZE = 12,
    MOST_TERMS_FOR_A_CELL = 24, /* A matmul may have this many terms for each cell of the budget. */
    MOST_STEP_CELLS_FOR_A_CELL = 36, /* Likewise for the steps of all its layers together. */
};

/* What an op costs besides the cells of its result. */
typedef struct inner_work {
    double terms, step_cells;
} inner_work;

/*
 * A case's cost grows with its cells, so these odds give each budget a similar share of a
 * campaign's time.
 */
int64_t random_budget(dice *d) {
    int64_t roll = random_between(d, 0, 9999);
    if (roll < 4500)
        return 80;
    if (roll < 9500)
        return 300;
    if (roll < 9940)
        return 1100;
    return roll < 9987 ? 8500 : 135000;
}

draft draft_start(dice *d, const profile *wanted, int64_t tensor_cells) {
    test_case *c = case_new();
    require(c);
    return (draft){d,
                   wanted,
                   c,
                   .tensor_cells = tensor_cells,
                   .has_layers = chance(d, wanted->layer_percent),
                   .is_exact = chance(d, wanted->exact_percent),
                   .recent = {0, 1, -1, 2}};
}

int draft_op_count(const draft *d) {
    int count = 0;
    for (size_t id = 0; id < d->c->node_count; id++)
        count += !ls_op_is_source(d->c->nodes[id].op);
    return count;
}

int64_t draft_cells(const draft *d) {
    int64_t cells = 0;
    for (size_t id = 0; id < d->c->node_count; id++)
        cells += cells_in(&d->shapes[id]);
    return cells;
}

double draft_work(const draft *d) {
    return (double)draft_cells(d) + d->step_cells + d->matmul_terms / TERMS_FOR_A_CELL;
}

bool draft_has_room_for(const draft *d, ls_op op) {
    return d->c->node_count < DRAFT_MOST_NODES && profile_allows(d->profile, op) &&
           (op == LS_OP_GRADIENT || draft_op_count(d) < d->profile->most_ops);
}

int64_t draft_spare_terms(const draft *d) {
    if (!is_large(d))
        return d->tensor_cells * MOST_TERMS_FOR_A_CELL;
    return (int64_t)((d->profile->large_work - draft_work(d)) * TERMS_FOR_A_CELL / 2);
}

/* Whether there is room for one more node. */
static bool is_within_budget(const draft *d, int64_t cells, inner_work inner) {
    if (cells > d->tensor_cells)
        return false;
    if (is_large(d))
        return draft_work(d) + (double)cells + inner.step_cells + inner.terms / TERMS_FOR_A_CELL <=
               d->profile->large_work;
    int64_t total = draft_cells(d) + cells;
    double step_cells = d->step_cells + inner.step_cells;
    bool is_modest = total <= d->tensor_cells * TENSORS_OF_FULL_SIZE &&
                     step_cells <= (double)d->tensor_cells * MOST_STEP_CELLS_FOR_A_CELL;
    return is_modest && (double)total + step_cells <= DRAFT_MOST_CELLS &&
           inner.terms <= (double)draft_spare_terms(d);
}

typedef struct family {
    const draft *d;
    const case_node *node;
} family;

static const ls_shape *parent_shape(const void *context, size_t parent) {
    const family *of = context;
    return &of->d->shapes[of->node->parents.items[parent]];
}

static bool is_supported(const draft *d, const case_node *node, const ls_shape *result) {
    const support *s = d->profile->supports;
    if (!s || ls_op_is_source(node->op))
        return true;
    size_t count = node->parents.length;
    if (support_lacks(s, node->op, &node->attrs, result, count, parent_shape, &(family){d, node}))
        return false;
    bool has_overloads = false;
    for (const overload *each = s->overloads; each < s->overloads + s->overload_count; each++) {
        has_overloads |= each->op == node->op;
        if (each->op == node->op && !op_support_lacks(each->of, node->op, &node->attrs, result,
                                                      count, parent_shape, &(family){d, node}))
            return true;
    }
    return !has_overloads;
}

static double terms_of(ls_op op, const ls_shape *left, const ls_shape *result) {
    bool is_product = ls_ops[op].rule == LS_RULE_MATMUL;
    return is_product ? (double)cells_in(result) * (double)left->extents[left->rank - 1] : 0;
}

/* The first gradient stands for all, and for about twice the work before it. Only a large case is
 * held to that. */
static inner_work work_of_gradient(const draft *d) {
    if (d->has_gradient || !is_large(d))
        return (inner_work){0};
    return (inner_work){2 * d->matmul_terms, 2 * ((double)draft_cells(d) + d->step_cells)};
}

/* A layer's steps can be far larger than its parents and its result, as the windows of a
 * convolution and the scores of an attention are. */
static inner_work inner_work_of(const draft *d, const case_node *node, const ls_shape *result) {
    inner_work inner = {0};
    if (ls_op_is_source(node->op))
        return inner;
    if (node->op == LS_OP_GRADIENT)
        return work_of_gradient(d);
    if (!ls_op_is_composite(node->op))
        return (inner_work){terms_of(node->op, &d->shapes[node->parents.items[0]], result)};
    ls_expansion e;
    expand_node(node, d->shapes, &e);
    for (const ls_expanded_step *step = e.steps; step < e.steps + e.step_count; step++) {
        inner.terms += terms_of(step->op, ls_shape_of(&e, step->parents[0]), &step->shape);
        inner.step_cells += is_layer(node->op) ? (double)cells_in(&step->shape) : 0;
    }
    return inner;
}

/* A source of a type that the user excludes is there only as a condition, a mask or indices. */
static bool computes_in_excluded_type(const draft *d, const case_node *node) {
    if (ls_op_is_source(node->op))
        return false;
    const case_node *lead = &d->c->nodes[node->parents.items[ls_op_typed_parent(node->op)]];
    return !d->profile->template_text && ls_op_is_source(lead->op) &&
           ls_types_have(d->profile->excluded_types, lead->values.type);
}

int64_t draft_add(draft *d, const case_node *node) {
    size_t id = d->c->node_count;
    bool is_op = !ls_op_is_source(node->op);
    if (id == DRAFT_MOST_NODES || (is_op && !draft_has_room_for(d, node->op)) ||
        intend(node, id, d->shapes, &d->shapes[id]) != LS_OK || !can_fit_indices(d, node) ||
        computes_in_excluded_type(d, node))
        return -1;
    if (ls_op_takes(node->op, LS_KEY_TYPE) &&
        ls_types_have(d->profile->excluded_types, ls_attrs_type(&node->attrs)))
        return -1;
    // Lockstep runs those nodes of a template that a plugin has no kernel for.
    bool is_taken = is_supported(d, node, &d->shapes[id]);
    if (!is_taken && !(d->profile->template_text && d->profile->supports->has_kernels))
        return -1;
    int64_t cells = cells_in(&d->shapes[id]);
    inner_work inner = inner_work_of(d, node, &d->shapes[id]);
    if (!is_within_budget(d, cells, inner))
        return -1;
    d->matmul_terms += inner.terms;
    d->step_cells += inner.step_cells;
    d->has_gradient |= node->op == LS_OP_GRADIENT;
    d->has_backend_op |= is_op && is_taken;
    d->is_output[id] = d->keeps_data[id] = false;
    require(case_add_node(d->c, node));
    return (int64_t)id;
}

void *draft_new(draft *d, size_t count, size_t size) {
    void *room = ls_arena_new(&d->c->arena, count, size);
    require(room);
    return room;
}

ls_list draft_list(draft *d, const int64_t *items, size_t length) {
    int64_t *copy = draft_new(d, length, sizeof *copy);
    for (size_t i = 0; i < length; i++)
        copy[i] = items[i];
    return (ls_list){length, copy};
}

ls_list draft_extents(draft *d, const ls_shape *shape) {
    return draft_list(d, shape->extents, (size_t)shape->rank);
}

void draft_own_attrs(draft *d, case_node *node) {
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++) {
        ls_list *list = &node->attrs.of[key].list;
        if (ls_attrs_hold(&node->attrs, node->op, key) && ls_key_is_list(key))
            *list = draft_list(d, list->items, list->length);
    }
}

void draft_seal(draft *d) {
    test_case *c = d->c;
    bool is_read[DRAFT_MOST_NODES] = {false};
    for (size_t id = 0; id < c->node_count; id++) {
        case_node *node = &c->nodes[id];
        require(case_number_node(c, id));
        node->has_declared = !ls_op_is_source(node->op);
        if (node->has_declared)
            node->declared = draft_extents(d, &d->shapes[id]);
        for (size_t i = 0; i < node->parents.length; i++)
            is_read[node->parents.items[i]] = true;
    }
    for (size_t id = 0; id < c->node_count; id++) {
        bool is_sink = !is_read[id] && !ls_op_is_source(c->nodes[id].op);
        bool last_chance = id + 1 == c->node_count && c->outputs.length == 0;
        if (!d->is_output[id] && !(is_sink && chance(d->dice, 97)) && !last_chance)
            continue;
        do
            require(case_list_append(c, &c->outputs, (int64_t)id));
        while (chance(d->dice, 2));
    }
    if (chance(d->dice, 20))
        shuffle(d->dice, (int64_t *)c->outputs.items, c->outputs.length);
}
