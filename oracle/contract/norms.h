/* The allowed results of a norm that takes its own statistics, by any stable algorithm: two passes,
 * Welford's, or either in blocks. */
#pragma once

#include "oracle/contract/matmul.h"

/* Fills `out` in F32, for a layer_norm, an rms_norm or a group_norm that is not empty. */
bool allow_norm(const node_contract *rules, const ls_node *node, const operand *parents,
                allowed *out);
