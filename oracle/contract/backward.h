/* What the intervals and the spread know of the steps of a backward graph, beyond their ops. */
#pragma once

#include "oracle/contract/matmul.h"

/* The allowed shares of the terms of a reduce_max or a reduce_min, in its operand's shape: 1 for a
 * term that must win, 0 for one that cannot, and anything between for the others. */
void allow_shares(const node_contract *rules, const ls_node *extreme, operand terms, allowed *out);

/* Widens the results of a step by what the contract says of `gradient` itself. */
void widen_backward_step(const node_contract *rules, const ls_node *step, allowed *out);

/* The bound that `gradient` gives a step, in the step's own type. */
error_bound bound_of_backward_step(const contract *terms, const ls_node *step);

/* Whether a step selects where autodiff may multiply by 0 or 1 instead, as for a relu or a masked
 * key. Only the gradient of a written `where` is sure to drop a NaN. */
bool may_multiply_by_mask(const node_contract *rules, const ls_graph *graph, const ls_node *step);
