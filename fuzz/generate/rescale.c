#include "fuzz/generate/rescale.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/large.h"
#include "fuzz/generate/layer.h"
#include "fuzz/generate/shapes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_KEPT = 4, /* The extents up to this one stay as they are. */
};

static int entry_of(const rescaling *map, int64_t extent) {
    for (int i = 0; i < map->count; i++)
        if (map->entries[i].old == extent)
            return i;
    return -1;
}

static void add_entry(rescaling *map, int64_t extent, int64_t value) {
    if (extent < 2 || map->count == MOST_RESCALED || entry_of(map, extent) >= 0)
        return;
    int place = map->count++;
    for (; place > 0 && map->entries[place - 1].old > extent; place--)
        map->entries[place] = map->entries[place - 1];
    map->entries[place] = (rescaled_extent){extent, value, {-1, -1}};
}

/* An extent may be a product in several ways, of which the graph means at most one. */
static void find_factors(dice *d, rescaling *map, rescaled_extent *entry) {
    int found = 0;
    for (int i = 0; entry->value == 0 && i < entry - map->entries; i++) {
        const rescaled_extent *first = &map->entries[i];
        int other = entry->old % first->old == 0 ? entry_of(map, entry->old / first->old) : -1;
        if (other >= i && (first->value == 0 || map->entries[other].value == 0) &&
            random_between(d, 0, found++) == 0) {
            entry->factors[0] = i;
            entry->factors[1] = other;
        }
    }
}

/* The logarithm of a number of cells, in two parts: of the new extents that are known, and of the
 * old ones that are still to be replaced. */
typedef struct log_size {
    double known, open;
} log_size;

static log_size sum_of(log_size a, log_size b) {
    return (log_size){a.known + b.known, a.open + b.open};
}

/* The greatest power to which all the open extents can be raised, if no shape is to pass `cells`.
 */
static double spare_power(const rescaling *map, const ls_shape *const *shapes, size_t count,
                          int64_t cells) {
    log_size sizes[MOST_RESCALED];
    for (int i = 0; i < map->count; i++) {
        const rescaled_extent *entry = &map->entries[i];
        if (entry->factors[0] >= 0)
            sizes[i] = sum_of(sizes[entry->factors[0]], sizes[entry->factors[1]]);
        else if (entry->value > 0)
            sizes[i] = (log_size){.known = log((double)entry->value)};
        else
            sizes[i] = (log_size){.open = log((double)entry->old)};
    }
    double power = INFINITY;
    double most = log((double)cells);
    for (size_t i = 0; i < count; i++) {
        log_size size = {0};
        for (int axis = 0; axis < shapes[i]->rank; axis++) {
            int entry = entry_of(map, shapes[i]->extents[axis]);
            size = entry < 0 ? size : sum_of(size, sizes[entry]);
        }
        if (size.open > 0)
            power = fmin(power, (most - size.known) / size.open);
    }
    return power;
}

/* Two equal extents hide a wrong axis from an optimiser's own checks of shapes. */
static int64_t extent_about(draft *d, int64_t fair, int64_t earlier, bool is_square) {
    int64_t roll = random_between(d->dice, 0, 99);
    if ((roll < 15 || is_square) && earlier > 0 && earlier <= 2 * fair)
        return earlier;
    if (is_large(d)) {
        large_extents(d->dice, (double)fair, &fair, 1);
        return fair;
    }
    if (roll < 70)
        return random_between(d->dice, fair > 2 ? (fair + 2) / 3 + 1 : fair, fair);
    return roll < 85 ? random_channels(d, 3 * fair) : random_extent(d->dice, 2 * fair);
}

void draw_rescaling(draft *d, rescaling *map, const ls_shape *const *shapes, size_t count,
                    int64_t block, int64_t cells) {
    map->count = 0;
    add_entry(map, block, block);
    for (int64_t extent = 2; extent <= MOST_KEPT; extent++)
        add_entry(map, extent, extent);
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < shapes[i]->rank; axis++)
            add_entry(map, shapes[i]->extents[axis], 0);
    int64_t open[MOST_RESCALED];
    size_t open_count = 0;
    for (int i = 0; i < map->count; i++) {
        find_factors(d->dice, map, &map->entries[i]);
        if (map->entries[i].value == 0 && map->entries[i].factors[0] < 0)
            open[open_count++] = i;
    }
    shuffle(d->dice, open, open_count);
    int64_t earlier = 0;
    bool is_square = chance(d->dice, 25);
    for (size_t i = 0; i < open_count; i++) {
        rescaled_extent *entry = &map->entries[open[i]];
        double fair = pow((double)entry->old, spare_power(map, shapes, count, cells));
        earlier = entry->value =
            extent_about(d, (int64_t)fmax(fmin(fair, (double)cells), 1), earlier, is_square);
    }
    for (rescaled_extent *entry = map->entries; entry < map->entries + map->count; entry++)
        if (entry->factors[0] >= 0)
            entry->value = cells_in(&(ls_shape){
                2, {map->entries[entry->factors[0]].value, map->entries[entry->factors[1]].value}});
}

