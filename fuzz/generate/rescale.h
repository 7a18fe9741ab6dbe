/* New extents for some nodes of a model, such that the nodes still fit together. Equal extents stay
 * equal, and one that is the product of two others stays their product. The least ones, which are
 * windows, halves and the like, stay as they are. */
#pragma once

#include "fuzz/generate/draft.h"

enum {
    MOST_RESCALED = 64,
};

typedef struct rescaled_extent {
    int64_t old;
    int64_t value;  /* The new extent, or 0 while it is not known. */
    int factors[2]; /* The entries whose product it is, or -1. */
} rescaled_extent;

/* Its entries are in rising order of their old extents. */
typedef struct rescaling {
    int count;
    rescaled_extent entries[MOST_RESCALED];
} rescaling;

/* Draws new extents with which each of the shapes has about `cells` cells, or fewer. `block` is an
 * extent to keep, or 0. */
void draw_rescaling(draft *d, rescaling *map, const ls_shape *const *shapes, size_t count,
                    int64_t block, int64_t cells);

/* An extent that the map does not know is returned as it is. */
int64_t rescaled(const rescaling *map, int64_t extent);
ls_shape rescaled_shape(const rescaling *map, ls_shape shape);

/* Tells the map what an op has made of a shape, so that sources which meet its result agree. */
void follow_result(rescaling *map, const ls_shape *old, const ls_shape *made);

/* Changes the attributes of a node whose first parent had the shape `old`, and now has the shape
 * `made`. That may have more axes, at its front. */
void rescale_attrs(draft *d, const rescaling *map, case_node *node, const ls_shape *old,
                   const ls_shape *made);
