/* What a convolution may give beyond the results of its steps. */
#pragma once

#include "oracle/contract/matmul.h"

/* A kernel may skip the padding, where the steps multiply it by a weight. That shows only if the
 * weight is not finite, and then opens each such cell of `out`. The weight needs sets or words. */
void allow_skipped_padding(const ls_node *node, const ls_shape *x, operand weight, allowed *out);
