/* The algorithms of real fused kernels, which do not follow a composite's steps: Welford's
 * variance, a mean folded into the bias, an online softmax, and places worked out in floats. */
#pragma once

#include "lib/ir/graph.h"
#include "oracle/backends/liberal/arithmetic.h"

/* A parent that is left out has no shape. */
typedef struct fused_operand {
    const ls_shape *shape;
    const term *terms;
} fused_operand;

bool has_fused_kernel(const ls_node *node);

/* Computes a node that is not empty, in F32. */
void run_fused_kernel(liberal_choices *w, const ls_node *node, const fused_operand *parents,
                      term *out);
