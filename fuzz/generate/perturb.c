#include "fuzz/generate/perturb.h"

#include "fuzz/generate/attributes.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layers.h"
#include "fuzz/generate/motif_plan.h"
#include "fuzz/generate/no_ops.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/replay.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"

#include <math.h>

enum {
    MOST_TABLE_CELLS = 150, /* An expansion's consts are listed, and a case's text is short. */
};

static bool is_op(const case_node *node) {
    return !ls_op_is_source(node->op);
}

static bool is_source(const case_node *node) {
    return ls_op_is_source(node->op);
}

static bool is_later_source(const case_node *node) {
    return node->op == LS_OP_PARAM || node->op == LS_OP_CONST;
}

/* The place in `parents` of a random one of this kind, or NULL. */
static int64_t *parent_that(draft *d, const case_node *node, int64_t *parents,
                            bool (*is_wanted)(const case_node *)) {
    size_t first = random_index(d->dice, node->parents.length);
    for (size_t i = 0; i < node->parents.length; i++) {
        int64_t *parent = &parents[(first + i) % node->parents.length];
        if (is_wanted(&d->c->nodes[*parent]))
            return parent;
    }
    return NULL;
}

static int64_t lead_parent(const case_node *node) {
    return node->parents.items[ls_op_typed_parent(node->op)];
}

/* Adds a source with the binding of source `id` and, in the same type, with its data. */
static int64_t add_source_like(draft *d, int64_t id, const ls_shape *shape) {
    case_node old = d->c->nodes[id];
    if (shape->type != old.values.type)
        return add_typed_source(d, shape, shape->type);
    refit_data(d, &old.data, cells_in(shape));
    int64_t made =
        add_source(d, shape, old.values, old.op == LS_OP_CONST && may_be_const(d, shape), old.data);
    if (made >= 0)
        d->keeps_data[made] = d->keeps_data[id];
    return made;
}

/* ---- The op itself ---- */

static int64_t make_degenerate(draft *d, case_node *node, int64_t *parents) {
    return add_no_op(d, node->op, parents[ls_op_typed_parent(node->op)]);
}

static int64_t change_attribute(draft *d, case_node *node, int64_t *parents) {
    ls_key_set keys = ls_ops[node->op].keys | ls_ops[node->op].optional;
    if (!keys)
        return -1;
    const ls_shape *x = &d->shapes[parents[0]];
    if (is_layer(node->op)) {
        node->attrs = redrawn_layer_attrs(d, node->op, x, &node->attrs);
        return draft_add(d, node);
    }
    ls_key key = 0;
    do
        key = (ls_key)random_index(d->dice, LS_KEY_TOTAL);
    while (!ls_op_takes(node->op, key));
    ls_attrs fresh = random_attrs(d, node->op, x);
    if (ls_attrs_omit(&fresh, key))
        ls_attrs_drop(&node->attrs, key);
    else
        set_attribute(&node->attrs, key, fresh.of[key]);
    return draft_add(d, node);
}

/* All the attributes and the other parents are new. */
static int64_t redraw(draft *d, case_node *node, int64_t *parents) {
    int64_t lead = parents[ls_op_typed_parent(node->op)];
    int64_t id = add_op(d, node->op, lead);
    return id >= 0 && draft_reads(d, id, lead) ? id : -1;
}

/* A matcher that does not look closely takes an op for its sibling, such as `sub` for `add`. */
static int64_t use_sibling(draft *d, case_node *node, int64_t *parents) {
    static const ls_op siblings[][4] = {
        {LS_OP_ADD, LS_OP_SUB, LS_OP_MUL, LS_OP_DIV},
        {LS_OP_MAX, LS_OP_MIN, LS_OP_MAX, LS_OP_MIN},
        {LS_OP_LESS, LS_OP_LESS_EQUAL, LS_OP_EQUAL, LS_OP_LESS},
        {LS_OP_REDUCE_SUM, LS_OP_REDUCE_MEAN, LS_OP_REDUCE_MAX, LS_OP_REDUCE_MIN},
        {LS_OP_SOFTMAX, LS_OP_LOG_SOFTMAX, LS_OP_SOFTMAX, LS_OP_LOG_SOFTMAX},
        {LS_OP_ARGMAX, LS_OP_ARGMIN, LS_OP_ARGMAX, LS_OP_ARGMIN},
        {LS_OP_RELU, LS_OP_SIGMOID, LS_OP_TANH, LS_OP_HARD_SWISH}};
    (void)parents;
    for (size_t i = 0; i < COUNT_OF(siblings); i++) {
        ls_op other = RANDOM_ITEM(d->dice, siblings[i]);
        for (size_t member = 0; other != node->op && member < COUNT_OF(siblings[i]); member++) {
            if (siblings[i][member] == node->op) {
                node->op = other;
                return draft_add(d, node);
            }
        }
    }
    return -1;
}

