/* The gradient rules of the elementwise ops. */
#include "lib/ir/gradient/rules.h"

static ls_var times(ls_tape *t, ls_var left, ls_var right) {
    return ls_tape_binary(t, LS_OP_MUL, left, right);
}

static ls_var over(ls_tape *t, ls_var left, ls_var right) {
    return ls_tape_binary(t, LS_OP_DIV, left, right);
}

static ls_var negated(ls_tape *t, ls_var value) {
    return ls_tape_unary(t, LS_OP_NEG, value);
}

static ls_var number(ls_tape *t, float word) {
    return ls_tape_scalar(t, LS_F32, word);
}

static ls_var one_less(ls_tape *t, ls_var value) {
    return ls_tape_binary(t, LS_OP_SUB, number(t, 1), value);
}

/* Gives a parent the adjoint times a derivative, which is F32. */
static void give_slope(ls_tape *t, const ls_forward *f, int parent, ls_var slope) {
    ls_tape_give(t, f->parents[parent], times(t, ls_tape_widen(t, f->adjoint), slope));
}

/* Gives the adjoint to one of two parents, cell by cell. */
static void give_either(ls_tape *t, const ls_forward *f, ls_var condition, ls_var then,
                        ls_var otherwise) {
    ls_var zero = ls_tape_like(t, f->adjoint, 0);
    ls_tape_give(t, then, ls_tape_where(t, condition, f->adjoint, zero));
    ls_tape_give(t, otherwise, ls_tape_where(t, condition, zero, f->adjoint));
}

LS_CONSTANT_RULE(detach)
LS_CONSTANT_RULE(floor)
LS_CONSTANT_RULE(round)
LS_CONSTANT_RULE(equal)
LS_CONSTANT_RULE(less)
LS_CONSTANT_RULE(less_equal)
LS_CONSTANT_RULE(matches)

LS_SAME_RULE(keep_left, ls_expansion_backward)
LS_SAME_RULE(mse_grad, ls_expansion_backward)
LS_SAME_RULE(one_hot_grad, ls_expansion_backward)
LS_SAME_RULE(softmax_grad, ls_expansion_backward)
LS_SAME_RULE(descend, ls_expansion_backward)

/* ---- Arithmetic ---- */

void ls_cast_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], f->adjoint);
}

void ls_neg_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], negated(t, f->adjoint));
}

void ls_add_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], f->adjoint);
    ls_tape_give(t, f->parents[1], f->adjoint);
}

void ls_sub_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], f->adjoint);
    ls_tape_give(t, f->parents[1], negated(t, f->adjoint));
}

void ls_mul_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], times(t, f->adjoint, f->parents[1]));
    ls_tape_give(t, f->parents[1], times(t, f->adjoint, f->parents[0]));
}

void ls_div_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], over(t, f->adjoint, f->parents[1]));
    ls_var divisor = ls_tape_widen(t, f->parents[1]);
    ls_var quotient = over(t, ls_tape_widen(t, f->parents[0]), divisor);
    give_slope(t, f, 1, negated(t, over(t, quotient, divisor)));
}

/* ---- Functions ---- */

void ls_exp_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], times(t, f->adjoint, f->result));
}

void ls_log_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], over(t, f->adjoint, f->parents[0]));
}

void ls_sqrt_backward(ls_tape *t, const ls_forward *f) {
    ls_var root = ls_tape_widen(t, f->result);
    ls_var twice = times(t, root, number(t, 2));
    ls_tape_give(t, f->parents[0], over(t, ls_tape_widen(t, f->adjoint), twice));
}

void ls_tanh_backward(ls_tape *t, const ls_forward *f) {
    ls_var y = ls_tape_widen(t, f->result);
    give_slope(t, f, 0, one_less(t, times(t, y, y)));
}

void ls_sigmoid_backward(ls_tape *t, const ls_forward *f) {
    ls_var y = ls_tape_widen(t, f->result);
    give_slope(t, f, 0, times(t, y, one_less(t, y)));
}