int64_t rescaled(const rescaling *map, int64_t extent) {
    int entry = entry_of(map, extent);
    return entry < 0 ? extent : map->entries[entry].value;
}

ls_shape rescaled_shape(const rescaling *map, ls_shape shape) {
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = rescaled(map, shape.extents[axis]);
    return shape;
}

void follow_result(rescaling *map, const ls_shape *old, const ls_shape *made) {
    for (int back = 1; back <= old->rank && back <= made->rank; back++) {
        int64_t extent = old->extents[old->rank - back];
        int entry = extent > MOST_KEPT ? entry_of(map, extent) : -1;
        if (entry >= 0)
            map->entries[entry].value = made->extents[made->rank - back];
    }
}

/* A first parent before and after. `added` is the number of its new axes. */
typedef struct change {
    const rescaling *map;
    const ls_shape *old, *made;
    int added;
} change;

static int64_t in_proportion(const change *c, int axis, int64_t length) {
    double old = fmax((double)c->old->extents[axis], 1);
    double made = (double)c->made->extents[c->added + axis];
    return llround(fmin(fmax((double)length * made / old, -0x1p62), 0x1p62));
}

/* A place along the node's axis, such as where a slice starts. */
static int64_t moved_place(const change *c, int64_t axis, int64_t place) {
    axis += axis < 0 ? c->old->rank : 0;
    int64_t extent = c->old->extents[axis];
    if (place < -extent || place > extent || llabs(place) <= MOST_KEPT)
        return place;
    if (entry_of(c->map, llabs(place)) < 0)
        return in_proportion(c, (int)axis, place);
    return place < 0 ? -rescaled(c->map, -place) : rescaled(c->map, place);
}

/* The greatest extent of a reshape takes up whatever the map does not account for. */
static void make_cells_agree(ls_shape *shape, int64_t cells) {
    int64_t *greatest = shape->extents;
    for (int axis = 1; axis < shape->rank; axis++)
        greatest = shape->extents[axis] > *greatest ? &shape->extents[axis] : greatest;
    *greatest = 1;
    *greatest = room_for(cells, cells_in(shape));
}

static size_t changed_shape(const change *c, ls_op op, ls_list old, int64_t *items) {
    ls_shape shape = *c->made;
    shape.rank = c->added;
    for (size_t i = 0; i < old.length && shape.rank < LS_MAX_RANK; i++)
        shape.extents[shape.rank++] = rescaled(c->map, old.items[i]);
    if (op == LS_OP_RESHAPE && shape.rank > 0)
        make_cells_agree(&shape, cells_in(c->made));
    memcpy(items, shape.extents, sizeof shape.extents);
    return (size_t)shape.rank;
}

/* Writes the new items of a list, and returns their number. */
static size_t changed_list(const change *c, ls_op op, ls_key key, ls_list old, int64_t *items) {
    if (key == LS_KEY_SHAPE)
        return changed_shape(c, op, old, items);
    size_t count = 0;
    for (size_t i = 0; i < old.length; i++) {
        bool has_new_axes = op == LS_OP_PAD ? i % (old.length / 2) == 0 : op == LS_OP_PERMUTE && !i;
        for (int axis = 0; has_new_axes && axis < c->added; axis++)
            items[count++] = op == LS_OP_PAD ? 0 : axis;
        int64_t item = old.items[i];
        int axis = c->old->rank - (int)(old.length - i);
        if (key == LS_KEY_AXES && item >= 0)
            item += c->added;
        else if (key == LS_KEY_SIZES || (key == LS_KEY_WINDOW && item == c->old->extents[axis]))
            item = in_proportion(c, axis, item);
        items[count++] = item;
    }
    return count;
}

void rescale_attrs(draft *d, const rescaling *map, case_node *node, const ls_shape *old,
                   const ls_shape *made) {
    change c = {map, old, made, made->rank - old->rank};
    int64_t axis = node->attrs.of[LS_KEY_AXIS].integer;
    for (ls_key key = 0; c.added >= 0 && (int)key < LS_KEY_TOTAL; key++) {
        ls_value *value = &node->attrs.of[key];
        int64_t items[2 * LS_MAX_RANK];
        if (!ls_attrs_hold(&node->attrs, node->op, key))
            continue;
        if (ls_key_is_list(key))
            value->list = draft_list(d, items, changed_list(&c, node->op, key, value->list, items));
        else if (ls_keys[key].kind == LS_KIND_AXIS && value->integer >= 0)
            value->integer += c.added;
        else if (key == LS_KEY_START || key == LS_KEY_STOP)
            value->integer = moved_place(&c, axis, value->integer);
        else if (key == LS_KEY_GROUPS)
            value->integer = rescaled(map, value->integer);
    }
}
