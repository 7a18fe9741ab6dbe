/* What the intervals and the spread know of the steps of a backward graph, beyond their ops. */
#pragma once

#include "oracle/contract/matmul.h"

/* The allowed shares of the terms of a reduce_max or a reduce_min, in its operand's shape: 1 for a
 * term that must win, 0 for one that cannot, and anything between for the others. */
void allow_shares(const node_contract *rules, const ls_node *extreme, operand terms, allowed *out);

typedef struct backward_step {
    const node_contract *rules;
    const ls_graph *graph;
    const ls_node *node;      /* It has cells. */
    ls_tensor *const *values; /* The reference's, by index. */
    allowed *const *sets;     /* By index. */
} backward_step;

/* Widens the results of a step by what a backward kernel may do otherwise. */
void widen_backward_step(const backward_step *step, allowed *out);

/* Whether narrow-backward lets any node be rounded to a narrow float. */
bool rounds_to_step_type(const node_contract *rules, const ls_node *node);

/* For any node: how far a resize's places in floats may move a cell of its gradient, as a share of
 * the largest update that the node scatters. It is infinite if the nearest cell is in doubt. */
double doubt_of_backward_step(const contract *terms, const ls_graph *graph, const ls_node *step);

/* The bound that `gradient` gives a step, in the step's own type. */
error_bound bound_of_backward_step(const contract *terms, const ls_node *step);

/* Whether a step selects where autodiff may multiply by 0 or 1 instead, as for a relu or a masked
 * key. Only the gradient of a written `where` is sure to drop a NaN. */
bool may_multiply_by_mask(const node_contract *rules, const ls_graph *graph, const ls_node *step);

/* For such a step: whether multiplying would give what selecting does. */
bool is_masked_safely(const node_contract *rules, const allowed *operands);
