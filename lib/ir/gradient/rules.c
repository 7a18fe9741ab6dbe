/* The table of gradient rules, and the rules of the composites. */
#include "lib/ir/gradient/rules.h"

#include "lib/tensor/error.h"

static const ls_shape *parent_shape(const void *shapes, size_t parent) {
    return (const ls_shape *)shapes + parent;
}

static ls_var copy_step(ls_tape *t, const ls_expansion *e, const ls_expanded_step *step,
                        const ls_var *var_of) {
    if (step->op == LS_OP_CONST) {
        float *cells = ls_tape_allocate(t, (size_t)ls_shape_count(&step->shape), sizeof *cells);
        if (cells)
            ls_fill_const(e, step, cells);
        return ls_tape_const(t, &step->shape, cells);
    }
    ls_var parents[LS_MOST_EXPANDED_PARENTS];
    for (size_t i = 0; i < step->parent_count; i++)
        parents[i] = var_of[step->parents[i]];
    return ls_tape_add(t, step->op, parents, step->parent_count, &step->attrs);
}

/* Puts the steps of an op on the tape, and returns its result among them. A fused backward kernel
 * computes again what it needs too, and need not get what the forward one did. */
static ls_var recompute(ls_tape *t, const ls_forward *f) {
    ls_shape shapes[LS_MOST_EXPANDED_PARENTS];
    ls_var var_of[LS_FIRST_STEP + LS_MOST_EXPANDED_STEPS] = {0};
    for (size_t i = 0; i < f->parent_count; i++) {
        shapes[i] = ls_tape_shape(t, f->parents[i]);
        var_of[i] = f->parents[i];
    }
    ls_shape result = ls_tape_shape(t, f->result);
    ls_expansion e;
    ls_expand(&(ls_application){f->op, f->attrs, f->parent_count, parent_shape, shapes}, &result,
              &e);
    for (ls_name name = LS_FIRST_STEP; name <= e.result; name++)
        var_of[name] = ls_tape_mark(t, copy_step(t, &e, &e.steps[name - LS_FIRST_STEP], var_of),
                                    LS_STEP_RECOMPUTED);
    return var_of[e.result];
}

static void pass_back_through(ls_tape *t, ls_var first, ls_var last, ls_var adjoint) {
    t->entries[last].adjoint = adjoint;
    for (ls_var var = last; var >= first; var--)
        ls_pass_back(t, var);
}

void ls_expansion_backward(ls_tape *t, const ls_forward *f) {
    ls_var first = (ls_var)t->count;
    pass_back_through(t, first, recompute(t, f), f->adjoint);
}

/* Its steps do not read a bias under beta=0, but its gradient is still the adjoint times beta. */
static void linear_backward(ls_tape *t, const ls_forward *f) {
    if (f->parent_count > 2 && !ls_attrs_omit(f->attrs, LS_KEY_BETA) &&
        f->attrs->of[LS_KEY_BETA].word == 0)
        ls_tape_give(t, f->parents[2],
                     ls_tape_binary(t, LS_OP_MUL, f->adjoint, ls_tape_like(t, f->adjoint, 0)));
    ls_expansion_backward(t, f);
}

/* The maximum and the magnitude in its steps each have a kink at 0, where it has none. */
static void softplus_backward(ls_tape *t, const ls_forward *f) {
    ls_var slope = ls_tape_unary(t, LS_OP_SIGMOID, ls_tape_widen(t, f->parents[0]));
    ls_tape_give(t, f->parents[0],
                 ls_tape_binary(t, LS_OP_MUL, ls_tape_widen(t, f->adjoint), slope));
}

/* Its steps would allow, at 0, the sum of the two slopes. */
static void prelu_backward(ls_tape *t, const ls_forward *f) {
    ls_var x = ls_tape_widen(t, f->parents[0]);
    ls_var zero = ls_tape_scalar(t, LS_F32, 0);
    ls_var adjoint = ls_tape_widen(t, f->adjoint);
    ls_var is_sloped = ls_tape_side(t, x, zero);
    ls_var sloped = ls_tape_binary(t, LS_OP_MUL, adjoint, ls_tape_widen(t, f->parents[1]));
    ls_tape_give(t, f->parents[0], ls_tape_where(t, is_sloped, sloped, adjoint));
    ls_tape_give(t, f->parents[1],
                 ls_tape_where(t, is_sloped, ls_tape_binary(t, LS_OP_MUL, adjoint, x), zero));
}

/* The minimum in its steps would allow a slope of 0 at 0. The slope is taken from e^x - 1, as by an
 * autodiff that keeps only the result. */
