/* Checks lowering: graphs of every op with shared nodes and several outputs, and ill-formed ones
 * that both runtimes must refuse alike. */
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/targets/target.h"

enum {
    MOST_OPS = 14,
    SMALL_BUDGET = 100, /* A budget is small up to this many cells for a tensor. */
};

static bool allows(ls_op op) {
    (void)op;
    return true;
}

static void start(draft *d) {
    if (start_if_layer(d))
        return;
    ls_shape shape = random_shape(d->dice, d->tensor_cells / random_between(d->dice, 1, 4));
    add_random_source(d, &shape);
    if (d->tensor_cells <= SMALL_BUDGET && chance(d->dice, 60)) {
        add_random_pairs(d, MOST_OPS / 2);
        return;
    }
    bool is_chain = chance(d->dice, 10);
    if (is_chain)
        add_random_chain(d, (int)random_between(d->dice, 2, MOST_OPS));
    add_random_ops(d,
                   (int)random_between(d->dice, 1, is_chain || chance(d->dice, 70) ? 6 : MOST_OPS));
}

static const profile cases = {
    .allows = allows,
    .most_ops = MOST_OPS,
    .layer_percent = 35,
    .special_percent = 30,
    .cancelling_percent = 3,
    .exact_percent = 8,
    .setup_percent = 20,
    .spoiled_percent = 10,
    .start = start,
};

const fuzz_target graph_target = {"graph", &cases};
