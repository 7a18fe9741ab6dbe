/* Adding a layer (see layer.h) to a draft, with the parents that it needs. */
#pragma once

#include "fuzz/generate/draft.h"

/* An op that is no layer is drawn from its row alone. */
bool is_layer(ls_op op);

/* Whether the op's first parent is often [batch,channels,...]. */
bool reads_images(ls_op op);

/* Draws a first parent of at most about this many cells, such as the layer meets in use. */
ls_shape layer_input_shape(draft *d, ls_op op, int64_t cells);

/* Both return the new node's id, or -1 and leave the draft as it was. */

/* Adds the op on `parent` or, if that does not suit it, on a new source. */
int64_t add_layer(draft *d, ls_op op, int64_t parent);

/* Adds the op on a new source, which has at most about `cells` cells. */
int64_t add_fresh_layer(draft *d, ls_op op, int64_t cells);

/* Attributes for a layer that keeps its parents: some of `old`, and the others as they would be
 * drawn for this first parent. They may not fit the other parents. */
ls_attrs redrawn_layer_attrs(draft *d, ls_op op, const ls_shape *from, const ls_attrs *old);
