#include "fuzz/generate/replay.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/layers.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"

#include <string.h>

enum {
    MOST_PARENTS = 8,
    LAYER_TRIES = 2, /* for attributes that fit the old parents */
};

typedef struct replayer {
    draft *d;
    const test_case *old;
    size_t count; /* How many of the old nodes are copied. */
    edit change;
    size_t victim;
    int64_t old_extent, new_extent;   /* These differ only for EDIT_EXTENT. */
    ls_type old_type, new_type;       /* These differ only for EDIT_TYPE. */
    int64_t new_id[DRAFT_MOST_NODES]; /* Each old node's id in the draft, or -1 if it is gone. */
    bool is_read[DRAFT_MOST_NODES];
} replayer;

static bool suits(edit change, const case_node *node) {
    return change >= EDIT_INSERT || (change < EDIT_OP) == ls_op_is_source(node->op);
}

static void choose_victim(replayer *r) {
    dice *d = r->d->dice;
    r->victim = random_index(d, r->count);
    for (size_t i = 0; i < r->count && !suits(r->change, &r->old->nodes[r->victim]); i++)
        r->victim = (r->victim + 1) % r->count;

    const case_node *node = &r->old->nodes[r->victim];
    if (r->change == EDIT_TYPE) {
        draw_main_type(r->d);
        r->old_type = node->values.type;
        r->new_type = r->d->type;
    }
    ls_list extents = node->attrs.of[LS_KEY_SHAPE].list;
    if (r->change != EDIT_EXTENT || !ls_op_is_source(node->op) || extents.length == 0)
        return;
    r->old_extent = extents.items[random_index(d, extents.length)];
    if (r->old_extent > 0 && r->old_extent < LS_MAX_CELLS && chance(d, 50))
        r->new_extent = chance(d, 70) ? r->old_extent + (chance(d, 50) ? 1 : -1)
                                      : r->old_extent + 16; // the same tail, one vector later
    else if (r->old_extent > 0 && r->old_extent < r->d->tensor_cells && chance(d, 40))
        r->new_extent = threshold_extent(d, 2 * r->old_extent);
    else
        r->new_extent = random_extent(d, r->d->tensor_cells);
}

static void change_rank(dice *d, ls_shape *shape) {
    int64_t *extents = shape->extents;
    if (shape->rank > 0 && (shape->rank == LS_MAX_RANK || chance(d, 45))) {
        size_t axis = random_index(d, (size_t)shape->rank--);
        memmove(extents + axis, extents + axis + 1, ((size_t)shape->rank - axis) * sizeof *extents);
    } else {
        size_t axis = random_index(d, (size_t)shape->rank + 1);
        memmove(extents + axis + 1, extents + axis,
                ((size_t)shape->rank++ - axis) * sizeof *extents);
        extents[axis] = chance(d, 4) ? 0 : random_between(d, 1, 3);
    }
}

/* A seed may have a type that the profile does not. It may need one for a mask or indices. */
static domain replay_domain(const replayer *r, domain old) {
    draft *d = r->d;
    if (old.type == r->old_type && old.type != r->new_type)
        return random_domain(d, r->new_type);
    bool is_kept =
        old.type == d->type || profile_takes_type(d->profile, old.type) ||
        ls_types_have(auxiliary_types(ops_without(case_ops(r->old), d->profile->excluded)),
                      old.type);
    return is_kept ? old : random_domain(d, d->type);
}

static int64_t replay_source(replayer *r, const case_node *old, edit change) {
    draft *d = r->d;
    ls_shape shape;
    if (intended_shape(old->attrs.of[LS_KEY_SHAPE].list, &shape) != LS_OK)
        shape = random_shape(d->dice, d->tensor_cells);
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.extents[axis] == r->old_extent && (r->old_extent != 1 || change == EDIT_EXTENT))
            shape.extents[axis] = r->new_extent;
    if (change == EDIT_AXIS)
        change_rank(d->dice, &shape);
    if (change == EDIT_NARROW)
        shape = narrowed_shape(d->dice, &shape, d->tensor_cells);
    shrink_shape(&shape, d->tensor_cells);

    int64_t cells = cells_in(&shape);
    domain values = replay_domain(r, old->values);
    bool is_retyped = !domains_equal(values, old->values);
    bool is_redrawn =
        change == EDIT_DATA || (is_retyped && (old->data.kind == DATA_FILE || chance(d->dice, 50)));
    case_data data = is_redrawn ? random_data(d, values, cells) : old->data;
    refit_data(d, &data, cells);
    if (is_retyped && !is_redrawn)
        retype_data(d, &data, old->values.type, values);
    if (change == EDIT_PATCH)
        patch_data(d, values, &data, cells);
    int64_t id =
        add_source(d, &shape, values, (old->op == LS_OP_CONST) != (change == EDIT_BINDING), data);
    if (id >= 0 && layout_is_given(&old->layout) && chance(d->dice, 75))
        d->c->nodes[id].layout = old->layout;
    return id;
}

