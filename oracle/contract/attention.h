/* The allowed results of attention by any stable algorithm: with the whole matrix of weights, or
 * with an online softmax in tiles of any size, and whether or not it skips what is masked. */
#pragma once

#include "oracle/contract/matmul.h"

/* Fills `out` in F32, for a result that is not empty. Fails when out of memory. */
bool allow_attention(const node_contract *rules, const ls_node *node, const operand *parents,
                     allowed *out);
