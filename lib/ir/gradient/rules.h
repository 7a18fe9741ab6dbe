/* The gradient rules. A rule takes the adjoint of one node's result, and gives each parent its
 * term. The rule of op NAME is ls_NAME_backward, so a primitive that lacks one stops the build.
 *
 * A rule of several steps computes in F32, as a backward kernel does. No primitive's rule meets an
 * empty result.
 */
#pragma once

#include "lib/ir/gradient/tape.h"

/* The node that a rule differentiates. */
typedef struct ls_forward {
    ls_op op;
    const ls_attrs *attrs;
    size_t parent_count;
    const ls_var *parents;
    ls_var result, adjoint;
} ls_forward;

typedef void ls_gradient_rule(ls_tape *t, const ls_forward *f);

#define LS_DECLARE_RULE(ID, name, ...) ls_gradient_rule ls_##name##_backward;
#define LS_EACH_PRIMITIVE(ROW)                                                                     \
    LS_EACH_ELEMENTWISE(ROW) LS_EACH_MOVE(ROW) LS_EACH_INDEXING(ROW) LS_EACH_FOLD(ROW)
LS_EACH_PRIMITIVE(LS_DECLARE_RULE)

/* The rule of an op that has an expansion: computes its steps again, and passes back through them.
 */
ls_gradient_rule ls_expansion_backward;

/* Applies the rule of an entry, whose adjoint must be complete. */
void ls_pass_back(ls_tape *t, ls_var var);

/* For an op whose derivative is zero wherever it has one. */
#define LS_CONSTANT_RULE(name)                                                                     \
    void ls_##name##_backward(ls_tape *t, const ls_forward *f) {                                   \
        (void)t;                                                                                   \
        (void)f;                                                                                   \
    }

#define LS_SAME_RULE(name, rule)                                                                   \
    void ls_##name##_backward(ls_tape *t, const ls_forward *f) {                                   \
        rule(t, f);                                                                                \
    }

/* An axis of the first parent, counted from the front. */
static inline int ls_forward_axis(const ls_tape *t, const ls_forward *f, int64_t written) {
    return (int)(written < 0 ? written + ls_tape_shape(t, f->parents[0]).rank : written);
}

static inline ls_var ls_tape_reverse(ls_tape *t, ls_var value, int axis) {
    return ls_tape_add(t, LS_OP_SLICE, &value, 1,
                       &(ls_attrs){.of[LS_KEY_AXIS].integer = axis,
                                   .of[LS_KEY_STEP].integer = -1,
                                   .omitted = LS_KEY(START) | LS_KEY(STOP)});
}

/* `left < right`, where a tie is a kink. */
static inline ls_var ls_tape_side(ls_tape *t, ls_var left, ls_var right) {
    return ls_tape_mark(t, ls_tape_binary(t, LS_OP_LESS, left, right), LS_STEP_KINK);
}
