/* The slots that lowering gives the parents of an elementwise node, for reports and features. */
#pragma once

#include "lib/fast/plan.h"
#include "lib/ir/graph.h"

/* Assumes row-major inputs. Returns LS_SLOTS if the node is empty, or the parent lies behind more
 * views than are worth following. */
ls_slot ls_slot_of_parent(const ls_graph *graph, const ls_node *node, size_t parent);
