/* The gradient rules of the ops that combine many cells into one. */
#include "lib/ir/gradient/rules.h"

LS_CONSTANT_RULE(argmax)
LS_CONSTANT_RULE(argmin)

/* ---- Reductions ---- */

/* The shape of the result with keep=1. */
static ls_shape kept_shape(const ls_tape *t, const ls_forward *f) {
    if (f->op == LS_OP_SUM || ls_attrs_omit(f->attrs, LS_KEY_AXES))
        return (ls_shape){0};
    ls_shape kept = ls_tape_shape(t, f->parents[0]);
    ls_list axes = f->attrs->of[LS_KEY_AXES].list;
    for (size_t i = 0; i < axes.length; i++)
        kept.extents[ls_forward_axis(t, f, axes.items[i])] = 1;
    return kept;
}

static void give_each_term(ls_tape *t, const ls_forward *f, ls_var share) {
    ls_shape x = ls_tape_shape(t, f->parents[0]);
    share = ls_tape_reshape(t, ls_tape_cast(t, share, x.type), kept_shape(t, f));
    ls_tape_give(t, f->parents[0], ls_tape_broadcast(t, share, x));
}

void ls_reduce_sum_backward(ls_tape *t, const ls_forward *f) {
    give_each_term(t, f, f->adjoint);
}

LS_SAME_RULE(sum, ls_reduce_sum_backward)

/* Rounds a count in integers, so that the caller's rounding mode cannot change it. */
static float nearest_word(int64_t count) {
    int64_t unit = 1;
    while (count / unit >= INT64_C(1) << 24)
        unit *= 2;
    int64_t rest = count % unit;
    bool goes_up = 2 * rest > unit || (2 * rest == unit && count / unit % 2 == 1);
    return (float)(count - rest + (goes_up ? unit : 0));
}

void ls_reduce_mean_backward(ls_tape *t, const ls_forward *f) {
    int64_t terms = ls_shape_count(&t->entries[f->parents[0]].shape) /
                    ls_shape_count(&t->entries[f->result].shape);
    ls_var count = ls_tape_scalar(t, LS_F32, nearest_word(terms));
    give_each_term(t, f, ls_tape_binary(t, LS_OP_DIV, ls_tape_widen(t, f->adjoint), count));
}

/* The terms that tie share the adjoint evenly. */
void ls_reduce_max_backward(ls_tape *t, const ls_forward *f) {
    ls_shape kept = kept_shape(t, f);
    ls_var extreme = ls_tape_reshape(t, f->result, kept);
    ls_var ties = ls_tape_widen(t, ls_tape_binary(t, LS_OP_EQUAL, f->parents[0], extreme));
    ls_var shares = ls_tape_binary(t, LS_OP_DIV, ties, ls_tape_sum_to(t, ties, kept));
    if (!ls_tape_has_failed(t))
        t->entries[ls_tape_mark(t, shares, LS_STEP_SHARES)].backward.extreme = f->result;
    ls_var adjoint = ls_tape_reshape(t, ls_tape_widen(t, f->adjoint), kept);
    ls_tape_give(t, f->parents[0], ls_tape_binary(t, LS_OP_MUL, adjoint, shares));
}

LS_SAME_RULE(reduce_min, ls_reduce_max_backward)

/* ---- Along an axis ---- */

static ls_var sum_along(ls_tape *t, const ls_forward *f, ls_var terms) {
    return ls_tape_add(t, LS_OP_REDUCE_SUM, &terms, 1,
                       &(ls_attrs){.of[LS_KEY_AXES].list = {1, &f->attrs->of[LS_KEY_AXIS].integer},
                                   .of[LS_KEY_KEEP].integer = 1});
}

void ls_softmax_backward(ls_tape *t, const ls_forward *f) {
    ls_var y = ls_tape_widen(t, f->result);
    ls_var adjoint = ls_tape_widen(t, f->adjoint);
    ls_var mean = sum_along(t, f, ls_tape_binary(t, LS_OP_MUL, adjoint, y));
    ls_var excess = ls_tape_binary(t, LS_OP_SUB, adjoint, mean);
    ls_tape_give(t, f->parents[0], ls_tape_binary(t, LS_OP_MUL, y, excess));
}

void ls_log_softmax_backward(ls_tape *t, const ls_forward *f) {
    ls_var weights = ls_tape_unary(t, LS_OP_EXP, ls_tape_widen(t, f->result));
    ls_var adjoint = ls_tape_widen(t, f->adjoint);
    ls_var shares = ls_tape_binary(t, LS_OP_MUL, weights, sum_along(t, f, adjoint));
    ls_tape_give(t, f->parents[0], ls_tape_binary(t, LS_OP_SUB, adjoint, shares));
}

void ls_cumsum_backward(ls_tape *t, const ls_forward *f) {
    int axis = ls_forward_axis(t, f, f->attrs->of[LS_KEY_AXIS].integer);
    ls_var reversed = ls_tape_reverse(t, f->adjoint, axis);
    ls_var sums = ls_tape_add(t, LS_OP_CUMSUM, &reversed, 1, f->attrs);
    ls_tape_give(t, f->parents[0], ls_tape_reverse(t, sums, axis));
}

/* ---- matmul ---- */

static ls_var transposed(ls_tape *t, ls_var matrices, ls_shape shape) {
    matrices = ls_tape_reshape(t, matrices, shape);
    return ls_tape_add(t, LS_OP_SWAP, &matrices, 1,
                       &(ls_attrs){.of[LS_KEY_DEPTH].integer = shape.rank - 2});
}

static void give_product(ls_tape *t, ls_var to, ls_shape as, ls_var left, ls_var right) {
    ls_var term = ls_tape_sum_to(t, ls_tape_binary(t, LS_OP_MATMUL, left, right), as);
    ls_tape_give(t, to, ls_tape_reshape(t, term, ls_tape_shape(t, to)));
}

/* All three are first seen as matrices. If the right has no batch, that of the left becomes more
 * rows, so that the right's gradient is one sum and rounds once. */
void ls_matmul_backward(ls_tape *t, const ls_forward *f) {
    ls_shape left = ls_tape_shape(t, f->parents[0]);
    ls_shape right = ls_tape_shape(t, f->parents[1]);
    ls_shape product = ls_tape_shape(t, f->result);
    int64_t inner = left.extents[left.rank - 1];
    int64_t columns = right.rank > 1 ? right.extents[right.rank - 1] : 1;
    if (right.rank <= 2) {
        int64_t rows = ls_shape_count(&product) / columns;
        left = (ls_shape){2, {rows, inner}};
        right = (ls_shape){2, {inner, columns}};
        product = (ls_shape){2, {rows, columns}};
    } else if (left.rank == 1) {
        left = (ls_shape){2, {1, inner}};
        product = right;
        product.extents[right.rank - 2] = 1;
    }
    ls_var adjoint = ls_tape_reshape(t, f->adjoint, product);
    give_product(t, f->parents[0], left, adjoint, transposed(t, f->parents[1], right));
    give_product(t, f->parents[1], right, transposed(t, f->parents[0], left), adjoint);
}
