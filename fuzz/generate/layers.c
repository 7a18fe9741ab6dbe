#include "fuzz/generate/layers.h"

#include "fuzz/generate/indices.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layer.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"

enum {
    TRIES = 5,
    MOST_EXTENT = 1 << 24, /* Only an empty tensor has a longer axis. */
};

#define ACTIVATION(ID, ...) [LS_OP_##ID] = &activation_layers,

static const layer_family *const families[LS_OP_TOTAL] = {[LS_OP_CONV] = &conv_layers,
                                                          [LS_OP_MAX_POOL] = &pool_layers,
                                                          [LS_OP_AVG_POOL] = &pool_layers,
                                                          [LS_OP_WINDOWS] = &windows_layers,
                                                          [LS_OP_PAD] = &pad_layers,
                                                          [LS_OP_RESIZE] = &resize_layers,
                                                          [LS_OP_LAYER_NORM] = &row_norm_layers,
                                                          [LS_OP_RMS_NORM] = &row_norm_layers,
                                                          [LS_OP_BATCH_NORM] = &channel_norm_layers,
                                                          [LS_OP_GROUP_NORM] = &channel_norm_layers,
                                                          [LS_OP_ATTENTION] = &attention_layers,
                                                          [LS_OP_ROPE] = &rope_layers,
                                                          [LS_OP_CROSS_ENTROPY] = &loss_layers,
                                                          [LS_OP_GATHER] = &lookup_layers,
                                                          [LS_OP_SCATTER] = &lookup_layers,
                                                          [LS_OP_UPDATE] = &update_layers,
                                                          LS_EACH_ACTIVATION(ACTIVATION)};

bool is_layer(ls_op op) {
    return families[op];
}

bool reads_images(ls_op op) {
    return families[op] && families[op]->reads_images;
}

static bool draw_layer(draft *d, ls_op op, const ls_shape *x, layer *l) {
    *l = (layer){op, .attrs.omitted = ls_ops[op].optional, .parent_count = 1, .shapes = {*x}};
    for (int axis = 0; axis < x->rank; axis++)
        if (x->extents[axis] > MOST_EXTENT)
            return false;
    return families[op]->draw(d, l);
}

/* An earlier node of this shape and of one of these types, or -1. */
static int64_t earlier_match(draft *d, const ls_shape *shape, ls_type_set types) {
    size_t count = d->c->node_count;
    size_t first = random_index(d->dice, count);
    for (size_t i = 0; i < count; i++) {
        const ls_shape *own = &d->shapes[(first + i) % count];
        if (ls_types_have(types, own->type) && ls_shape_equal(own, shape))
            return (int64_t)((first + i) % count);
    }
    return -1;
}

/* A parent is now and then an earlier node, as in self-attention or a computed mask. Indices and
 * masks are also often broadcast, which gives them strides of 0. */
static int64_t add_part(draft *d, const layer *l, size_t part) {
    const ls_shape *shape = &l->shapes[part];
    ls_type_set types = partner_types(d->profile, l->op, part, l->shapes[0].type);
    if (!types)
        return -1;
    int64_t id = -1;
    if (ls_op_has_indices_in(l->op, part)) {
        if (ls_types_have(types, LS_I64) && chance(d->dice, 15))
            id = add_located_indices(d, shape, indexed_extent(l->op, &l->attrs, &l->shapes[0]));
    } else if (chance(d->dice, 12)) {
        id = earlier_match(d, shape, types);
    }
    // A mask is as often bool as not, and most indices are i64.
    ls_type usual = ls_op_has_mask_in(l->op, part) ? LS_BOOL : LS_I64;
    if (ls_types_have(types, usual) && chance(d->dice, 45))
        types = LS_ONLY(usual);
    ls_type type = random_type(d->dice, types);
    if (id < 0 && (ls_op_has_indices_in(l->op, part) || ls_op_has_mask_in(l->op, part)) &&
        draft_op_count(d) + 2 <= d->profile->most_ops && chance(d->dice, 12))
        id = add_stretched_source(d, shape, type);
    return id >= 0 ? id : add_typed_source(d, shape, type);
}

static int64_t add_drawn_layer(draft *d, const layer *l, int64_t parent) {
    draft_mark mark = draft_mark_of(d);
    int64_t *parents = draft_new(d, l->parent_count, sizeof *parents);
    parents[0] = parent;
    size_t count = 1;
    while (count < l->parent_count && (parents[count] = add_part(d, l, count)) >= 0)
        count++;
    int64_t id =
        draft_add(d, &(case_node){.op = l->op, .parents = {count, parents}, .attrs = l->attrs});
    if (id < 0)
        draft_go_back(d, mark);
    return id;
}

static int64_t add_layer_on(draft *d, ls_op op, int64_t parent) {
    int64_t id = -1;
    layer l;
    for (int try = 0; id < 0 && try < TRIES && draw_layer(d, op, &d->shapes[parent], &l); try++)
        id = add_drawn_layer(d, &l, parent);
    return id;
}

static bool takes_rank(const draft *d, ls_op op, int rank) {
    unsigned ranks = d->profile->supports ? d->profile->supports->of[op].ranks : 0;
    return !ranks || ranks >> rank & 1;
}

ls_shape layer_input_shape(draft *d, ls_op op, int64_t cells) {
    ls_shape x = families[op]->draw_input(d, op, cells);
    for (int try = 0; try < 4 * TRIES && !takes_rank(d, op, x.rank); try++)
        x = families[op]->draw_input(d, op, cells);
    return x;
}

int64_t add_fresh_layer(draft *d, ls_op op, int64_t cells) {
    draft_mark mark = draft_mark_of(d);
    for (int try = 0; try < TRIES; try++, cells = room_for(cells, 2)) {
        ls_shape x = layer_input_shape(d, op, cells);
        int64_t input = add_typed_source(d, &x, random_lead(d, op));
        int64_t id = input < 0 ? -1 : add_layer_on(d, op, input);
        if (id >= 0)
            return id;
        draft_go_back(d, mark);
    }
    return -1;
}

int64_t add_layer(draft *d, ls_op op, int64_t parent) {
    if (!draft_has_room_for(d, op))
        return -1;
    int64_t id = add_layer_on(d, op, parent);
    return id >= 0 || is_large(d) ? id : add_fresh_layer(d, op, d->tensor_cells);
}

ls_attrs redrawn_layer_attrs(draft *d, ls_op op, const ls_shape *from, const ls_attrs *old) {
    layer l;
    if (!draw_layer(d, op, from, &l))
        return *old;
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++) {
        if (!ls_op_takes(op, key) || chance(d->dice, 35))
            continue;
        layer_set(&l, key, old->of[key]);
        if (ls_attrs_omit(old, key))
            ls_attrs_drop(&l.attrs, key);
    }
    return l.attrs;
}
