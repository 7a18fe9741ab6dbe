/* What an optimiser removes: an op that changes nothing, and an op that undoes another. */
#pragma once

#include "fuzz/generate/draft.h"

/* All return the new node's id, or -1. They may leave nodes behind that nothing reads. */

/* Adds the op on `parent` in a form that changes nothing, such as the identity permutation or a
 * factor of 1, if it has one. Now and then it is only nearly that, such as a slice that reverses.
 */
int64_t add_no_op(draft *d, ls_op op, int64_t parent);

/* Adds on `value` the op that would undo node `id`, such as the inverse permutation. */
int64_t add_inverse(draft *d, int64_t id, int64_t value);

/* Adds one op that changes nothing, or two that cancel. */
int64_t add_detour(draft *d, int64_t parent);

/* Adds a const that has one number in every cell, and keeps it. */
int64_t add_literal(draft *d, const ls_shape *shape, ls_type type, double number);
