/* The liberty folded-constants. An optimiser may fold a constant scale, shift or batch_norm into
 * the constant weights and bias of the product before it, and round them to their narrow type. That
 * gives what the written graph gives with each of those constants a little off. */
#pragma once

#include "oracle/contract/allowed.h"

/* How far the cells of a constant may be off. All zeros stand for one that is not folded. */
typedef struct fold_error {
    double relative;
    double underflow; /* What a cell other than zero may lose besides. */
    double absolute;  /* What any cell may lose, as a variance does by the rounding of its eps. */
    double gain;      /* The most that folding multiplies a cell by, which may overflow the type. */
} fold_error;

static inline bool is_folded(fold_error error) {
    return error.gain > 0;
}

/* Returns a fold_error for each node, allocated in the arena, or NULL when out of memory. `values`
 * are the reference's, by index. A scale whose value is NULL is taken to be 1. */
fold_error *find_folds(ls_arena *arena, const contract *terms, const ls_graph *graph,
                       ls_tensor *const *values);

/* Widens the set of one cell of a folded constant. */
allowed as_folded(ls_type type, fold_error error, allowed set);
