/* Drawing gather, scatter and update. The indices themselves come from indices.c. */
#include "fuzz/generate/attributes.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layer.h"
#include "fuzz/generate/shapes.h"

/* A gather may make more cells than it reads. */
static ls_shape lookup_input(draft *d, ls_op op, int64_t cells) {
    return any_rows_shape(d, op, room_for(cells, op == LS_OP_GATHER ? 2 : 1));
}

/* Indices that each stand in for one coordinate may cover only a corner of the other axes. */
static ls_shape element_indices(draft *d, const ls_shape *x, int along) {
    ls_shape indices = *x;
    bool is_corner = chance(d->dice, 30);
    for (int axis = 0; is_corner && axis < x->rank; axis++)
        if (x->extents[axis] > 0 && chance(d->dice, 60))
            indices.extents[axis] = random_between(d->dice, 1, x->extents[axis]);
    indices.extents[along] = 1;
    int64_t room = room_for(d->tensor_cells, cells_in(&indices));
    int64_t roll = random_between(d->dice, 0, 99);
    if (roll < 30 || (is_large(d) && roll < 80))
        indices.extents[along] = x->extents[along];
    else if (roll < 85)
        indices.extents[along] = random_extent(d->dice, room);
    return indices;
}

static ls_shape listed_indices(draft *d, const ls_shape *x, int along) {
    static const int ranks[] = {0, 1, 1, 1, 1, 1, 2, 2, 2, 3};
    ls_shape slice = *x;
    slice.extents[along] = 1;
    ls_shape indices = {.rank = RANDOM_ITEM(d->dice, ranks)};
    if (indices.rank > LS_MAX_RANK + 1 - x->rank)
        indices.rank = 1;
    random_extents(d, room_for(is_large(d) ? cells_in(x) : d->tensor_cells, cells_in(&slice)),
                   indices.extents, indices.rank);
    return indices;
}

static bool draw_lookup(draft *d, layer *l) {
    const ls_shape *x = &l->shapes[0];
    if (x->rank == 0)
        return false;
    int along = (int)random_between(d->dice, 0, x->rank - 1);
    if (x->extents[along] == 1)
        along = (int)random_between(d->dice, 0, x->rank - 1);
    layer_set_integer(d, l, LS_KEY_AXIS, chance(d->dice, 25) ? along - x->rank : along, 0);
    layer_draw_flag(d, l, LS_KEY_ADD, x->type == LS_BOOL ? 0 : 50);
    bool by_element = l->op == LS_OP_SCATTER || layer_draw_flag(d, l, LS_KEY_ELEMENTS, 45);
    ls_shape indices = (by_element ? element_indices : listed_indices)(d, x, along);
    if (x->extents[along] == 0 && indices.rank == 0)
        indices.rank = 1;
    if (indices.rank > 0 && (x->extents[along] == 0 || (!is_large(d) && chance(d->dice, 2))))
        indices.extents[by_element ? along : 0] = 0;
    while (l->parent_count < (size_t)ls_ops[l->op].arity)
        layer_add_parent(l, indices);
    return true;
}

static bool draw_update(draft *d, layer *l) {
    l->attrs = random_attrs(d, l->op, &l->shapes[0]);
    case_node slice = {.op = LS_OP_SLICE, .parents = {1, &(int64_t){0}}, .attrs = l->attrs};
    ls_shape part;
    if (intend(&slice, 1, l->shapes, &part) != LS_OK)
        return false;
    layer_add_parent(l,
                     chance(d->dice, 65) ? part : narrowed_shape(d->dice, &part, d->tensor_cells));
    return true;
}

const layer_family lookup_layers = {lookup_input, draw_lookup};
const layer_family update_layers = {any_rows_shape, draw_update};
