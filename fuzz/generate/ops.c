#include "fuzz/generate/ops.h"

#include "fuzz/generate/attributes.h"
#include "fuzz/generate/composites.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layers.h"
#include "fuzz/generate/quantised.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"

enum {
    MOST_PARTS = 6, /* The most parents of a concat. */
    TRIES = 4,
    CHEAP_CELLS = 300,
};

ls_op random_op(draft *d) {
    for (;;) {
        ls_op op = (ls_op)random_index(d->dice, LS_OP_TOTAL);
        if (ops_any(d->profile->favoured) && !ops_have(d->profile->favoured, op) &&
            chance(d->dice, 85))
            continue;
        if (is_layer(op) && !d->has_layers && !ops_have(d->profile->favoured, op) &&
            chance(d->dice, 97))
            continue;
        // There are fewer shape ops, but more ways to get each wrong.
        if (!ls_op_is_source(op) && op != LS_OP_GRADIENT && profile_allows(d->profile, op) &&
            (!ls_op_is_elementwise(op) || chance(d->dice, 50)) &&
            (takes_lead(d->profile, op, d->type) || chance(d->dice, 10)))
            return op;
    }
}

ls_op random_op_among(draft *d, bool (*is_wanted)(ls_op op)) {
    ls_op op = random_op(d);
    for (int try = 0; try < LS_OP_TOTAL && !is_wanted(op); try++)
        op = random_op(d);
    return op;
}

int64_t random_parent(draft *d) {
    int64_t last = (int64_t)d->c->node_count - 1;
    return chance(d->dice, 65) ? last : random_between(d->dice, 0, last);
}

int64_t add_operand(draft *d, ls_op op, size_t parent, ls_type lead, const ls_shape *shape) {
    return add_typed_source(d, shape,
                            random_type(d->dice, partner_types(d->profile, op, parent, lead)));
}

void shuffle_operands(draft *d, ls_op op, int64_t *parents, size_t count) {
    size_t first = ls_op_typed_parent(op);
    shuffle(d->dice, parents + first, count - first);
}

int64_t add_op_on(draft *d, ls_op op, const int64_t *parents, size_t count) {
    case_node node = {.op = op, .parents = draft_list(d, parents, count)};
    node.attrs = random_attrs(d, op, &d->shapes[parents[0]]);
    return draft_add(d, &node);
}

/* Draws the shape of a matmul's other factor, which is the left one if `is_left`. */
static ls_shape factor_shape(draft *d, const ls_shape *first, bool is_left) {
    int inner = first->rank - (is_left && first->rank > 1 ? 2 : 1);
    int64_t terms = first->extents[inner];
    if (chance(d->dice, 15))
        return (ls_shape){1, {terms}};
    ls_shape shape = *first;
    shape.rank = first->rank > 2 ? first->rank - 2 : 0;
    shape = narrowed_shape(d->dice, &shape, d->tensor_cells);
    if (chance(d->dice, 20))
        shape = widened_shape(d->dice, &shape, 4);
    shape.rank = shape.rank < LS_MAX_RANK - 2 ? shape.rank + 2 : 2;

    int64_t *own = &shape.extents[shape.rank - 1 - is_left];
    shape.extents[shape.rank - 2 + is_left] = terms;
    *own = 1;
    int64_t cells = ls_shape_count(&shape);
    if (terms > 0 && cells_in(first) / terms > cells)
        cells = cells_in(first) / terms;
    int64_t room = cells > 0 && cells < d->tensor_cells ? d->tensor_cells / cells : 3;
    *own = chance(d->dice, 3) ? 0 : random_extent(d->dice, room);
    return shape;
}

/* The shape of a new source that can join `first` as a parent of `node`. */
static ls_shape partner_shape(draft *d, const case_node *node, const ls_shape *first) {
    ls_shape shape = *first;
    if (ls_ops[node->op].rule == LS_RULE_MATMUL)
        return factor_shape(d, first, false);
    if (ls_op_is_elementwise(node->op)) {
        if (chance(d->dice, 30))
            shape = widened_shape(d->dice, first, d->tensor_cells);
        return chance(d->dice, 25) ? shape : narrowed_shape(d->dice, &shape, d->tensor_cells);
    }
    int64_t axis = (node->attrs.of[LS_KEY_AXIS].integer + shape.rank) % shape.rank;
    shape.extents[axis] = 1;
    int64_t slice = ls_shape_count(&shape);
    int64_t room = slice > 0 ? d->tensor_cells / slice - first->extents[axis] : 8;
    shape.extents[axis] = room < 1 || chance(d->dice, 12) ? 0 : random_extent(d->dice, room);
    return shape;
}

