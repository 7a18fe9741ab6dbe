#include "fuzz/generate/shapes.h"

#include "fuzz/generate/intent.h"

enum {
    /* With at least this many cells allowed, most shapes use nearly all of them. */
    LARGE_BUDGET = 1024,
};

static int64_t at_most(int64_t value, int64_t most) {
    return value < most ? value : most;
}

static int floor_log2(int64_t value) {
    return 63 - __builtin_clzll((unsigned long long)value);
}

static int64_t around(dice *d, int64_t centre, int64_t most) {
    int64_t extent = centre + random_between(d, -1, 1);
    return extent < 1 ? 1 : at_most(extent, most);
}

int64_t threshold_extent(dice *d, int64_t most) {
    int64_t centre = INT64_C(1) << floor_log2(most);
    while (centre > 1 && chance(d, 40))
        centre /= 2;
    return chance(d, 25) ? centre : around(d, centre, most);
}

int64_t random_extent(dice *d, int64_t most) {
    switch (random_index(d, 10)) {
    case 0:
        return 1;
    case 1:
    case 2:
    case 3:
    case 4:
        return at_most(random_between(d, 2, 5), most);
    case 5:
    case 6:
        return random_between(d, 1, at_most(20, most));
    case 7:
        return random_between(d, 1, at_most(80, most));
    case 8:
        return around(d, INT64_C(1) << random_between(d, 0, floor_log2(most)), most);
    default:
        return random_between(d, 1, most);
    }
}

static int random_rank(dice *d) {
    static const int ranks[] = {0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 7, 8};
    return RANDOM_ITEM(d, ranks);
}

static void make_empty(dice *d, ls_shape *shape) {
    static const int64_t enormous[] = {LS_MAX_CELLS, LS_MAX_CELLS - 1, INT64_C(1) << 31,
                                       INT64_C(1) << 32};
    bool grow = chance(d, 25);
    for (int axis = 0; axis < shape->rank; axis++)
        if (grow && chance(d, 60))
            shape->extents[axis] = RANDOM_ITEM(d, enormous);
    do
        shape->extents[random_index(d, (size_t)shape->rank)] = 0;
    while (chance(d, 15));
}

ls_shape random_shape(dice *d, int64_t most_cells) {
    ls_shape shape = {.rank = random_rank(d)};
    if (shape.rank == 0)
        return shape;
    int64_t room = most_cells;
    bool square = chance(d, 15);
    for (int axis = 0; axis < shape.rank; axis++) {
        // Leave room for the later axes, or high ranks would be mostly ones.
        int64_t most = room >> (shape.rank - 1 - axis);
        int64_t extent = most > 2 ? random_extent(d, most) : at_most(1 + chance(d, 75), room);
        if (axis == shape.rank - 1 && most_cells >= LARGE_BUDGET && chance(d, 70))
            extent =
                chance(d, 50) ? threshold_extent(d, room) : random_between(d, (room + 1) / 2, room);
        if (square && axis > 0 && shape.extents[0] <= room)
            extent = shape.extents[0];
        shape.extents[axis] = extent;
        room /= extent;
    }
    // Kernels run along the last axis, so that is where a long extent tells most.
    if (most_cells < LARGE_BUDGET || chance(d, 50))
        shuffle(d, shape.extents, (size_t)shape.rank);
    if (chance(d, 5))
        make_empty(d, &shape);
    return shape;
}

ls_shape narrowed_shape(dice *d, const ls_shape *shape, int64_t most_cells) {
    static const int shares_of_ones[] = {0, 30, 50, 50, 100};
    int dropped = chance(d, 60) ? 0 : (int)random_between(d, 0, shape->rank);
    int share = RANDOM_ITEM(d, shares_of_ones);
    ls_shape result = {.rank = shape->rank - dropped};
    for (int axis = 0; axis < result.rank; axis++)
        result.extents[axis] = chance(d, share) ? 1 : shape->extents[dropped + axis];
    // Taking the 0 out of an empty shape can leave an enormous one.
    return ls_shape_count(&result) <= most_cells ? result : *shape;
}

ls_shape widened_shape(dice *d, const ls_shape *shape, int64_t most_cells) {
    int added = 0;
    while (shape->rank + added < LS_MAX_RANK && chance(d, 35))
        added++;
    int64_t cells = cells_in(shape);
    int64_t room = cells > 0 && cells <= most_cells ? most_cells / cells : 1 + 3 * (cells == 0);
    ls_shape result = {.rank = shape->rank + added};
    for (int axis = result.rank - 1; axis >= 0; axis--) {
        result.extents[axis] = axis < added ? 1 : shape->extents[axis - added];
        if (result.extents[axis] != 1 || chance(d, 30))
            continue;
        int64_t extent = random_extent(d, room);
        result.extents[axis] = chance(d, 3) ? 0 : extent;
        room /= extent;
    }
    return result;
}

ls_shape regrouped_shape(dice *d, const ls_shape *shape) {
    int64_t cells = cells_in(shape);
    ls_shape result = {.rank = random_rank(d)};
    if (chance(d, 8))
        return *shape;
    if (result.rank == 0 && cells != 1)
        result.rank = 1;
    for (int axis = 0; axis < result.rank; axis++)
        result.extents[axis] = cells > 0 ? 1 : random_extent(d, 8);
    if (cells == 0)
        make_empty(d, &result);
    for (int64_t factor = 2; cells > 1; factor = factor * factor > cells ? cells : factor + 1)
        for (; cells % factor == 0; cells /= factor)
            result.extents[random_index(d, (size_t)result.rank)] *= factor;
    return result;
}

void shrink_shape(ls_shape *shape, int64_t most_cells) {
    while (ls_shape_count(shape) > most_cells) {
        int64_t *largest = shape->extents;
        for (int axis = 1; axis < shape->rank; axis++)
            if (shape->extents[axis] > *largest)
                largest = &shape->extents[axis];
        *largest /= 2;
    }
}
