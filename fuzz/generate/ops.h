/* Drawing nodes that have parents. All that is known here of an op is its row of the op table. */
#pragma once

#include "fuzz/generate/draft.h"

/* Draws an op that the profile allows, and mostly one that takes the draft's main type. */
ls_op random_op(draft *d);

/* The same, but one of the wanted ops, if the profile has any. */
ls_op random_op_among(draft *d, bool (*is_wanted)(ls_op op));

/* Draws a node of the draft, which must have one. It is mostly the last, so that chains form. */
int64_t random_parent(draft *d);

/* Shuffles those parents of an elementwise op that have the same role. */
void shuffle_operands(draft *d, ls_op op, int64_t *parents, size_t count);

/* These return the new node's id, or -1 and leave the draft as it was. */

/* Adds a source whose type suits that parent of the op, beside that lead (see types.h). */
int64_t add_operand(draft *d, ls_op op, size_t parent, ls_type lead, const ls_shape *shape);

/* Adds the op on exactly these parents, with random attributes. */
int64_t add_op_on(draft *d, ls_op op, const int64_t *parents, size_t count);

/* Adds the op on `parent`, and finds or adds the other parents that it needs. If the op does not
 * take the parent's type, it gets a cast of the parent, or another node. */
int64_t add_op(draft *d, ls_op op, int64_t parent);

/* Starts an empty draft with a layer, on an input that is drawn for it. */
int64_t start_with_layer(draft *d, ls_op op);

/* Draws an op. If it is a layer, starts an empty draft with it and perhaps a few ops after it, and
 * returns true. */
bool start_if_layer(draft *d);

/* Adds up to `count` random ops. */
void add_random_ops(draft *d, int count);

/* Adds up to `count` elementwise ops, each on the last node: a chain that a runtime would fuse. */
void add_random_chain(draft *d, int count);

/* Starts an empty draft with what an optimiser would fold: an op of words of every class and a
 * constant such as 0 or 1. Returns false, and adds nothing, if it draws no op that has two parents.
 */
bool start_foldable(draft *d);

/* Adds pairs of an op on the input and an op on its result. Peephole rewrites match such pairs, and
 * side by side no later op hides what one of them does. */
void add_random_pairs(draft *d, int count);
