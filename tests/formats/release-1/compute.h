/* The kernels of the two plugins. Between them, their ops read every field of a node. */
#ifndef TESTS_FORMATS_RELEASE_1_COMPUTE_H
#define TESTS_FORMATS_RELEASE_1_COMPUTE_H

#include <lockstep/plugin.h>

#define TAKES (LS_TAKES_BROADCAST | LS_TAKES_EMPTY | LS_TAKES_STRIDES | LS_TAKES_THREADS)

/* The ops that `compute` knows, as the entries of a table of ls_plugin_op. */
#define OPS(kernel)                                                                                \
    {LS_OP_NEG, kernel, TAKES | LS_TAKES_IN_PLACE | LS_TAKES_FP_MODES},                            \
        {LS_OP_MUL, kernel, TAKES}, {LS_OP_MSE_GRAD, kernel, TAKES},                               \
        {LS_OP_SOFTMAX_GRAD, kernel, TAKES}, {LS_OP_DESCEND, kernel, TAKES},                       \
        {LS_OP_SWAP, kernel, TAKES}, {LS_OP_PERMUTE, kernel, TAKES},                               \
        {LS_OP_CONCAT, kernel, TAKES}, {LS_OP_REDUCE_MAX, kernel, TAKES}, {                        \
        LS_OP_SLICE, kernel, TAKES                                                                 \
    }

/* Writes the node's result to `cells`, in row-major order. Aborts for an op that is not in OPS. */
void compute(const ls_plugin_node *node, const DLTensor *parents, float *cells);

#endif
