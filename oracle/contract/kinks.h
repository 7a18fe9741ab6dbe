/* Kinks in the spread. A gradient jumps at one, and noise need not push a value across. So each
 * cell that is too close to call takes both sides, in different runs. */
#pragma once

#include "oracle/contract/cliffs.h"

/* Whether the node is the shares in a maximum, or a comparison of floats in a graph that has a
 * gradient. */
bool may_take_sides(const ls_graph *graph, const ls_node *node, bool has_gradient);

/* Gives such a node its noisy values, unless no cell is in doubt. Fails when out of memory. */
bool take_sides(const cliff_search *search, ls_error *error);