void ls_erf_backward(ls_tape *t, const ls_forward *f) {
    ls_var x = ls_tape_widen(t, f->parents[0]);
    ls_var bell = ls_tape_unary(t, LS_OP_EXP, negated(t, times(t, x, x)));
    give_slope(t, f, 0, times(t, bell, number(t, 0x1.20dd76p0F))); // 2 / sqrt(pi)
}

void ls_sin_backward(ls_tape *t, const ls_forward *f) {
    give_slope(t, f, 0, ls_tape_unary(t, LS_OP_COS, ls_tape_widen(t, f->parents[0])));
}

void ls_cos_backward(ls_tape *t, const ls_forward *f) {
    give_slope(t, f, 0, negated(t, ls_tape_unary(t, LS_OP_SIN, ls_tape_widen(t, f->parents[0]))));
}

/* The choices keep 0 * inf out of the derivatives of x^0 and of 0^r, which are zero. */
void ls_pow_backward(ls_tape *t, const ls_forward *f) {
    ls_var base = ls_tape_widen(t, f->parents[0]);
    ls_var exponent = ls_tape_widen(t, f->parents[1]);
    ls_var zero = number(t, 0);
    ls_var one = number(t, 1);
    ls_var lower = ls_tape_mark(t, ls_tape_binary(t, LS_OP_SUB, exponent, one), LS_STEP_EXACT);
    ls_var slope = times(t, exponent, ls_tape_binary(t, LS_OP_POW, base, lower));
    ls_var term = times(t, ls_tape_widen(t, f->adjoint), slope);
    ls_var is_flat = ls_tape_binary(t, LS_OP_EQUAL, exponent, zero);
    ls_tape_give(t, f->parents[0], ls_tape_where(t, is_flat, zero, term));
    base = ls_tape_where(t, ls_tape_binary(t, LS_OP_EQUAL, base, zero), one, base);
    ls_var logarithm = ls_tape_unary(t, LS_OP_LOG, base);
    give_slope(t, f, 1, times(t, ls_tape_widen(t, f->result), logarithm));
}

/* ---- Choices ---- */

void ls_relu_backward(ls_tape *t, const ls_forward *f) {
    ls_var zero = ls_tape_like(t, f->adjoint, 0);
    ls_var is_on = ls_tape_side(t, zero, f->parents[0]);
    ls_tape_give(t, f->parents[0], ls_tape_where(t, is_on, f->adjoint, zero));
}

void ls_abs_backward(ls_tape *t, const ls_forward *f) {
    ls_var is_turned = ls_tape_side(t, f->parents[0], ls_tape_like(t, f->adjoint, 0));
    ls_tape_give(t, f->parents[0], ls_tape_where(t, is_turned, negated(t, f->adjoint), f->adjoint));
}

void ls_max_backward(ls_tape *t, const ls_forward *f) {
    give_either(t, f, ls_tape_side(t, f->parents[0], f->parents[1]), f->parents[1], f->parents[0]);
}

void ls_min_backward(ls_tape *t, const ls_forward *f) {
    give_either(t, f, ls_tape_side(t, f->parents[1], f->parents[0]), f->parents[1], f->parents[0]);
}

/* Where an order of floats decides and the branches meet, as in a leaky relu, a tie is a kink. */
void ls_where_backward(ls_tape *t, const ls_forward *f) {
    ls_var condition = f->parents[0];
    ls_entry test = t->entries[condition];
    if ((test.op == LS_OP_LESS || test.op == LS_OP_LESS_EQUAL) &&
        ls_is_float(ls_tape_shape(t, test.parents.items[0]).type)) {
        ls_var meet = ls_tape_binary(t, LS_OP_EQUAL, f->parents[1], f->parents[2]);
        ls_var kink = ls_tape_add(t, test.op, test.parents.items, 2, NULL);
        condition = ls_tape_where(t, meet, ls_tape_mark(t, kink, LS_STEP_KINK), condition);
    }
    give_either(t, f, condition, f->parents[1], f->parents[2]);
}

void ls_relu_backward_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[1], ls_tape_binary(t, f->op, f->parents[0], f->adjoint));
}

void ls_pick_negated_backward(ls_tape *t, const ls_forward *f) {
    ls_tape_give(t, f->parents[0], ls_tape_binary(t, f->op, f->adjoint, f->parents[1]));
}
