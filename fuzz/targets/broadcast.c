/* Checks ops of two or three parents on their shapes, compatible or not, across the nine slot pairs
 * and every schedule and set-up. */
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"
#include "fuzz/targets/target.h"

static bool allows(ls_op op) {
    return op == LS_OP_BROADCAST_TO || (ls_op_is_elementwise(op) && ls_ops[op].arity >= 2);
}

/* Some slot pairs, such as first with first, need a broadcast that is written out. */
static int64_t add_part(draft *d, const ls_shape *whole, ls_type type) {
    ls_shape shape = chance(d->dice, 25) ? *whole : narrowed_shape(d->dice, whole, d->tensor_cells);
    int64_t source = add_typed_source(d, &shape, type);
    if (!chance(d->dice, 15))
        return source;
    case_node stretch = {.op = LS_OP_BROADCAST_TO,
                         .parents = draft_list(d, &source, 1),
                         .attrs.of[LS_KEY_SHAPE].list = draft_extents(d, whole)};
    int64_t stretched = draft_add(d, &stretch);
    return stretched < 0 ? source : stretched;
}

static void start(draft *d) {
    ls_shape whole = random_shape(d->dice, d->tensor_cells);
    ls_op op = random_op(d);
    ls_type lead = random_lead(d, op);
    size_t count = ls_ops[op].arity > 2 ? 3 : 2;
    int64_t parents[LS_MOST_ELEMENTWISE_PARENTS];
    bool is_wired = true;
    for (size_t i = 0; i < count; i++) {
        parents[i] = add_part(d, &whole, i < ls_op_typed_parent(op) ? LS_BOOL : lead);
        is_wired &= parents[i] >= 0;
    }
    shuffle_operands(d, op, parents, count);
    if (!is_wired || add_op_on(d, op, parents, count) < 0)
        add_random_ops(d, 1);
}

static const profile cases = {
    .allows = allows,
    .most_ops = 3,
    .special_percent = 25,
    .setup_percent = 45,
    .spoiled_percent = 10,
    .start = start,
};

const fuzz_target broadcast_target = {"broadcast", &cases};
