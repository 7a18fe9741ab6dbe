#include "fuzz/generate/subgraph.h"

#include "fuzz/generate/edges.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layer.h"
#include "fuzz/generate/rescale.h"
#include "fuzz/generate/sources.h"

enum {
    NEAREST_READERS = 64, /* A node's readers are looked for among this many nodes after it. */
    MOST_LITERAL_WORDS = 4,
};

static bool has_node(const subgraph *part, int64_t id) {
    for (size_t i = 0; i < part->count; i++)
        if (part->ids[i] == id)
            return true;
    return false;
}

static bool take(const draft *d, subgraph *part, int64_t id) {
    const case_node *node = &part->from->c->nodes[id];
    bool is_taken = part->count < MOST_CUT_OPS && (int)part->count < d->profile->most_ops &&
                    is_model_op(node) && profile_allows(d->profile, node->op) &&
                    !has_node(part, id);
    if (is_taken)
        part->ids[part->count++] = id;
    return is_taken;
}

static subgraph sorted(subgraph part) {
    for (size_t i = 1; i < part.count; i++) {
        for (size_t at = i; at > 0 && part.ids[at - 1] > part.ids[at]; at--) {
            int64_t later = part.ids[at - 1];
            part.ids[at - 1] = part.ids[at];
            part.ids[at] = later;
        }
    }
    return part;
}

subgraph block_of(const draft *d, const model *from, int64_t sink) {
    subgraph part = {from};
    take(d, &part, sink);
    for (size_t at = 0; at < part.count; at++) {
        ls_list parents = from->c->nodes[part.ids[at]].parents;
        for (size_t i = 0; i < parents.length; i++)
            take(d, &part, parents.items[i]);
    }
    return sorted(part);
}

/* Returns the node itself if it has no reader nearby. */
static int64_t random_reader(dice *d, const test_case *c, int64_t id) {
    int64_t reader = id;
    int found = 0;
    for (int64_t at = id + 1; at < (int64_t)c->node_count && at <= id + NEAREST_READERS; at++)
        for (size_t i = 0; i < c->nodes[at].parents.length; i++)
            if (c->nodes[at].parents.items[i] == id && random_between(d, 0, found++) == 0)
                reader = at;
    return reader;
}

subgraph random_window(draft *d, const model *from) {
    subgraph part = {from};
    size_t wanted = (size_t)random_between(d->dice, 2, chance(d->dice, 70) ? 6 : MOST_CUT_OPS);
    take(d, &part, from->ops.items[random_index(d->dice, from->ops.length)]);
    for (size_t try = 0; part.count > 0 && part.count < wanted && try < 6 * wanted; try++) {
        int64_t id =
            part.ids[chance(d->dice, 50) ? part.count - 1 : random_index(d->dice, part.count)];
        ls_list parents = from->c->nodes[id].parents;
        take(d, &part,
             chance(d->dice, 60) ? parents.items[random_index(d->dice, parents.length)]
                                 : random_reader(d->dice, from->c, id));
    }
    return sorted(part);
}

/* The nodes of the model that a copy needs: the subgraph's ops and their parents. */
typedef struct copier {
    draft *d;
    const subgraph *part;
    size_t count;
    int64_t old_ids[DRAFT_MOST_NODES], new_ids[DRAFT_MOST_NODES];
    const ls_shape *shapes[DRAFT_MOST_NODES];
    rescaling map;
    ls_type types[LS_TYPE_TOTAL]; /* What each type becomes. */
    ls_shape batch;               /* The axes that are put before those of the activations. */
    int other_axis; /* Unless this is 0, the ops take this axis from the end in place of the last.
                     */
    int top_rank;   /* The rank of the activations: the greatest of any input. */
} copier;

/* Returns the node's place in the copier's lists, or DRAFT_MOST_NODES if they are full. */
static size_t place_of(copier *c, int64_t id) {
    size_t place = 0;
    while (place < c->count && c->old_ids[place] != id)
        place++;
    if (place == c->count && place < DRAFT_MOST_NODES) {
        c->old_ids[c->count++] = id;
        c->new_ids[place] = -1;
        c->shapes[place] = &c->part->from->shapes[id];
    }
    return place;
}

static const case_node *node_at(const copier *c, size_t place) {
    return &c->part->from->c->nodes[c->old_ids[place]];
}

static bool is_input(const copier *c, size_t place) {
    return node_at(c, place)->op != LS_OP_CONST && !has_node(c->part, c->old_ids[place]);
}

static bool list_nodes(copier *c) {
    for (size_t i = 0; i < c->part->count; i++) {
        ls_list parents = c->part->from->c->nodes[c->part->ids[i]].parents;
        for (size_t parent = 0; parent < parents.length; parent++)
            place_of(c, parents.items[parent]);
        if (place_of(c, c->part->ids[i]) == DRAFT_MOST_NODES)
            return false;
    }
    for (size_t place = 0; place < c->count; place++)
        if (is_input(c, place) && c->shapes[place]->rank > c->top_rank)
            c->top_rank = c->shapes[place]->rank;
    return true;
}

static void draw_types(copier *c) {
    dice *d = c->d->dice;
    FOR_EACH_TYPE (type)
        c->types[type] = type;
    c->types[LS_F32] = c->d->type;
    if (chance(d, 30))
        c->types[LS_F16] = LS_BF16;
    if (chance(d, 40))
        c->types[LS_I8] = c->types[LS_U8] = chance(d, 60) ? LS_I8 : LS_U8;
    if (chance(d, 15))
        c->types[LS_I64] = LS_I32;
}