int64_t add_redrawn(draft *d, const case_node *old) {
    ls_op op = old->op;
    const int64_t *parents = old->parents.items;
    int64_t added = is_layer(op) ? -1 : add_op_on(d, op, parents, old->parents.length);
    for (int try = 0; added < 0 && is_layer(op) && try < LAYER_TRIES; try++) {
        case_node node = {.op = op, .parents = old->parents};
        node.attrs = redrawn_layer_attrs(d, op, &d->shapes[parents[0]], &old->attrs);
        added = draft_add(d, &node);
    }
    size_t lead = ls_op_typed_parent(op) < old->parents.length ? ls_op_typed_parent(op) : 0;
    return added < 0 ? add_op(d, op, parents[lead]) : added;
}

static int64_t replay_op(replayer *r, size_t id, edit change) {
    draft *d = r->d;
    const case_node *old = &r->old->nodes[id];
    size_t count = old->parents.length < MOST_PARENTS ? old->parents.length : MOST_PARENTS;
    int64_t parents[MOST_PARENTS] = {random_parent(d)};
    for (size_t i = 0; i < count; i++) {
        uint64_t parent = (uint64_t)old->parents.items[i];
        parents[i] = parent < id && r->new_id[parent] >= 0 ? r->new_id[parent] : random_parent(d);
    }
    count += count == 0;
    if (change == EDIT_REWIRE && count > 1 && chance(d->dice, 40))
        shuffle(d->dice, parents, count);
    else if (change == EDIT_REWIRE)
        parents[random_index(d->dice, count)] = (int64_t)random_index(d->dice, d->c->node_count);
    if (change == EDIT_DELETE)
        return parents[random_index(d->dice, count)];

    case_node node = {.op = old->op, .parents = draft_list(d, parents, count), .attrs = old->attrs};
    int64_t added = -1;
    if (change == EDIT_OP) {
        ls_op op = random_op(d);
        size_t lead = ls_op_typed_parent(old->op) < count ? ls_op_typed_parent(old->op) : 0;
        added = is_layer(op) ? -1 : add_op_on(d, op, parents, count);
        added = added < 0 ? add_op(d, op, parents[lead]) : added;
    } else {
        added = change == EDIT_ATTRS ? -1 : draft_add(d, &node);
        added = added < 0 ? add_redrawn(d, &node) : added;
    }
    return added < 0 ? parents[0] : added;
}

static int64_t replay_node(replayer *r, size_t id) {
    draft *d = r->d;
    const case_node *old = &r->old->nodes[id];
    edit change = id == r->victim ? r->change : EDIT_NOTHING;
    int64_t added = -1;
    if (old->op == LS_OP_GRADIENT) // They are drawn afresh, for the graph as it will be.
        return -1;
    if (!ls_op_is_source(old->op))
        added = d->c->node_count > 0 ? replay_op(r, id, change) : -1;
    else if (id == 0 && d->c->node_count > 0)
        added = random_parent(d);
    else if (r->is_read[id] || (id == 0 && chance(d->dice, 50)))
        added = replay_source(r, old, change);

    if (added >= 0 && old->spelling && d->c->nodes[added].op == old->op && chance(d->dice, 85))
        d->c->nodes[added].spelling = old->spelling;
    if (added >= 0 && change == EDIT_INSERT) {
        int64_t inserted = add_op(d, random_op(d), added);
        added = inserted < 0 ? added : inserted;
    }
    return added;
}

/* Only outputs that other nodes read are carried over: sealing the draft adds the rest. */
static void replay_outputs(const replayer *r) {
    bool *is_output = r->d->is_output;
    for (size_t i = 0; i < r->old->outputs.length; i++) {
        size_t id = (size_t)r->old->outputs.items[i];
        if (id < r->count && r->is_read[id] && r->new_id[id] >= 0 && chance(r->d->dice, 90))
            is_output[r->new_id[id]] = true;
    }
    if (r->change == EDIT_EXPOSE && r->new_id[r->victim] >= 0)
        is_output[r->new_id[r->victim]] ^= true;
}

void replay(draft *d, const test_case *old, edit change) {
    replayer r = {d, old, old->node_count < DRAFT_MOST_NODES ? old->node_count : DRAFT_MOST_NODES,
                  .change = change};
    for (size_t id = 0; id < r.count; id++)
        for (size_t i = 0; old->nodes[id].op != LS_OP_GRADIENT && i < old->nodes[id].parents.length;
             i++)
            if ((uint64_t)old->nodes[id].parents.items[i] < r.count)
                r.is_read[old->nodes[id].parents.items[i]] = true;
    choose_victim(&r);
    for (size_t id = 0; id < r.count; id++)
        r.new_id[id] = replay_node(&r, id);
    replay_outputs(&r);
}
