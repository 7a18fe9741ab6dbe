/* Checks the ops that slide a window, pad or resize: alone, after each other, and before the ops
 * that a runtime would fuse into them. */
#include "fuzz/generate/ops.h"
#include "fuzz/targets/target.h"

enum {
    MOST_OPS = 4,
};

static bool is_windowed(ls_op op) {
    return ls_op_takes(op, LS_KEY_STRIDE) || ls_op_takes(op, LS_KEY_PADS) ||
           ls_op_takes(op, LS_KEY_SIZES);
}

static bool is_epilogue(ls_op op) {
    return op == LS_OP_RELU || op == LS_OP_ADD || op == LS_OP_MUL || op == LS_OP_CLIP ||
           op == LS_OP_BATCH_NORM;
}

static bool allows(ls_op op) {
    return is_windowed(op) || is_epilogue(op);
}

/* A convolution has the most ways to go wrong. */
static ls_op random_windowed_op(draft *d) {
    ls_op op = random_op_among(d, is_windowed);
    return op == LS_OP_CONV || chance(d->dice, 40) ? op : random_op_among(d, is_windowed);
}

static void start(draft *d) {
    int64_t last = start_with_layer(d, random_windowed_op(d));
    // A single op is also put to the direct call.
    for (int ops = 1; last >= 0 && ops < MOST_OPS && chance(d->dice, 42); ops++)
        last = add_op(d, chance(d->dice, 50) ? random_windowed_op(d) : random_op(d), last);
}

static const profile cases = {
    .allows = allows,
    .is_about = is_windowed,
    .most_ops = MOST_OPS,
    .layer_percent = 100,
    .special_percent = 15,
    .cancelling_percent = 3,
    .exact_percent = 35,
    .setup_percent = 25,
    .spoiled_percent = 8,
    .start = start,
};

const fuzz_target windows_target = {"windows", &cases};
