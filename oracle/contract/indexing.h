/* The allowed results of pad, gather and scatter, and of argmax and argmin. An index that is in
 * doubt stands for each cell that it may name. */
#pragma once

#include "oracle/contract/matmul.h"

/* Fills `out` for a pad, a gather or a scatter, whose result is not empty. `parents` has an entry
 * for each. Fails when out of memory. */
bool allow_indexing(const node_contract *rules, const ls_node *node, const operand *parents,
                    allowed *out);

/* For the argmax or the argmin of at least one term. */
allowed allowed_location(const node_contract *rules, const allowed *terms, int64_t count);
