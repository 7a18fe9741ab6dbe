#include "fuzz/harness/sizes.h"

#include "fuzz/generate/large.h"

#include <math.h>

enum {
    FEW_VALUES = 16, /* A dim with no more values has each of them on purpose. */
    MOST_SHORT = 9,  /* The extent of a dim that makes room for the others. */
};

/* Past its greatest value a dim takes any, lest that one be drawn nearly every time. */
static int64_t allowed_near(dice *d, const dim_values *dim, int64_t extent) {
    int64_t index = dim_index(dim, extent);
    if (index == dim->count - 1 && chance(d, 60))
        index = random_between(d, 0, index);
    else if (index < dim->count - 1 && dim_value(dim, index) < extent && chance(d, 50))
        index++;
    return dim_value(dim, index);
}

static int64_t draw_short(dice *d, const dim_values *dim, double room, double most) {
    if (dim->count <= FEW_VALUES)
        return dim_value(dim, random_between(d, 0, dim_index(dim, (int64_t)room)));
    return dim_value(dim, random_between(d, 1, (int64_t)fmin(fmax(sqrt(room), 1), most)) - 1);
}

/* A kernel's blocks and tails lie along each dim, so most of the product goes to one or two. */
void draw_sizes(dice *d, const subject *tested, double product, int64_t *sizes) {
    int64_t order[CASE_MAX_DIMS];
    size_t count = tested->dim_count;
    for (size_t i = 0; i < count; i++)
        order[i] = (int64_t)i;
    shuffle(d, order, count);
    size_t most_long = chance(d, 25) ? count : 1 + (size_t)chance(d, 40);
    double most_short = chance(d, 50) ? 2 : MOST_SHORT;
    int64_t long_dims[CASE_MAX_DIMS];
    size_t long_count = 0;
    for (size_t i = 0; i < count; i++) {
        const dim_values *dim = &tested->dims[order[i]];
        if (dim->count > FEW_VALUES && long_count < most_long) {
            long_dims[long_count++] = order[i];
            continue;
        }
        sizes[order[i]] = draw_short(d, dim, product, most_short);
        product = fmax(product / fmax((double)sizes[order[i]], 1), 1);
    }
    int64_t extents[CASE_MAX_DIMS];
    large_extents(d, product, extents, long_count);
    for (size_t i = 0; i < long_count; i++)
        sizes[long_dims[i]] = allowed_near(d, &tested->dims[long_dims[i]], extents[i]);
}

void draw_small_sizes(dice *d, const subject *tested, double most, int64_t *sizes) {
    size_t first = tested->dim_count > 0 ? random_index(d, tested->dim_count) : 0;
    for (size_t turn = 0; turn < tested->dim_count; turn++) {
        size_t i = (first + turn) % tested->dim_count;
        const dim_values *dim = &tested->dims[i];
        double room = pow(most, (double)random_between(d, 0, 16) / 16);
        sizes[i] = dim_value(dim, random_between(d, 0, dim_index(dim, (int64_t)room)));
        most = fmax(most / fmax((double)sizes[i], 1), 1);
    }
}

void draw_opening_sizes(dice *d, const subject *tested, int64_t most, int64_t *sizes) {
    for (size_t i = 0; i < tested->dim_count; i++) {
        const dim_values *dim = &tested->dims[i];
        int64_t extent = chance(d, 50) ? random_between(d, 2, most)
                                       : INT64_C(1) << random_between(d, 1, ilogb((double)most));
        int64_t index = dim_index(dim, extent);
        sizes[i] = dim_value(dim, index + (dim_value(dim, index) < 2 && index + 1 < dim->count));
    }
}