/* Appends a parent to `parents`, which the node lists: an old node that fits, or a new source. */
static bool add_partner(draft *d, case_node *node, int64_t *parents) {
    int64_t *partner = &parents[node->parents.length++];
    for (int try = chance(d->dice, 45) ? 0 : TRIES; try < TRIES; try++) {
        *partner = random_between(d->dice, 0, (int64_t)d->c->node_count - 1);
        ls_shape result;
        if (intend(node, d->c->node_count, d->shapes, &result) == LS_OK &&
            cells_in(&result) <= d->tensor_cells)
            return true;
    }
    ls_shape shape = partner_shape(d, node, &d->shapes[parents[0]]);
    *partner =
        add_operand(d, node->op, node->parents.length - 1, d->shapes[parents[0]].type, &shape);
    return *partner >= 0;
}

/* The condition is mostly a comparison of the parent, as in a mask or a leaky relu. */
static int64_t add_condition(draft *d, int64_t parent, const ls_shape *shape) {
    static const ls_op comparisons[] = {LS_OP_LESS, LS_OP_LESS_EQUAL, LS_OP_EQUAL};
    size_t node_count = d->c->node_count;
    if (chance(d->dice, 50)) {
        int64_t sides[] = {parent, add_typed_source(d, shape, d->shapes[parent].type)};
        int64_t id = add_op_on(d, RANDOM_ITEM(d->dice, comparisons), sides, 2);
        if (id >= 0)
            return id;
        d->c->node_count = node_count;
    }
    return add_typed_source(d, shape, LS_BOOL);
}

/* A parent that is bool is mostly the condition, and any other is one of the choices. */
static int64_t add_selection(draft *d, ls_op op, int64_t parent) {
    const ls_shape *own = &d->shapes[parent];
    ls_shape shapes[2];
    for (size_t i = 0; i < 2; i++)
        shapes[i] = chance(d->dice, 50) ? *own : narrowed_shape(d->dice, own, d->tensor_cells);
    int64_t parents[] = {parent, parent, -1};
    ls_type lead = own->type;
    if (lead == LS_BOOL && (!takes_lead(d->profile, op, lead) || chance(d->dice, 80))) {
        lead = random_lead(d, op);
        parents[1] = add_typed_source(d, &shapes[0], lead);
    } else {
        parents[0] = add_condition(d, parent, &shapes[0]);
    }
    parents[2] = add_typed_source(d, &shapes[1], lead);
    shuffle_operands(d, op, parents, 3);
    return parents[0] < 0 ? -1 : add_op_on(d, op, parents, 3);
}

/* The types of a left factor that can multiply this right one. */
static ls_type_set left_factor_types(const draft *d, ls_op op, ls_type right) {
    ls_type_set types = 0;
    FOR_EACH_TYPE (type)
        if (takes_lead(d->profile, op, type) &&
            ls_types_have(partner_types(d->profile, op, 1, type), right))
            types |= LS_ONLY(type);
    return types;
}

static int64_t add_primitive(draft *d, ls_op op, int64_t parent) {
    size_t count = (size_t)ls_ops[op].arity;
    bool is_variadic = ls_ops[op].optional_parents == LS_ANY_NUMBER;
    if ((count != 1 || is_variadic) && !ls_op_is_elementwise(op) && d->shapes[parent].rank == 0)
        return -1;
    if (is_variadic)
        count = 1 + random_index(d->dice, chance(d->dice, 85) ? 3 : MOST_PARTS);
    int64_t *parents = draft_new(d, count, sizeof *parents);
    parents[0] = parent;
    case_node node = {.op = op, .parents = {1, parents}};
    node.attrs = random_attrs(d, op, &d->shapes[parent]);

    bool wired = true;
    bool is_product = ls_ops[op].rule == LS_RULE_MATMUL;
    ls_type_set left_types =
        is_product && chance(d->dice, 40) ? left_factor_types(d, op, d->shapes[parent].type) : 0;
    if (left_types) {
        ls_shape shape = factor_shape(d, &d->shapes[parent], true);
        parents[node.parents.length++] = parent;
        parents[0] = add_typed_source(d, &shape, random_type(d->dice, left_types));
        wired = parents[0] >= 0;
    }
    while (wired && node.parents.length < count)
        wired = add_partner(d, &node, parents);
    if (!is_product)
        shuffle(d->dice, parents, count);
    return wired ? draft_add(d, &node) : -1;
}

