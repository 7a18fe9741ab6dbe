/* Replacing the nodes of a case by their expansions. */
#pragma once

#include "oracle/case/instance.h"

/* A copy of a well-formed case, in which each node from `first` up to `end` whose op is in `ops` is
 * spelled as its steps. Every op in `ops` must have an expansion, or be `gradient`; gradients
 * share their steps, so none is expanded unless those before it are. The step that gives a node's
 * result keeps its name, and all keep its position. The copy borrows from the case. */
test_case *case_expand(const instance *built, op_set ops, size_t first, size_t end);

/* The same for the nodes that are marked, by their id. */
test_case *case_expand_nodes(const instance *built, const bool *is_expanded);