static int64_t add_step(draft *d, const ls_expansion *e, const ls_expanded_step *step,
                        const int64_t *id_of) {
    if (step->op != LS_OP_CONST) {
        int64_t *parents = draft_new(d, step->parent_count, sizeof *parents);
        for (size_t i = 0; i < step->parent_count; i++)
            parents[i] = id_of[step->parents[i]];
        case_node node = {
            .op = step->op, .parents = {step->parent_count, parents}, .attrs = step->attrs};
        draft_own_attrs(d, &node);
        return draft_add(d, &node);
    }
    int64_t count = cells_in(&step->shape);
    if (count > MOST_TABLE_CELLS)
        return -1;
    float *cells = draft_new(d, (size_t)count, sizeof *cells);
    ls_fill_const(e, step, cells);
    int64_t id = add_source(d, &step->shape, (domain){step->shape.type}, true,
                            (case_data){DATA_LISTED, .words = {(size_t)count, cells}});
    if (id >= 0)
        d->keeps_data[id] = true;
    return id;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a perturbation
int64_t expand_composite(draft *d, case_node *node, int64_t *parents) {
    if (!ls_op_is_composite(node->op))
        return -1;
    ls_expansion e;
    expand_node(node, d->shapes, &e);
    int64_t id_of[LS_FIRST_STEP + LS_MOST_EXPANDED_STEPS] = {0};
    for (size_t i = 0; i < node->parents.length; i++)
        id_of[i] = parents[i];
    for (ls_name name = LS_FIRST_STEP; name <= e.result; name++)
        if ((id_of[name] = add_step(d, &e, &e.steps[name - LS_FIRST_STEP], id_of)) < 0)
            return -1;
    return id_of[e.result];
}

/* ---- Its wiring ---- */

static int64_t swap_operands(draft *d, case_node *node, int64_t *parents) {
    size_t count = node->parents.length;
    if (count < 2)
        return -1;
    int64_t last = parents[count - 1];
    parents[count - 1] = parents[count - 2];
    parents[count - 2] = last;
    return draft_add(d, node);
}

static int64_t repeat_operand(draft *d, case_node *node, int64_t *parents) {
    size_t last = node->parents.length - 1;
    if (parents[last] == lead_parent(node))
        return -1;
    parents[last] = lead_parent(node);
    return draft_add(d, node);
}

static int64_t insert_detour(draft *d, case_node *node, int64_t *parents) {
    int64_t *parent = &parents[random_index(d->dice, node->parents.length)];
    *parent = add_detour(d, *parent);
    return draft_add(d, node);
}

/* A fusion must then keep the value between its ops, which is an output or has another reader. */
static int64_t share_intermediate(draft *d, case_node *node, int64_t *parents) {
    const int64_t *parent = parent_that(d, node, parents, is_op);
    int64_t id = parent ? draft_add(d, node) : -1;
    if (id < 0)
        return -1;
    int64_t roll = random_between(d->dice, 0, 2);
    if (roll == 0) {
        d->is_output[*parent] = true;
        return id;
    }
    if (roll == 1)
        return add_op(d, random_likely_op(d), *parent) < 0 ? -1 : id;
    return add_op_on(d, chance(d->dice, 70) ? LS_OP_ADD : LS_OP_MUL, (int64_t[]){id, *parent}, 2);
}

/* Common subexpressions are merged, and so, by mistake, may be those that are nearly the same. */
static int64_t add_twin(draft *d, case_node *node, int64_t *parents) {
    int64_t id = draft_add(d, node);
    int64_t *own = (int64_t *)draft_list(d, parents, node->parents.length).items;
    node->parents.items = own;
    perturbation *const differences[] = {change_attribute, change_attribute, swap_operands};
    int64_t twin = RANDOM_ITEM(d->dice, differences)(d, node, own);
    return twin >= 0 || (chance(d->dice, 30) && draft_add(d, node) >= 0) ? id : -1;
}

/* ---- Its sources ---- */

static int64_t flip_binding(draft *d, case_node *node, int64_t *parents) {
    const int64_t *parent = parent_that(d, node, parents, is_later_source);
    if (!parent || !may_be_const(d, &d->shapes[*parent]))
        return -1;
    case_node *source = &d->c->nodes[*parent];
    source->op = source->op == LS_OP_CONST ? LS_OP_PARAM : LS_OP_CONST;
    return draft_add(d, node);
}

/* A const of 0 or 1 that takes a round of folding to show, or a number that is 0 for any x. */
static int64_t add_folded(draft *d, const ls_shape *shape, double number, int64_t x) {
    int64_t roll = random_between(d->dice, 0, 3);
    if (roll == 0) {
        int64_t cell = add_literal(d, &(ls_shape){0}, shape->type, number);
        return draft_add(d, &(case_node){.op = LS_OP_BROADCAST_TO,
                                         .parents = draft_list(d, &cell, 1),
                                         .attrs.of[LS_KEY_SHAPE].list = draft_extents(d, shape)});
    }
    int64_t operands[] = {add_literal(d, shape, shape->type, roll == 1 ? number + 2 : number),
                          add_literal(d, &(ls_shape){0}, shape->type, roll == 1 ? 2 : 1)};
    if (roll == 3)
        operands[0] = operands[1] = x;
    ls_op op = roll == 1 || (roll == 3 && number == 0) ? LS_OP_SUB : LS_OP_DIV;
    return operands[0] < 0 ? -1 : add_op_on(d, op, operands, 2);
}

static int64_t use_foldable_constant(draft *d, case_node *node, int64_t *parents) {
    static const double numbers[] = {0, 0, 0, 1, 1, 1, -1, -1, 2, 0.5, -0.0, -2};
    int64_t *parent = parent_that(d, node, parents, is_later_source);
    if (!parent)
        return -1;
    ls_shape shape = d->shapes[*parent];
    double number = RANDOM_ITEM(d->dice, numbers);
    int64_t roll = random_between(d->dice, 0, 99);
    *parent = roll < 30 ? add_folded(d, &shape, number, lead_parent(node))
                        : add_literal(d, &shape, shape.type, number);
    // One other cell makes it no such constant after all.
    if (roll >= 80 && *parent >= 0 && cells_in(&shape) > 1) {
        patch *odd = draft_new(d, 1, sizeof *odd);
        *odd = (patch){random_cell(d->dice, cells_in(&shape)),
                       domain_nearest((domain){shape.type}, number + 3)};
        d->c->nodes[*parent].data.patches = odd;
        d->c->nodes[*parent].data.patch_count = 1;
    }
    return draft_add(d, node);
}

static bool is_float_number(const case_node *node) {
    return is_later_source(node) && ls_is_float(node->values.type) && node->data.words.length == 1;
}

/* A matcher may take any constant there, or any that is close to the right one. */
static int64_t miss_constant(draft *d, case_node *node, int64_t *parents) {
    static const double factors[] = {-1, -1, 2, 0.5, 1.5, 1 + 0x1p-7, 1 - 0x1p-12, 1000};
    int64_t *parent = parent_that(d, node, parents, is_float_number);
    if (!parent)
        return -1;
    const ls_shape *shape = &d->shapes[*parent];
    double number = d->c->nodes[*parent].data.words.items[0];
    *parent = add_literal(d, shape, shape->type,
                          (number == 0 ? 0.25 : number) * RANDOM_ITEM(d->dice, factors));
    return draft_add(d, node);
}

/* A shape that lies along one axis of `whole`, as a bias does. That is mostly an axis of this many
 * cells, since a matcher may only count them. */
static ls_shape shape_along_axis(dice *d, const ls_shape *whole, int64_t cells) {
    int along = (int)random_between(d, 0, whole->rank - 1);
    if (whole->extents[along] != cells)
        along = (int)random_between(d, 0, whole->rank - 1);
    int dropped = chance(d, 65) ? along : 0;
    ls_shape shape = {whole->rank - dropped};
    for (int axis = dropped; axis < whole->rank; axis++)
        shape.extents[axis - dropped] = axis == along ? whole->extents[axis] : 1;
    return shape;
}

static int64_t change_broadcast(draft *d, case_node *node, int64_t *parents) {
    ls_shape whole;
    int64_t *parent = parent_that(d, node, parents, is_later_source);
    if (!parent || intend(node, d->c->node_count, d->shapes, &whole) != LS_OK)
        return -1;
    ls_shape shape = d->shapes[*parent];
    int64_t roll = random_between(d->dice, 0, 99);
    if (roll < 45 && whole.rank > 0) {
        shape = shape_along_axis(d->dice, &whole, cells_in(&shape));
    } else if (roll < 65 && whole.rank < LS_MAX_RANK) { // The same cells, with more axes.
        int added = whole.rank - shape.rank + chance(d->dice, 60);
        for (int axis = shape.rank + added - 1; added > 0 && axis >= 0; axis--)
            shape.extents[axis] = axis < added ? 1 : shape.extents[axis - added];
        shape.rank += added > 0 ? added : 0;
    } else {
        whole = roll < 75 ? widened_shape(d->dice, &whole, d->tensor_cells) : whole;
        shape = narrowed_shape(d->dice, &whole, d->tensor_cells);
    }
    shape.type = d->shapes[*parent].type;
    *parent = add_source_like(d, *parent, &shape);
    return draft_add(d, node);
}

/* Draws the parent and the attributes with which the op gives this shape, where it can. */
static ls_shape draw_backwards(draft *d, case_node *node, const ls_shape *result) {
    ls_shape from = *result;
    ls_list axes = node->attrs.of[LS_KEY_AXES].list;
    if (node->op == LS_OP_PERMUTE) {
        if (axes.length != (size_t)result->rank)
            axes = (node->attrs = random_attrs(d, node->op, result)).of[LS_KEY_AXES].list;
        for (int axis = 0; axis < from.rank; axis++)
            from.extents[(axes.items[axis] + from.rank) % from.rank] = result->extents[axis];
    } else if (node->op == LS_OP_SLICE && from.rank > 0) {
        int64_t axis = random_between(d->dice, 0, from.rank - 1);
        int64_t start = random_between(d->dice, 0, 2);
        int64_t step = random_between(d->dice, 1, 2);
        from.extents[axis] = start + from.extents[axis] * step;
        node->attrs = (ls_attrs){.of = {[LS_KEY_AXIS].integer = axis,
                                        [LS_KEY_START].integer = start,
                                        [LS_KEY_STEP].integer = step},
                                 .omitted = LS_KEY(STOP)};
    } else if (ls_op_takes(node->op, LS_KEY_SHAPE)) {
        from = node->op == LS_OP_RESHAPE ? regrouped_shape(d->dice, result)
                                         : narrowed_shape(d->dice, result, d->tensor_cells);
        node->attrs.of[LS_KEY_SHAPE].list = draft_extents(d, result);
    } else if (node->op == LS_OP_CAST) {
        node->attrs.of[LS_KEY_TYPE].integer = result->type;
    }
    return from;
}

/* Puts an op such as `like`, on a source of the type `from`, in the place of a source. */
static int64_t compute_source(draft *d, int64_t source, case_node like, ls_type from) {
    ls_shape wanted = d->shapes[source];
    ls_shape shape = draw_backwards(d, &like, &wanted);
    shape.type = from;
    int64_t parent = add_source_like(d, source, &shape);
    if (parent < 0)
        return -1;
    int64_t *parents = (int64_t *)draft_list(d, like.parents.items, like.parents.length).items;
    parents[0] = parent;
    int64_t id = draft_add(d, &(case_node){.op = like.op,
                                           .parents = {like.parents.length, parents},
                                           .attrs = like.attrs});
    id = id < 0 ? add_op(d, like.op, parent) : id;
    return id >= 0 && ls_shape_equal(&d->shapes[id], &wanted) ? id : -1;
}

int64_t mirror_producer(draft *d, case_node *node, int64_t *parents) {
    const int64_t *producer = parent_that(d, node, parents, is_op);
    int64_t *source = parent_that(d, node, parents, is_source);
    if (!producer || !source)
        return -1;
    case_node like = d->c->nodes[*producer];
    *source = compute_source(d, *source, like, d->shapes[like.parents.items[0]].type);
    return draft_add(d, node);
}

/* An operand comes transposed, stretched, cut from a larger one or converted. */
static int64_t compute_operand(draft *d, case_node *node, int64_t *parents) {
    static const ls_op ops[] = {LS_OP_PERMUTE, LS_OP_PERMUTE, LS_OP_BROADCAST_TO, LS_OP_SLICE,
                                LS_OP_RESHAPE, LS_OP_CAST,    LS_OP_DEQUANTIZE,   LS_OP_NEG,
                                LS_OP_RELU,    LS_OP_MUL};
    int64_t *source = parent_that(d, node, parents, is_source);
    if (!source)
        return -1;
    ls_op op = RANDOM_ITEM(d->dice, ops);
    ls_type from = d->shapes[*source].type;
    if (op == LS_OP_CAST || op == LS_OP_DEQUANTIZE)
        from = random_type(d->dice, lead_types(d->profile, op));
    *source = compute_source(d, *source, (case_node){.op = op, .parents = {1, source}}, from);
    return draft_add(d, node);
}

perturbation *random_perturbation(dice *d) {
    static perturbation *const all[] = {make_degenerate,
                                        make_degenerate,
                                        change_attribute,
                                        change_attribute,
                                        change_attribute,
                                        change_attribute,
                                        redraw,
                                        use_sibling,
                                        expand_composite,
                                        swap_operands,
                                        swap_operands,
                                        repeat_operand,
                                        insert_detour,
                                        share_intermediate,
                                        share_intermediate,
                                        share_intermediate,
                                        add_twin,
                                        flip_binding,
                                        use_foldable_constant,
                                        use_foldable_constant,
                                        miss_constant,
                                        miss_constant,
                                        change_broadcast,
                                        change_broadcast,
                                        change_broadcast,
                                        mirror_producer,
                                        compute_operand};
    return RANDOM_ITEM(d, all);
}

static int64_t copy_source(draft *d, const draft *from, size_t id) {
    case_node old = from->c->nodes[id];
    own_data(d, &old.data);
    return add_source(d, &from->shapes[id], old.values, old.op == LS_OP_CONST, old.data);
}

static int64_t copy_op(draft *d, const case_node *old, const int64_t *new_ids, perturbation *change,
                       bool may_redraw) {
    int64_t *parents = draft_new(d, old->parents.length, sizeof *parents);
    for (size_t i = 0; i < old->parents.length; i++)
        parents[i] = new_ids[old->parents.items[i]];
    case_node node = {
        .op = old->op, .parents = {old->parents.length, parents}, .attrs = old->attrs};
    draft_own_attrs(d, &node);
    if (change)
        return change(d, &node, parents);
    int64_t id = draft_add(d, &node);
    return id < 0 && may_redraw ? add_redrawn(d, &node) : id;
}

bool copy_graph(draft *d, const draft *from, size_t victim, perturbation *change) {
    const case_node *nodes = from->c->nodes;
    size_t count = from->c->node_count;
    bool is_needed[DRAFT_MOST_NODES] = {false};
    for (size_t id = 0; id < count; id++) {
        is_needed[id] = is_op(&nodes[id]);
        for (size_t i = 0; i < nodes[id].parents.length; i++)
            is_needed[nodes[id].parents.items[i]] = true;
    }
    // A case's first node is its input, so that should be no const.
    size_t first = 0;
    while (first < count && !(is_needed[first] && ls_op_is_bound(nodes[first].op)))
        first++;
    int64_t new_ids[DRAFT_MOST_NODES];
    for (size_t turn = first == count; turn <= count; turn++) {
        size_t id = turn == 0 ? first : turn - 1;
        if (!is_needed[id])
            continue;
        is_needed[id] = false;
        new_ids[id] = is_source(&nodes[id])
                          ? copy_source(d, from, id)
                          : copy_op(d, &nodes[id], new_ids, id == victim ? change : NULL, change);
        if (new_ids[id] < 0)
            return false;
        d->keeps_data[new_ids[id]] |= from->keeps_data[id];
        d->is_output[new_ids[id]] |= from->is_output[id];
    }
    return true;
}
