/* Drawing large cases: sizes at which a kernel blocks, packs, tiles and forks. */
#pragma once

#include "fuzz/generate/draft.h"

/* The profile of large cases. Copy it and set `large_work` before use. */
extern const profile large_cases;

/* The most cells for one tensor of a case with that much work. */
int64_t large_budget(double work);

/* Draws `count` extents whose product is near `product`, and at most a little above it. They are
 * often all of a size, and each is often at, beside or just past a power of two, or a model's
 * width. */
void large_extents(dice *d, double product, int64_t *extents, size_t count);

/* Draws a shape that has an axis, and about this many cells. */
ls_shape large_shape(dice *d, double cells);

/* Gives ordinary data to each source that repeats extreme words, and keeps its patches. In a large
 * matmul such words reach every result, which hides a wrong block and is slow to judge. */
void moderate_data(draft *d);
