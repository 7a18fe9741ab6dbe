/* Drawing the norms, and the activations that follow them. */
#include "fuzz/generate/attributes.h"
#include "fuzz/generate/layer.h"
#include "fuzz/generate/shapes.h"

/* A large eps shows whether it is added to the variance, to its root, or not at all. */
static void draw_eps(draft *d, layer *l) {
    static const float values[] = {1e-5F, 1e-6F, 1e-12F, 1e-3F, 0.1F, 0.25F, 1, 0};
    if (chance(d->dice, 65))
        layer_set(l, LS_KEY_EPS, (ls_value){.word = RANDOM_ITEM(d->dice, values)});
}

/* Adds those of the weight and the bias that are drawn. */
static void draw_affine(draft *d, layer *l, const ls_shape *usual, int odd_percent) {
    for (int i = 0; i < ls_ops[l->op].optional_parents && chance(d->dice, 72); i++)
        layer_add_parent(l, chance(d->dice, odd_percent)
                                ? narrowed_shape(d->dice, &l->shapes[0], d->tensor_cells)
                                : *usual);
}

/* A row of one to three cells has a variance of nothing but rounding, or nearly. */
static ls_shape row_norm_input(draft *d, ls_op op, int64_t cells) {
    int64_t roll = random_between(d->dice, 0, 99);
    if (is_large(d) || roll < 30)
        return any_rows_shape(d, op, cells);
    int64_t row = random_between(d->dice, 1, cells);
    if (roll < 50)
        row = from_one_to(cells, random_between(d->dice, 1, 3));
    else if (roll < 80)
        row = threshold_extent(d->dice, cells);
    ls_shape x = {.rank = (int)random_between(d->dice, 1, 4)};
    random_extents(d, room_for(cells, row), x.extents, x.rank - 1);
    x.extents[x.rank - 1] = row;
    return x;
}

static bool draw_row_norm(draft *d, layer *l) {
    const ls_shape *x = &l->shapes[0];
    if (x->rank == 0)
        return false;
    int axis = chance(d->dice, 65) ? x->rank - 1 : (int)random_between(d->dice, 0, x->rank - 1);
    layer_set_integer(d, l, LS_KEY_AXIS, chance(d->dice, 65) ? axis - x->rank : axis, -1);
    draw_eps(d, l);
    ls_shape row = {x->rank - axis};
    for (int i = 0; i < row.rank; i++)
        row.extents[i] = x->extents[axis + i];
    draw_affine(d, l, &row, 12);
    return true;
}

static ls_shape channel_norm_input(draft *d, ls_op op, int64_t cells) {
    return chance(d->dice, 15) ? image_shape(d, 0, cells) : any_image_shape(d, op, cells);
}

static bool draw_channel_norm(draft *d, layer *l) {
    if (l->shapes[0].rank < 2)
        return false;
    int64_t channels = l->shapes[0].extents[1];
    ls_shape vector = {1, {channels}};
    if (ls_op_takes(l->op, LS_KEY_GROUPS)) {
        int64_t groups = from_one_to(channels, channels);
        groups = chance(d->dice, 20) ? groups : random_divisor(d->dice, groups);
        layer_set_integer(d, l, LS_KEY_GROUPS, groups, 1);
    }
    while (l->parent_count < (size_t)ls_ops[l->op].arity)
        layer_add_parent(l, vector);
    draw_eps(d, l);
    draw_affine(d, l, &vector, 0);
    return true;
}

/* A slope or a limit is mostly one number, or one for each channel. */
static ls_shape parameter_shape(draft *d, const ls_shape *x) {
    int64_t roll = random_between(d->dice, 0, 99);
    if (roll < 50)
        return (ls_shape){0};
    if (roll < 75 || x->rank < 2)
        return narrowed_shape(d->dice, x, d->tensor_cells);
    ls_shape column = {x->rank - 1, {x->extents[1]}};
    for (int axis = 1; axis < column.rank; axis++)
        column.extents[axis] = 1;
    return column;
}

static bool draw_activation(draft *d, layer *l) {
    static const float usual[] = {0.2F, 0.5F, 1, 2, 1.6732632F, 0.125F, -0.5F};
    l->attrs = random_attrs(d, l->op, &l->shapes[0]);
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_attrs_hold(&l->attrs, l->op, key) && ls_keys[key].kind == LS_KIND_WORD &&
            chance(d->dice, 70))
            l->attrs.of[key].word = RANDOM_ITEM(d->dice, usual);
    ls_shape shape = parameter_shape(d, &l->shapes[0]);
    while (l->parent_count < (size_t)ls_ops[l->op].arity)
        layer_add_parent(l, chance(d->dice, 85) ? shape : parameter_shape(d, &l->shapes[0]));
    return true;
}

const layer_family row_norm_layers = {row_norm_input, draw_row_norm};
const layer_family channel_norm_layers = {channel_norm_input, draw_channel_norm,
                                          .reads_images = true};
const layer_family activation_layers = {any_rows_shape, draw_activation};