static void draw_batch(copier *c) {
    dice *d = c->d->dice;
    int most = LS_MAX_RANK - c->top_rank;
    if (most > 0 && chance(d, 35))
        c->batch.rank = chance(d, 60) ? 1 : (int)random_between(d, 1, most);
    for (int axis = 0; axis < c->batch.rank; axis++)
        c->batch.extents[axis] = random_between(d, 1, c->batch.rank > 2 ? 2 : 3);
}

/* A number that a pattern is made of, such as an eps, and no weight. */
static bool is_literal(const case_node *node) {
    data_kind kind = node->data.kind;
    return ls_op_is_source(node->op) && node->data.patch_count == 0 &&
           (kind == DATA_IOTA || kind == DATA_CYCLE || kind == DATA_LISTED) &&
           node->data.words.length <= MOST_LITERAL_WORDS &&
           (node->op == LS_OP_CONST || kind == DATA_CYCLE);
}

static domain retyped_domain(domain old, ls_type type) {
    domain whole = {type};
    if (!old.has_range)
        return whole;
    return (domain){type, true, fitted_cell(whole, old.type, old.least),
                    fitted_cell(whole, old.type, old.most)};
}

/* A source that has a range, such as a variance, gets new data from within it. */
static int64_t copy_as_source(copier *c, size_t place) {
    draft *d = c->d;
    const case_node *old = node_at(c, place);
    ls_shape own = rescaled_shape(&c->map, *c->shapes[place]);
    ls_shape shape = is_input(c, place) && own.rank == c->top_rank ? c->batch : (ls_shape){0};
    for (int axis = 0; axis < own.rank; axis++)
        shape.extents[shape.rank++] = own.extents[axis];
    if (cells_in(&shape) > d->tensor_cells)
        return -1;
    domain values = retyped_domain(old->values, c->types[own.type]);
    case_data data = {DATA_UNIFORM, .seed = random_bits(d->dice) >> 40};
    if (is_literal(old)) {
        data = old->data;
        refit_data(d, &data, cells_in(&shape));
        retype_data(d, &data, own.type, values);
    } else if (!values.has_range) {
        values = random_domain(d, values.type);
        data = chance(d->dice, 50) ? data : random_data(d, values, cells_in(&shape));
    }
    int64_t id =
        add_source(d, &shape, values, old->op == LS_OP_CONST && may_be_const(d, &shape), data);
    if (id >= 0)
        d->keeps_data[id] = is_literal(old) || old->values.has_range;
    return c->new_ids[place] = id;
}

static void leave_last_axis(const copier *c, case_node *node, int rank) {
    int64_t *axis = &node->attrs.of[LS_KEY_AXIS].integer;
    ls_list axes = node->attrs.of[LS_KEY_AXES].list;
    if (ls_ops[node->op].rule == LS_RULE_REDUCE && axes.length == 1)
        axis = (int64_t *)axes.items;
    else if (!ls_attrs_hold(&node->attrs, node->op, LS_KEY_AXIS))
        return;
    if ((*axis == -1 || *axis == rank - 1) && c->other_axis < rank)
        *axis -= c->other_axis;
}

static int64_t copy_op(copier *c, size_t place) {
    draft *d = c->d;
    const case_node *old = node_at(c, place);
    int64_t *parents = draft_new(d, old->parents.length, sizeof *parents);
    for (size_t i = 0; i < old->parents.length; i++) {
        size_t parent = place_of(c, old->parents.items[i]);
        parents[i] = c->new_ids[parent] >= 0 ? c->new_ids[parent] : copy_as_source(c, parent);
        if (parents[i] < 0)
            return -1;
    }
    case_node node = {
        .op = old->op, .parents = {old->parents.length, parents}, .attrs = old->attrs};
    rescale_attrs(d, &c->map, &node, &c->part->from->shapes[old->parents.items[0]],
                  &d->shapes[parents[0]]);
    draft_own_attrs(d, &node);
    leave_last_axis(c, &node, d->shapes[parents[0]].rank);
    if (ls_op_takes(node.op, LS_KEY_TYPE))
        node.attrs.of[LS_KEY_TYPE].integer = c->types[ls_attrs_type(&node.attrs)];
    int64_t id = draft_add(d, &node);
    if (id >= 0)
        follow_result(&c->map, c->shapes[place], &d->shapes[id]);
    return c->new_ids[place] = id;
}

bool add_subgraph(draft *d, const subgraph *part, int64_t cells) {
    copier c = {d, part};
    if (part->count == 0 || !list_nodes(&c))
        return false;
    draw_types(&c);
    draw_batch(&c);
    c.other_axis = chance(d->dice, 20) ? 1 + chance(d->dice, 35) : 0;
    int64_t block = 0;
    for (size_t place = 0; place < c.count; place++)
        if (ls_attrs_hold(&node_at(&c, place)->attrs, node_at(&c, place)->op, LS_KEY_BLOCK))
            block = node_at(&c, place)->attrs.of[LS_KEY_BLOCK].integer;
    draw_rescaling(d, &c.map, c.shapes, c.count, block, room_for(cells, cells_in(&c.batch)));
    // A case's first node is its input, so that must be no const.
    for (size_t place = 0; place < c.count && d->c->node_count == 0; place++)
        if (is_input(&c, place) && copy_as_source(&c, place) < 0)
            return false;
    for (size_t i = 0; i < part->count; i++)
        if (copy_op(&c, place_of(&c, part->ids[i])) < 0)
            return false;
    return true;
}
