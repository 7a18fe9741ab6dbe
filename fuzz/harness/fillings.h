/* Drawing the cells of an example. A seed gives data of the same character at any sizes, so that a
 * failure can be tried at smaller ones. */
#pragma once

#include "fuzz/harness/harness.h"

/* Fills the example from its seed, with none of the `excluded` hazards. Returns whether the data is
 * plain. */
bool fill_example(example *e, const sized_graph *graph, unsigned excluded);

/* Plain data is what tests usually have: normal floats of unit scale, and uniform integers. */
void fill_plainly(example_input *input, uint64_t seed);
