/* Checks an optimiser's rewrites: the blocks of real models, expanded composites, and every pair of
 * ops, in a planned order and often perturbed. */
#include "fuzz/generate/motifs.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/targets/target.h"

enum {
    MOST_OPS = 24,
    LEAST_CELLS = 200, /* With fewer, the channels and windows of a block would all be ones. */
    SHORT_NODES = 7,   /* A case of up to this many nodes has room for another motif. */
    MOST_MOTIFS = 3,
    /* The plan comes late to some ops, so those that were never judged get this share at once. */
    UNJUDGED_PERCENT = 30,
};

static bool allows(ls_op op) {
    (void)op;
    return true;
}

/* Beside a call to another process, more cells cost little. */
static void start(draft *d) {
    bool is_remote = d->profile->supports && d->profile->supports->is_remote;
    int64_t cells = d->tensor_cells > LEAST_CELLS ? d->tensor_cells : LEAST_CELLS;
    bool is_cheap = cells <= 2 * (int64_t)LEAST_CELLS;
    cells *= is_cheap && chance(d->dice, is_remote ? 50 : 15) ? 4 : 1;
    d->tensor_cells = is_cheap ? 2 * cells : cells;
    int count = is_cheap ? MOST_MOTIFS : 1;
    if (ops_any(d->profile->favoured) && !d->profile->model && chance(d->dice, UNJUDGED_PERCENT))
        count = 0;
    for (; count > 0 && d->c->node_count <= SHORT_NODES; count--)
        add_motif(d, cells);
    // The chosen ops may also be such that none can read another.
    if (d->c->node_count == 0 && !d->profile->model && !start_if_layer(d)) {
        ls_shape shape = random_shape(d->dice, cells);
        add_random_source(d, &shape);
        add_random_ops(d, 1);
    }
}

static const profile cases = {
    .allows = allows,
    .most_ops = MOST_OPS,
    .layer_percent = 100,
    .special_percent = 10,
    .exact_percent = 8,
    .setup_percent = 10,
    .makes_motifs = true,
    .start = start,
};

const fuzz_target motifs_target = {"motifs", &cases};
