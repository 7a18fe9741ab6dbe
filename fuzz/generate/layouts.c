#include "fuzz/generate/layouts.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/layers.h"

enum {
    LARGE_PERCENT = 50, /* The share of the large cases that have layouts. */
    CHANNELS_LAST_PERCENT = 12,
    SPARE_CELLS = 1 << 14, /* Any source may have this many cells of padding. */
};

static void make_innermost(int64_t *axes, int rank, int moved) {
    for (int place = 0; place < rank; place++)
        axes[place] = place == rank - 1 ? moved : place + (place >= moved);
}

static source_layout layout_in_order(const int64_t *axes, int rank) {
    source_layout ordered = {.order_length = rank};
    for (int place = 0; place < rank; place++)
        ordered.order[place] = (int)axes[place];
    return ordered;
}

source_layout random_order(dice *d, int rank) {
    int64_t axes[LS_MAX_RANK];
    int64_t roll = random_between(d, 0, 99);
    make_innermost(axes, rank, roll < 45 || rank == 2 ? rank - 2 : 1);
    if (roll >= 70 && rank > 2)
        shuffle(d, axes, (size_t)rank);
    return layout_in_order(axes, rank);
}

int64_t random_pad(dice *d, int64_t row) {
    int64_t roll = random_between(d, 0, 99);
    if (roll < 20)
        return random_between(d, 1, 7);
    if (roll < 40)
        return row * random_between(d, 1, 2);
    int64_t alignment = INT64_C(4) << random_index(d, 5);
    return alignment - row % alignment + (chance(d, 35) ? alignment : 0);
}

static bool has_room(const source_layout *given, const ls_shape *shape) {
    int64_t cells = cells_in(shape);
    return given->pad <= MOST_PAD &&
           cells / shape->extents[layout_axis(given, shape->rank - 1)] * given->pad <=
               2 * cells + SPARE_CELLS;
}

static source_layout random_layout(dice *d, const ls_shape *shape) {
    source_layout drawn = {0};
    if (chance(d, 65))
        drawn = random_order(d, shape->rank);
    if (drawn.order_length == 0 || chance(d, 30))
        drawn.pad = random_pad(d, shape->extents[layout_axis(&drawn, shape->rank - 1)]);
    return drawn;
}

/* Libraries have a second set of kernels for images whose channels come last. */
static void put_channels_last(draft *d, const case_node *reader) {
    for (size_t i = 0; i < reader->parents.length && (i == 0 || chance(d->dice, 60)); i++) {
        int rank = d->shapes[reader->parents.items[i]].rank;
        int64_t axes[LS_MAX_RANK];
        make_innermost(axes, rank, 1);
        if (rank > 2)
            d->c->nodes[reader->parents.items[i]].layout = layout_in_order(axes, rank);
    }
}

void draw_layouts(draft *d) {
    const support *s = d->profile->supports;
    bool has_use = (!s || s->settings >> SETTING_LAYOUT & 1) && d->c->expectation_count == 0;
    bool draws = has_use && chance(d->dice, d->profile->large_work > 0 ? LARGE_PERCENT
                                                                       : d->profile->setup_percent);
    for (size_t id = 0; has_use && id < d->c->node_count; id++)
        if (reads_images(d->c->nodes[id].op) && chance(d->dice, CHANNELS_LAST_PERCENT))
            put_channels_last(d, &d->c->nodes[id]);
    for (size_t id = 0; id < d->c->node_count; id++) {
        source_layout *given = &d->c->nodes[id].layout;
        const ls_shape *shape = &d->shapes[id];
        if (!has_use || !ls_op_is_source(d->c->nodes[id].op) || shape->rank < 2 ||
            cells_in(shape) == 0 ||
            (given->order_length > 0 && given->order_length != shape->rank)) {
            *given = (source_layout){0};
            continue;
        }
        if (draws && chance(d->dice, 60))
            *given = random_layout(d->dice, shape);
        if (!has_room(given, shape))
            given->pad = 0;
    }
}
