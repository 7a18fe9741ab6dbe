/* Drawing the ops that give axes other lengths: pad and resize. */
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layer.h"
#include "fuzz/generate/shapes.h"

#include <math.h>

enum {
    MOST_FRAGILE_SIZE = 256,
    FRAGILE_TRIES = 24,
};

/* Both ops mostly make more cells. */
static ls_shape growing_input(draft *d, ls_op op, int64_t cells) {
    bool is_any = op == LS_OP_PAD && chance(d->dice, 50);
    return (is_any ? any_rows_shape : any_image_shape)(d, op, room_for(cells, 3));
}

/* Networks resize long sides with many divisors, such as 14, 28 and 60, which images of many
 * channels leave no room for. */
static ls_shape resize_input(draft *d, ls_op op, int64_t cells) {
    if (is_large(d) || chance(d->dice, 65))
        return growing_input(d, op, cells);
    int64_t side = random_between(d->dice, 2, 15) * random_between(d->dice, 2, 6);
    side = from_one_to(room_for(cells, 2), side);
    ls_shape x = growing_input(d, op, room_for(cells, side));
    int axis = chance(d->dice, 50) ? x.rank - 1 : (int)random_between(d->dice, 2, x.rank - 1);
    x.extents[axis] = side;
    return x;
}

/* A mode that copies cells changes its ways where the padding is as long as the axis. */
static int64_t random_margin(dice *d, ls_pad_mode mode, int64_t extent, bool crops) {
    int64_t roll = random_between(d, 0, 99);
    if (roll < 20 || (extent == 0 && mode != LS_PAD_CONSTANT))
        return 0;
    if (crops && roll < 55)
        return -random_between(d, 0, chance(d, 85) ? extent / 2 : extent + 1);
    if (roll < 82)
        return random_between(d, 1, 3);
    if (roll < 90 || extent > 16)
        return random_extent(d, 17);
    return roll < 96 ? from_one_to(extent + 1, extent + random_between(d, -1, 1))
                     : random_between(d, 1, 3 * extent + 1);
}

static bool draw_pad(draft *d, layer *l) {
    const ls_shape *x = &l->shapes[0];
    ls_pad_mode mode = LS_PAD_CONSTANT;
    if (chance(d->dice, 65))
        mode = (ls_pad_mode)random_index(d->dice, (size_t)ls_keys[LS_KEY_MODE].choice_count);
    layer_set_integer(d, l, LS_KEY_MODE, mode, LS_PAD_CONSTANT);
    bool crops = mode == LS_PAD_CONSTANT && chance(d->dice, 25);
    bool is_even = chance(d->dice, 35);
    int first = is_image(x) && chance(d->dice, 75) ? 2 : 0;
    int64_t pads[2 * LS_MAX_RANK] = {0};
    ls_shape result = *x;
    for (int axis = x->rank - 1; axis >= first; axis--) {
        int64_t extent = x->extents[axis];
        int64_t before = random_margin(d->dice, mode, extent, crops);
        int64_t after = is_even ? before : random_margin(d->dice, mode, extent, crops);
        result.extents[axis] = extent + before + after;
        if (result.extents[axis] < 0 || cells_in(&result) > d->tensor_cells ||
            chance(d->dice, 12)) {
            result.extents[axis] = extent;
            continue;
        }
        pads[axis] = before;
        pads[x->rank + axis] = after;
    }
    layer_set_list(d, l, LS_KEY_PADS, pads, 2 * x->rank, 0);
    if (mode == LS_PAD_CONSTANT && chance(d->dice, 50))
        layer_add_parent(l, (ls_shape){0});
    return true;
}

/* Whole ratios have kernels of their own. Odd ones put cells on ties, or nearly. Where the two
 * sizes share a factor, inner cells lie just on a tie, and a rounded ratio tips them over. */
static int64_t random_size(dice *d, int64_t extent, int64_t most) {
    static const double ratios[] = {2, 2, 2, 3, 4, 0.5, 0.5, 1 / 3.0, 1.5, 2.5, 2 / 3.0, 0.6, 1};
    int64_t roll = random_between(d, 0, 99);
    int64_t size = random_between(d, 1, from_one_to(most, 3 * extent + 2));
    int64_t factor = random_divisor(d, extent);
    if (factor > 1 && chance(d, 35))
        size = factor * random_between(d, 1, from_one_to(most / factor, 3 * extent / factor));
    else if (roll < 45)
        size = llround((double)extent * RANDOM_ITEM(d, ratios));
    else if (roll < 55)
        size = extent + (chance(d, 50) ? 1 : -1);
    else if (roll < 63)
        size = 2 * extent - 1; // The corners stay aligned, with a cell between each two.
    else if (roll < 68)
        size = random_between(d, 1, 2);
    return from_one_to(most, size);
}

/* Whether the ratio of the sizes, rounded to F32 either way up, gives some cell another nearest
 * one.
 */
static bool has_fragile_tie(int64_t from, int64_t to, size_t coordinates) {
    bool is_aligned = coordinates == LS_ALIGN_CORNERS;
    float n = (float)(from - is_aligned);
    float m = (float)(to - is_aligned);
    float half = is_aligned ? 0.5F : 0;
    for (int64_t cell = 0; m > 0 && n > 0 && cell < to && cell < MOST_FRAGILE_SIZE; cell++) {
        float place = (float)cell + (coordinates == LS_HALF_PIXEL ? 0.5F : 0);
        double exact = floor((double)place * n / m + half);
        if (floorf(place * (n / m) + half) != exact || floorf(place / (m / n) + half) != exact)
            return true;
    }
    return false;
}

/* Few pairs of sizes have such a tie, so they are searched for. */
static int64_t size_with_ties(dice *d, int64_t extent, int64_t most, size_t coordinates) {
    int64_t size = random_size(d, extent, most);
    most = from_one_to(from_one_to(most, 3 * extent), MOST_FRAGILE_SIZE);
    for (int try = chance(d, 50) ? 0 : FRAGILE_TRIES; try < FRAGILE_TRIES; try++) {
        int64_t other = random_between(d, 1, most);
        if (has_fragile_tie(extent, other, coordinates))
            return other;
    }
    return size;
}

static bool draw_resize(draft *d, layer *l) {
    ls_shape result = l->shapes[0];
    if (!is_image(&result))
        return false;
    bool is_linear = layer_draw_flag(d, l, LS_KEY_LINEAR, ls_is_float(result.type) ? 55 : 0);
    size_t choice = random_index(d->dice, (size_t)ls_keys[LS_KEY_COORDINATES].choice_count);
    layer_set_integer(d, l, LS_KEY_COORDINATES, (int64_t)choice, LS_HALF_PIXEL);
    // The same dice give each axis the same ratio.
    bool is_even = chance(d->dice, 40);
    uint64_t seed = random_bits(d->dice);
    for (int axis = result.rank - 1; axis >= 2; axis--) {
        int64_t extent = result.extents[axis];
        if (extent == 0)
            return false;
        result.extents[axis] = 1;
        int64_t most = room_for(d->tensor_cells, cells_in(&result));
        dice *own = is_even ? &(dice){seed} : d->dice;
        result.extents[axis] =
            is_linear ? random_size(own, extent, most) : size_with_ties(own, extent, most, choice);
    }
    layer_set_list(d, l, LS_KEY_SIZES, result.extents + 2, result.rank - 2, 1);
    return true;
}

const layer_family pad_layers = {growing_input, draw_pad, .reads_images = true};
const layer_family resize_layers = {resize_input, draw_resize, .reads_images = true};
