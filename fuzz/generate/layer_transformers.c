/* Drawing attention, rope and cross_entropy. */
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layer.h"
#include "fuzz/generate/shapes.h"

#include <math.h>

enum {
    TERMS_FOR_A_SCORE = 12, /* Masking and softmax cost about as much as this many terms. */
};

static int64_t *from_last(ls_shape *shape, int back) {
    return &shape->extents[shape->rank - back];
}

/* Kernels take queries and keys a tile at a time, so a length is often just past a tile. */
static int64_t random_length(draft *d, int64_t most) {
    int64_t roll = random_between(d->dice, 0, 99);
    if (roll < 35)
        return threshold_extent(d->dice, most);
    if (roll < 55 || is_large(d))
        return random_between(d->dice, (most + 1) / 2, most);
    return random_extent(d->dice, most);
}

static int64_t random_width(draft *d, int64_t cells) {
    static const int64_t usual[] = {32, 40, 64, 64, 64, 80, 96, 128, 128};
    if (is_large(d) && chance(d->dice, 80))
        return from_one_to(cells / 16, RANDOM_ITEM(d->dice, usual));
    return random_channels(d, room_for(cells, 4));
}

/* Draws [...,heads,positions,width]. A single position is a step of decoding. */
static ls_shape heads_input(draft *d, ls_op op, int64_t cells) {
    static const int ranks[] = {2, 2, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5};
    static const int64_t heads[] = {1, 1, 2, 2, 3, 4, 4, 6, 8, 12};
    ls_shape x = {.rank = RANDOM_ITEM(d->dice, ranks)};
    int64_t width = random_width(d, cells);
    *from_last(&x, 1) = op == LS_OP_ROPE ? width + width % 2 : width;
    int64_t room = room_for(cells, *from_last(&x, 1));
    for (int back = 3; back <= x.rank; back++) {
        int64_t extent = back == 3 ? RANDOM_ITEM(d->dice, heads) : 1 + chance(d->dice, 35);
        room /= *from_last(&x, back) = from_one_to(room / (is_large(d) ? 16 : 2), extent);
    }
    // Most large cases leave room for as many keys as queries.
    double square = sqrt((double)room * 16 * (double)width / (double)(width + 24));
    if (is_large(d) && op == LS_OP_ATTENTION && chance(d->dice, 85))
        room = from_one_to(room, (int64_t)square);
    *from_last(&x, 2) = chance(d->dice, 12) ? 1 : random_length(d, room);
    if (!is_large(d) && chance(d->dice, 1))
        x.extents[random_index(d->dice, (size_t)x.rank)] = 0;
    return x;
}

/* A mask of one column shuts whole rows, and one of one row hides padding. */
static ls_shape mask_shape(draft *d, const ls_shape *scores) {
    int64_t roll = random_between(d->dice, 0, 99);
    if (roll < 25)
        return narrowed_shape(d->dice, scores, d->tensor_cells);
    ls_shape mask = *scores;
    if (chance(d->dice, 40) || cells_in(scores) > d->tensor_cells)
        mask =
            (ls_shape){2, {scores->extents[scores->rank - 2], scores->extents[scores->rank - 1]}};
    if (mask.rank > 2 && chance(d->dice, 50))
        *from_last(&mask, 3) = 1;
    if (roll < 45 || cells_in(&mask) > d->tensor_cells)
        *from_last(&mask, roll < 33 ? 1 : 2) = 1;
    return mask;
}

static bool draw_attention(draft *d, layer *l) {
    static const float scales[] = {1, 1, 0.5F, 0.125F, 0.3F, 2, -0.25F, 0};
    ls_shape q = l->shapes[0];
    if (q.rank < 2)
        return false;
    ls_shape k = q;
    if (q.rank > 2 && *from_last(&q, 3) > 0 && chance(d->dice, 45))
        *from_last(&k, 3) = random_divisor(d->dice, *from_last(&q, 3));
    int64_t queries = *from_last(&q, 2);
    int64_t width = *from_last(&q, 1);
    *from_last(&k, 2) = 1;
    int64_t rows = room_for(cells_in(&q), width);
    int64_t room = room_for(d->tensor_cells, cells_in(&k));
    room =
        from_one_to(room_for(draft_spare_terms(d), rows * (2 * width + TERMS_FOR_A_SCORE)), room);
    int64_t keys = queries <= room && chance(d->dice, 35) ? queries : random_length(d, room);
    *from_last(&k, 2) = !is_large(d) && chance(d->dice, 1) ? 0 : keys;
    ls_shape v = k;
    if (chance(d->dice, 25))
        *from_last(&v, 1) = random_channels(d, from_one_to(2 * width, 2 * width));
    layer_add_parent(l, k);
    layer_add_parent(l, v);
    if (chance(d->dice, 60)) {
        *from_last(&q, 1) = *from_last(&k, 2);
        layer_add_parent(l, mask_shape(d, &q));
    }
    if (chance(d->dice, 35))
        layer_set(l, LS_KEY_SCALE, (ls_value){.word = RANDOM_ITEM(d->dice, scales)});
    layer_draw_flag(d, l, LS_KEY_CAUSAL, l->parent_count > 3 ? 20 : 50);
    layer_draw_flag(d, l, LS_KEY_SAFE, 50);
    return true;
}

/* The tables mostly have a row for each position, which all heads share. */
static bool draw_rope(draft *d, layer *l) {
    ls_shape table = l->shapes[0];
    if (table.rank == 0 || *from_last(&table, 1) % 2 != 0)
        return false;
    layer_draw_flag(d, l, LS_KEY_INTERLEAVED, table.rank < LS_MAX_RANK ? 50 : 0);
    *from_last(&table, 1) /= 2;
    int64_t roll = random_between(d->dice, 0, 99);
    if (roll < 40 && table.rank > 2)
        table = (ls_shape){2, {*from_last(&table, 2), *from_last(&table, 1)}};
    else if (roll < 70 && table.rank > 2)
        *from_last(&table, chance(d->dice, 70) ? 3 : 2) = 1;
    else if (roll < 85)
        table = narrowed_shape(d->dice, &table, d->tensor_cells);
    layer_add_parent(l, table);
    layer_add_parent(l, table);
    return true;
}

static ls_shape loss_input(draft *d, ls_op op, int64_t cells) {
    if (chance(d->dice, 40))
        return (chance(d->dice, 50) ? any_image_shape : any_rows_shape)(d, op, cells);
    ls_shape x = {.rank = 2};
    random_extents(d, cells, x.extents, 2);
    return x;
}

static bool draw_loss(draft *d, layer *l) {
    const ls_shape *x = &l->shapes[0];
    int axis = x->rank > 1;
    if (x->rank == 0 || x->extents[axis] == 0)
        return false;
    ls_shape target = {0};
    for (int each = 0; each < x->rank; each++)
        if (each != axis)
            target.extents[target.rank++] = x->extents[each];
    layer_add_parent(l, target);
    const int64_t ignored[] = {-100, -100, -1, 0, x->extents[axis] - 1, x->extents[axis], 255};
    if (chance(d->dice, 55))
        layer_set(l, LS_KEY_IGNORE, (ls_value){.integer = RANDOM_ITEM(d->dice, ignored)});
    return true;
}

const layer_family attention_layers = {heads_input, draw_attention};
const layer_family rope_layers = {heads_input, draw_rope};
const layer_family loss_layers = {loss_input, draw_loss};
