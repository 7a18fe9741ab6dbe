/* What real algebra lets a flash kernel do to a softmax and the product that it weighs, whether
 * they are written out or are the steps that an attention's backward pass computes again. */
#pragma once

#include "oracle/contract/allowed.h"

/* These widen the allowed words, or raise the noise, of any node. `values` are the reference's, by
 * index.
 * - The product may overflow if the weights are divided last.
 * - In a graph with a gradient, a weight may be exp(x - lse), from the rounded logarithm of the
 * sum.
 * - The mean of the weights' adjoint may come from the rounded result, so that adjoint earns
 * nothing by cancelling exactly. */
void allow_flash(const node_contract *rules, const ls_graph *graph, const ls_node *node,
                 ls_tensor *const *values, allowed *out);
void add_noise_of_flash(const node_contract *rules, const ls_graph *graph, const ls_node *node,
                        ls_tensor *const *values, float *noise);
