/* Drawing shapes. A function that takes `most_cells` stays within it, if the given shape does. */
#pragma once

#include "fuzz/generate/random.h"
#include "lib/tensor/shape.h"

/* Draws an extent from 1 to `most`: mostly small, or around a vector's length or a power of two. */
int64_t random_extent(dice *d, int64_t most);

/*
 * Draws an extent at or beside one of the largest powers of two up to `most`, where code changes
 * its blocking.
 */
int64_t threshold_extent(dice *d, int64_t most);

/* Draws a shape of any rank. It is sometimes square, and sometimes empty with enormous extents. */
ls_shape random_shape(dice *d, int64_t most_cells);

/* A shape that broadcasts to `shape`. */
ls_shape narrowed_shape(dice *d, const ls_shape *shape, int64_t most_cells);

/* A shape that `shape` broadcasts to. */
ls_shape widened_shape(dice *d, const ls_shape *shape, int64_t most_cells);

/* Another shape with as many cells. */
ls_shape regrouped_shape(dice *d, const ls_shape *shape);

/* Halves the largest extents until the shape is small enough. */
void shrink_shape(ls_shape *shape, int64_t most_cells);