static void elu_backward(ls_tape *t, const ls_forward *f) {
    ls_var x = ls_tape_widen(t, f->parents[0]);
    ls_var zero = ls_tape_scalar(t, LS_F32, 0);
    ls_var one = ls_tape_scalar(t, LS_F32, 1);
    ls_var power = ls_tape_unary(t, LS_OP_EXP, ls_tape_binary(t, LS_OP_MIN, x, zero));
    ls_var slope = ls_tape_binary(t, LS_OP_ADD, ls_tape_binary(t, LS_OP_SUB, power, one), one);
    ls_var term = ls_tape_binary(t, LS_OP_MUL, ls_tape_widen(t, f->adjoint), slope);
    if (!ls_attrs_omit(f->attrs, LS_KEY_ALPHA)) {
        ls_var alpha = ls_tape_scalar(t, LS_F32, f->attrs->of[LS_KEY_ALPHA].word);
        ls_var sloped = ls_tape_binary(t, LS_OP_MUL, term, alpha);
        term = ls_tape_where(t, ls_tape_side(t, x, zero), sloped, term);
    }
    ls_tape_give(t, f->parents[0], term);
}

/* The softmax among an attention's steps, and its weights. Under safe=1 those come from a `where`,
 * which replaces the NaNs of a row that may look nowhere. */
static ls_var find_weights(const ls_tape *t, ls_var first, ls_var *softmax) {
    ls_var weights = *softmax = first;
    for (ls_var var = first; var < (ls_var)t->count; var++) {
        const ls_entry *step = &t->entries[var];
        if (step->op == LS_OP_SOFTMAX)
            weights = *softmax = var;
        if (step->op == LS_OP_WHERE && step->parents.items[2] == *softmax)
            weights = var;
    }
    return weights;
}

/* As in FlashAttention, the mean that the softmax's rule subtracts is the product of the adjoint
 * and the rounded result, row by row. */
static void attention_backward(ls_tape *t, const ls_forward *f) {
    ls_var first = (ls_var)t->count;
    ls_var last = recompute(t, f);
    ls_var softmax;
    ls_var weights = find_weights(t, first, &softmax);
    pass_back_through(t, weights + 1, last, f->adjoint);
    if (ls_tape_has_failed(t))
        return;
    ls_shape rows = ls_tape_shape(t, last);
    rows.extents[rows.rank - 1] = 1;
    ls_var result = ls_tape_widen(t, last);
    ls_var mean =
        ls_tape_sum_to(t, ls_tape_binary(t, LS_OP_MUL, ls_tape_widen(t, f->adjoint), result), rows);
    ls_var excess = ls_tape_binary(t, LS_OP_SUB, t->entries[weights].adjoint, mean);
    ls_var term = ls_tape_binary(t, LS_OP_MUL, weights, excess);
    pass_back_through(t, first, t->entries[softmax].parents.items[0], term);
}

static void gradient_backward(ls_tape *t, const ls_forward *f) {
    (void)f;
    ls_error_set(&t->error, LS_BAD_PARENT,
                 "a y depends on another gradient, and there are no second derivatives; put a "
                 "`detach` after that one");
}

#define ENTRY(ID, name, ...) [LS_OP_##ID] = ls_##name##_backward,

/* Any other composite has ls_expansion_backward. */
static ls_gradient_rule *const rules[LS_OP_TOTAL] = {[LS_OP_SOFTPLUS] = softplus_backward,
                                                     [LS_OP_LINEAR] = linear_backward,
                                                     [LS_OP_PRELU] = prelu_backward,
                                                     [LS_OP_ELU] = elu_backward,
                                                     [LS_OP_ATTENTION] = attention_backward,
                                                     [LS_OP_GRADIENT] = gradient_backward,
                                                     LS_EACH_PRIMITIVE(ENTRY)};

void ls_pass_back(ls_tape *t, ls_var var) {
    const ls_entry *entry = &t->entries[var];
    ls_forward f = {entry->op, entry->attrs,  entry->parents.length, entry->parents.items,
                    var,       entry->adjoint};
    if (f.adjoint == LS_NO_VAR || ls_op_is_source(f.op) || ls_tape_has_failed(t))
        return;
    if (ls_shape_count(&entry->shape) > 0 || ls_ops[f.op].expand) // Its steps may have cells.
        (rules[f.op] ? rules[f.op] : ls_expansion_backward)(t, &f);
    // As in PyTorch, a parent that gets no term passes on zeros, which an infinite slope makes NaN.
    for (size_t i = 0; f.op != LS_OP_DETACH && i < f.parent_count; i++) {
        const ls_entry *parent = &t->entries[f.parents[i]];
        if (parent->adjoint == LS_NO_VAR && ls_is_float(parent->shape.type))
            ls_tape_give(t, f.parents[i], ls_tape_zeros(t, parent->shape));
    }
}
