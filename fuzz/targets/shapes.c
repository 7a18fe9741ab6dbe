/* Checks the ops that rearrange, fetch or place cells, alone and in short chains, on empty and
 * rank-0 tensors and up to rank 8. */
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/sources.h"
#include "fuzz/targets/target.h"

enum {
    MOST_OPS = 5,
};

static bool allows(ls_op op) {
    return ls_op_moves(op) || ls_op_indexes(op) || op == LS_OP_UPDATE || op == LS_OP_DETACH ||
           op == LS_OP_SUM;
}

static void start(draft *d) {
    if (start_if_layer(d))
        return;
    // Leave room for a concat or a broadcast to grow into.
    ls_shape shape = random_shape(d->dice, d->tensor_cells / random_between(d->dice, 1, 4));
    add_random_source(d, &shape);
    // A single op is also put to the direct call.
    add_random_ops(d, chance(d->dice, 45) ? 1 : (int)random_between(d->dice, 2, MOST_OPS));
}

static const profile cases = {
    .allows = allows,
    .most_ops = MOST_OPS,
    .layer_percent = 50,
    .special_percent = 20,
    .exact_percent = 8,
    .setup_percent = 30,
    .spoiled_percent = 10,
    .start = start,
};

const fuzz_target shapes_target = {"shapes", &cases};
