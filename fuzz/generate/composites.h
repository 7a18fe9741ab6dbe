/* Drawing a composite. Its row does not say which shapes its parents need, so shapes are drawn
 * until its expansion takes them. */
#pragma once

#include "fuzz/generate/draft.h"

/* Adds the op on `parent`, with new sources for its other parents. Returns the new node's id, or -1
 * and leaves the draft as it was. */
int64_t add_composite(draft *d, ls_op op, int64_t parent);
