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

/* Whether a step selects by the side of a kink. Autodiff may multiply by 0 or 1 there instead. */
bool selects_at_kink(const ls_graph *graph, const ls_node *step);
