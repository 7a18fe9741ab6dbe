/* Whether a graph is well-formed. Refusals come in the order that docs/ops.md gives, and name the
 * node by id. */
#pragma once

#include "lib/ir/graph.h"

/* Checks `node` as if it stood at `index`, after well-formed nodes, and gives its shape. Its
 * parents may still need broadcasting. */
ls_status ls_verify_written(const ls_graph *graph, size_t index, const ls_node *node,
                            ls_shape *shape, ls_error *error);

/* Checks a node of the graph as ls_verify_written does, and also against the IR's rules about
 * shapes. */
ls_status ls_verify_node(const ls_graph *graph, size_t index, ls_error *error);

ls_status ls_verify_graph(const ls_graph *graph, ls_error *error);
