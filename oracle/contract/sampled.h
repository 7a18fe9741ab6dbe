/* Values at real size. The fast runtime computes them, and the reference recomputes a sample of the
 * cells of each.
 *
 * Each function returns NULL on failure. The error's kind is then LS_OUT_OF_MEMORY, a refusal of
 * the data or, if the two runtimes differ, LS_BAD_ARGUMENT. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"

/* The value of an op node, from those of the earlier nodes, which go by index. */
ls_tensor *sampled_value(const ls_graph *graph, const ls_node *node, ls_tensor *const *values,
                         ls_error *error);

/* As sampled_value, but without the sample: for repeating a node that has had one. */
ls_tensor *unsampled_value(const ls_graph *graph, const ls_node *node, ls_tensor *const *values,
                           ls_error *error);

/* The terms `first`, `first + step` and so on, up to `end`, of each sum. */
typedef struct term_range {
    int64_t first, end, step;
} term_range;

/* A matmul of two row-major tensors that takes only some of the terms, and at least one. It is in
 * F32, whichever floats they hold. */
ls_tensor *sampled_matmul(const ls_tensor *left, const ls_tensor *right, term_range terms,
                          ls_error *error);

/* Works like ls_ref_denote on a well-formed graph. The values of the sources borrow their cells. */
ls_tensor **sampled_denote(const ls_graph *graph, const ls_tensor *const *inputs, ls_error *error);
