/* The steps of a `gradient` node. */
#pragma once

#include "lib/ir/gradient/tape.h"

/* For a node whose parents are well-formed: finds the tape of its ys and cotangents, or records
 * one. Sets `*result` to the entry that is the node's value, which has no node yet. Adds no nodes.
 */
ls_status ls_record_gradient(ls_graph *graph, const ls_node *node, ls_tape **tape, ls_var *result,
                             ls_error *error);

/* Lists the entries that `result` needs and that have no node yet, parents first and itself last.
 * The items are NULL when out of memory. */
ls_list ls_missing_entries(ls_tape *tape, ls_var result);
