/* Checks the reductions, softmax, matmul, and the norms and attention that are built on them:
 * special words in each place of a line, sums that cancel or tie, and operands that are permuted,
 * sliced or broadcast. */
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/targets/target.h"

static bool is_built_on_folds(ls_op op) {
    return ls_op_takes(op, LS_KEY_EPS) || op == LS_OP_ATTENTION || op == LS_OP_CROSS_ENTROPY;
}

static bool allows(ls_op op) {
    return ls_op_folds(op) || is_built_on_folds(op) || op == LS_OP_PERMUTE || op == LS_OP_SLICE ||
           op == LS_OP_BROADCAST_TO;
}

static void start(draft *d) {
    if (start_if_layer(d))
        return;
    ls_shape shape = random_shape(d->dice, d->tensor_cells);
    add_random_source(d, &shape);
    // A single op is also put to the direct call.
    add_random_ops(d, chance(d->dice, 60) ? 1 : (int)random_between(d->dice, 2, 3));
}

static const profile cases = {
    .allows = allows,
    .most_ops = 3,
    .layer_percent = 50,
    .special_percent = 30,
    .cancelling_percent = 20,
    .exact_percent = 25,
    .setup_percent = 30,
    .spoiled_percent = 6,
    .start = start,
};

const fuzz_target folds_target = {"folds", &cases};
