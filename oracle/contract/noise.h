/* How far honest rounding moves each cell of one node. Unlike a set of allowed words, this is a
 * typical error and no bound. docs/verdicts.md gives the formulas. */
#pragma once

#include "lib/tensor/tensor.h"
#include "oracle/contract/allowed.h"

/* Whether the node may give other words than the reference does on the same operands. */
bool has_noise(const contract *terms, const ls_node *node);

/* Returns a tensor of errors for the node at `index`, which has noise and cells. An error is
 * infinite where nothing can be said. `values` holds the node and its operands, and
 * `has_noisy_operand` says whether rounding may have moved one of those. Fails as sampled_value
 * does. */
ls_tensor *noise_of(const contract *terms, const ls_graph *graph, size_t index,
                    ls_tensor *const *values, bool has_noisy_operand, ls_error *error);
