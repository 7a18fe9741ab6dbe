/* Drawing the values of a function's dims. */
#pragma once

#include "fuzz/generate/random.h"
#include "fuzz/harness/subject.h"

/* Draws sizes whose product is near `product`, as far as the dims allow. */
void draw_sizes(dice *d, const subject *tested, double product, int64_t *sizes);

/* Draws sizes whose product is anywhere up to about `most`, and often gives a dim its least value.
 */
void draw_small_sizes(dice *d, const subject *tested, double most, int64_t *sizes);

/* Draws sizes from 2 to about `most`. An extent of 1 would hide a layout, and so would make a poor
 * start. */
void draw_opening_sizes(dice *d, const subject *tested, int64_t most, int64_t *sizes);
