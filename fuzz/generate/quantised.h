/* Drawing a quantize or a dequantize, whose scales have a shape that follows from its attributes.
 */
#pragma once

#include "fuzz/generate/draft.h"

/* Adds the op on `parent`, for the whole tensor, along an axis or in blocks, with new sources for
 * its scales and zero points. Returns the new node's id, or -1. */
int64_t add_quantisation(draft *d, ls_op op, int64_t parent);
