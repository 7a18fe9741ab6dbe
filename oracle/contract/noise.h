/* How far honest rounding moves each cell of one node. Unlike a set of allowed words, this is a
 * typical error and no bound. docs/verdicts.md gives the formulas. */
#pragma once

#include "lib/tensor/tensor.h"
#include "oracle/contract/folding.h"

/* Whether the node may give other words than the reference does on the same operands. */
bool has_noise(const contract *terms, const ls_node *node);

/* Returns a tensor of errors for the node at `index`, which has noise and cells. `values` holds the
 * node and its operands. Fails as sampled_value does. */
ls_tensor *noise_of(const contract *terms, const ls_graph *graph, size_t index,
                    ls_tensor *const *values, ls_error *error);

/* The same for a constant that is folded. */
ls_tensor *noise_of_folding(fold_error folding, const ls_tensor *constant, ls_error *error);

/* Returns how many updates go to each cell of a scatter, in F32. Fails in the same way. */
ls_tensor *count_writes(const ls_node *scatter, ls_tensor *const *values, ls_error *error);
