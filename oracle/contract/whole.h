/* The composites that have an error rule of their own. Their steps fix a value, but not how far a
 * sound kernel may be from it: Welford's variance and an online softmax leave those steps' sets. A
 * `bound` on such a composite says that its rule applies. */
#pragma once

#include "oracle/contract/matmul.h"

bool is_judged_whole(const contract *terms, ls_op op);

/* Fills `out` for a node that is judged whole, and is not empty. Fails when out of memory. */
bool allow_whole(const node_contract *rules, const ls_node *node, const operand *parents,
                 allowed *out);
