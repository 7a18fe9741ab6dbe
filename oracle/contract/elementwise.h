/* The allowed results of an elementwise op. */
#pragma once

#include "oracle/contract/allowed.h"

/* The allowed results of an op that is not a formula, as a node or as one step of a node. A
 * one-parent op ignores `right`. */
allowed allowed_step(const node_contract *rules, ls_op op, allowed left, allowed right);

/* The allowed results of the node's own op. `operands` has a set for each parent. `expansion` is
 * the node's, and is not read if its op has none. */
allowed allowed_elementwise(const node_contract *rules, const ls_expansion *expansion,
                            const allowed *operands);
