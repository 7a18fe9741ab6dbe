#include "fuzz/generate/layer.h"

#include "fuzz/generate/large.h"
#include "fuzz/generate/shapes.h"

#include <math.h>

enum {
    SPELLED_PERCENT = 15, /* The share of the usual values that are written all the same. */
    DIVISOR_TRIES = 2,
};

static bool may_leave_out(draft *d, const layer *l, ls_key key) {
    return ls_ops[l->op].optional >> key & 1 && !chance(d->dice, SPELLED_PERCENT);
}

void layer_set_integer(draft *d, layer *l, ls_key key, int64_t value, int64_t usual) {
    if (value != usual || !may_leave_out(d, l, key))
        layer_set(l, key, (ls_value){.integer = value});
}

void layer_set_list(draft *d, layer *l, ls_key key, const int64_t *items, int count,
                    int64_t usual) {
    bool is_usual = true;
    for (int i = 0; i < count; i++)
        is_usual &= items[i] == usual;
    if (!is_usual || !may_leave_out(d, l, key))
        layer_set(l, key, (ls_value){.list = draft_list(d, items, (size_t)count)});
}

bool layer_draw_flag(draft *d, layer *l, ls_key key, int percent) {
    if (!ls_op_takes(l->op, key))
        return false;
    bool is_set = chance(d->dice, percent);
    layer_set_integer(d, l, key, is_set, false);
    return is_set;
}

static int64_t any_divisor(dice *d, int64_t number) {
    int64_t divisor = 1;
    for (int64_t factor = 2; number > 1; factor = factor * factor > number ? number : factor + 1)
        for (; number % factor == 0; number /= factor)
            divisor *= chance(d, 50) ? factor : 1;
    return divisor;
}

int64_t random_divisor(dice *d, int64_t number) {
    int64_t divisor = any_divisor(d, number);
    for (int try = 0; try < DIVISOR_TRIES && (divisor == 1 || divisor == number); try++)
        divisor = any_divisor(d, number);
    return divisor;
}

int64_t random_channels(draft *d, int64_t most) {
    static const int64_t few[] = {1, 1, 2, 2, 3, 3, 4, 6};
    static const int64_t widths[] = {4, 8, 8, 12, 16, 16, 24, 32, 48, 64, 96, 128, 256, 512};
    size_t fitting = 0;
    while (fitting < COUNT_OF(widths) && widths[fitting] <= most)
        fitting++;
    if (fitting == 0 || chance(d->dice, is_large(d) ? 10 : 45))
        return from_one_to(most, RANDOM_ITEM(d->dice, few));
    if (chance(d->dice, 15))
        return random_between(d->dice, 1, widths[fitting - 1]);
    size_t skipped = is_large(d) ? fitting / 2 : 0;
    int64_t width = widths[skipped + random_index(d->dice, fitting - skipped)];
    return chance(d->dice, 55) ? width : from_one_to(most, width + (chance(d->dice, 65) ? 1 : -1));
}

void random_extents(draft *d, int64_t cells, int64_t *extents, int count) {
    if (is_large(d)) {
        large_extents(d->dice, (double)cells, extents, (size_t)count);
        return;
    }
    for (int i = 0; i < count; i++) {
        int64_t even = from_one_to(cells, (int64_t)pow((double)cells, 1.0 / (count - i)));
        extents[i] = chance(d->dice, 65) ? random_between(d->dice, (even + 1) / 2, even)
                                         : random_extent(d->dice, from_one_to(cells, 2 * even));
        cells = room_for(cells, extents[i]);
    }
    shuffle(d->dice, extents, (size_t)count);
}

/* The greatest side of a network's feature maps that is at most `most`, or else `most`. */
static int64_t model_side(int64_t most) {
    static const int64_t sides[] = {224, 112, 64, 56, 32, 28, 14, 7};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (sides[i] <= most)
            return sides[i];
    return most;
}

ls_shape image_shape(draft *d, int axes, int64_t cells) {
    int64_t least_map = INT64_C(1) << (is_large(d) ? 3 + axes : axes + (axes > 0));
    int64_t batch = chance(d->dice, 60) ? 1 : random_between(d->dice, 2, 3);
    if (axes == 0)
        batch = random_extent(d->dice, room_for(cells, 4));
    ls_shape x = {2 + axes, {from_one_to(cells / least_map, batch)}};
    cells = room_for(cells, x.extents[0]);
    x.extents[1] = random_channels(d, room_for(cells, least_map));
    cells = room_for(cells, x.extents[1]);
    random_extents(d, cells, x.extents + 2, axes);
    if (axes > 1 && chance(d->dice, 30)) {
        int64_t side = from_one_to(cells, (int64_t)pow((double)cells + 0.5, 1.0 / axes));
        side = is_large(d) ? model_side(side) : random_between(d->dice, (side + 1) / 2, side);
        for (int axis = 0; axis < axes; axis++)
            x.extents[2 + axis] = side;
    }
    if (!is_large(d) && chance(d->dice, 2))
        x.extents[chance(d->dice, 25)] = 0;
    return x;
}

ls_shape any_image_shape(draft *d, ls_op op, int64_t cells) {
    static const int axes[] = {1, 1, 1, 2, 2, 2, 2, 2, 2, 3};
    (void)op;
    return image_shape(d, RANDOM_ITEM(d->dice, axes), cells);
}

ls_shape any_rows_shape(draft *d, ls_op op, int64_t cells) {
    (void)op;
    if (is_large(d))
        return large_shape(d->dice, (double)cells);
    ls_shape x = random_shape(d->dice, cells);
    return x.rank > 0 ? x : (ls_shape){1, {random_extent(d->dice, cells)}};
}