/* Returns a node that the op takes: `parent`, a cast of it, an earlier node, or else -1. */
static int64_t suitable_parent(draft *d, ls_op op, int64_t parent) {
    ls_type type = d->shapes[parent].type;
    if (takes_lead(d->profile, op, type) || (type == LS_BOOL && ls_op_typed_parent(op) > 0))
        return parent;
    case_node cast = {.op = LS_OP_CAST, .parents = draft_list(d, &parent, 1)};
    cast.attrs.of[LS_KEY_TYPE].integer = random_lead(d, op);
    int64_t id = chance(d->dice, 60) ? draft_add(d, &cast) : -1;
    for (int64_t other = (int64_t)d->c->node_count - 1; id < 0 && other >= 0; other--)
        id = takes_lead(d->profile, op, d->shapes[other].type) ? other : -1;
    return id < 0 ? add_typed_source(d, &d->shapes[parent], ls_attrs_type(&cast.attrs)) : id;
}

int64_t add_op(draft *d, ls_op op, int64_t parent) {
    if (!takes_lead(d->profile, op, d->shapes[parent].type) && !lead_types(d->profile, op))
        return -1;
    draft_mark mark = draft_mark_of(d);
    int64_t id = suitable_parent(d, op, parent);
    if (id >= 0 && ls_ops[op].typing == LS_TYPING_EXPANDED)
        id = add_quantisation(d, op, id);
    else if (id >= 0 && ls_ops[op].typing == LS_TYPING_SELECTED)
        id = add_selection(d, op, id);
    else if (id >= 0 && is_layer(op))
        id = add_layer(d, op, id);
    else if (id >= 0)
        id = ls_op_is_composite(op) ? add_composite(d, op, id) : add_primitive(d, op, id);
    if (id < 0)
        draft_go_back(d, mark);
    return id;
}

/* Channels and tiles take more cells than a row does. Beside a call to another process, those cost
 * little. */
int64_t start_with_layer(draft *d, ls_op op) {
    bool is_remote = d->profile->supports && d->profile->supports->is_remote;
    if (d->tensor_cells <= CHEAP_CELLS && chance(d->dice, is_remote ? 60 : 20))
        d->tensor_cells *= 4;
    return is_layer(op) ? add_fresh_layer(d, op, d->tensor_cells) : -1;
}

bool start_if_layer(draft *d) {
    ls_op op = random_op(d);
    if (!is_layer(op) || start_with_layer(d, op) < 0)
        return false;
    if (chance(d->dice, 40))
        add_random_ops(d, (int)random_between(d->dice, 1, 3));
    return true;
}

void add_random_ops(draft *d, int count) {
    for (int tries = TRIES * count; count > 0 && tries > 0; tries--) {
        ls_op op = random_op(d);
        count -= add_op(d, op, random_parent(d)) >= 0;
    }
}

void add_random_chain(draft *d, int count) {
    for (int tries = TRIES * TRIES * count; count > 0 && tries > 0; tries--) {
        ls_op op = random_op(d);
        if (ls_op_is_elementwise(op))
            count -= add_op(d, op, (int64_t)d->c->node_count - 1) >= 0;
    }
}

static ls_op random_op_of_pair(draft *d) {
    ls_op op = random_op(d);
    for (int try = 0; try < TRIES / 2 && !ls_op_is_elementwise(op); try++)
        op = random_op(d);
    return op;
}

void add_random_pairs(draft *d, int count) {
    for (; count > 0; count--) {
        int64_t producer = add_op(d, random_op_of_pair(d), 0);
        if (producer >= 0)
            add_op(d, random_op_of_pair(d), producer);
    }
}

static bool is_binary(ls_op op) {
    return ls_op_is_elementwise(op) && ls_ops[op].arity == 2;
}

bool start_foldable(draft *d) {
    ls_op op = random_op(d);
    for (int try = 0; try < TRIES && (!is_binary(op) || ls_ops[op].keys); try++)
        op = random_op(d);
    if (!is_binary(op))
        return false;
    ls_shape row = {1, {random_between(d->dice, 7, 40)}};
    int64_t parents[] = {0, 1};
    domain values = {random_lead(d, op)};
    add_source(d, &row, values, false, class_data(d, values));
    add_source(d, chance(d->dice, 75) ? &(ls_shape){0} : &row, values, chance(d->dice, 80),
               identity_data(d, values));
    shuffle(d->dice, parents, 2);
    add_op_on(d, op, parents, 2);
    add_random_ops(d, chance(d->dice, 30));
    return true;
}
