/* Checks the arithmetic: special words through each op that computes, at every vector lane and
 * tail position. */
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/types.h"
#include "fuzz/targets/target.h"

enum {
    USUAL_ROW = 4 * 16 + 15, /* four of the widest vectors, and the longest tail */
};

static bool allows(ls_op op) {
    return ls_op_is_elementwise(op) || ls_ops[op].rule == LS_RULE_SCALAR;
}

static void start(draft *d) {
    int64_t longest = d->tensor_cells > 1000 || chance(d->dice, 35) ? d->tensor_cells : USUAL_ROW;
    ls_shape row = {1,
                    {chance(d->dice, 20) ? threshold_extent(d->dice, longest)
                                         : random_between(d->dice, 1, longest)}};
    ls_op op = random_op(d);
    ls_type lead = random_lead(d, op);
    size_t count = (size_t)ls_ops[op].arity;
    int64_t parents[LS_MOST_ELEMENTWISE_PARENTS] = {0};
    // A rank-0 operand takes the kernels' other path, where it is held in a register.
    for (size_t i = 0; i < count; i++)
        parents[i] =
            add_operand(d, op, i, lead, i == 0 || chance(d->dice, 75) ? &row : &(ls_shape){0});
    shuffle_operands(d, op, parents, count);
    add_op_on(d, op, parents, count);
}

static const profile cases = {
    .allows = allows,
    .most_ops = 1,
    .special_percent = 85,
    .setup_percent = 25,
    .start = start,
};

const fuzz_target bits_target = {"bits", &cases};
