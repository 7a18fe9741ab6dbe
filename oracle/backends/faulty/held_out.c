/* Faults that were written from the classes of bug alone, one from each. They are not a blind test,
 * because the generator has changed since. */
#include "oracle/backends/faulty/scene.h"

#include <math.h>

static void sum_first_term(scene *s) {
    const scene *terms = s->parents[0].scene;
    bool all_negative = s->op == LS_OP_SUM && terms->count > 1;
    for (int64_t i = 0; all_negative && i < terms->count; i++)
        all_negative = ls_word_of(terms->out[i]) == LS_WORD_SIGN;
    if (all_negative)
        *s->out = -0.0F;
}

static int64_t axis_of(const scene *s) {
    return (s->node->attrs.of[LS_KEY_AXIS].integer + s->rank) % s->rank;
}

static void nested_concat(scene *s) {
    const scene *inner = s->parents[0].scene;
    if (s->op != LS_OP_CONCAT || inner->op != LS_OP_CONCAT || axis_of(s) != 0 ||
        axis_of(inner) == 0)
        return;
    float *next = s->out;
    for (size_t part = 0; part < inner->parent_count; part++)
        for (int64_t i = 0; i < inner->parents[part].scene->count; i++)
            *next++ = inner->parents[part].scene->out[i];
}

static void neg_sub(scene *s) {
    const scene *inner = s->parents[0].scene;
    for (int64_t i = 0; s->op == LS_OP_NEG && inner->op == LS_OP_SUB && i < s->count; i++)
        if (!isnan(s->out[i]))
            s->out[i] = inner->right[i] - inner->left[i];
}

static void reversed_sum(scene *s) {
    const ls_tensor *given = s->parents[0].given;
    if (s->op != LS_OP_SUM || !given || !given->strided || given->strides[0] >= 0)
        return;
    *s->out = 0;
    for (int64_t i = given->count - 1; i >= 0; i--)
        *s->out = ls_ref_scalar(LS_OP_ADD, NULL, *s->out, s->parents[0].scene->out[i]);
}

static void alternating_axes(scene *s) {
    const ls_shape *left = &s->parents[0].node->shape;
    int changes = 0;
    for (int axis = 0, last = -1; is_binary(s) && left->rank == s->rank && axis < s->rank; axis++) {
        if (s->node->shape.extents[axis] == 1)
            continue;
        changes += last != (left->extents[axis] == 1);
        last = left->extents[axis] == 1;
    }
    for (int64_t i = s->count / 2; changes >= 4 && i < s->count; i++)
        redo(s, i, s->left[i - s->count / 2], s->right[i]);
}

static void log_near_one(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_LOG && i < s->count; i++)
        if (fabsf(s->left[i] - 1) < 0x1p-12F)
            s->out[i] = s->left[i] - 1;
}

static void last_swap(scene *s) {
    if (s->op == LS_OP_SWAP && s->node->attrs.of[LS_KEY_DEPTH].integer == LS_MAX_RANK - 2)
        become(s, s->parents[0].scene->out);
}

static void inplace_twice(scene *s) {
    if (s->op != LS_OP_MSE_GRAD || s->parents[0].node != s->parents[1].node ||
        !s->parents[0].given || s->parents[0].given->cells != s->destination)
        return;
    for (int64_t i = 0; i < s->count; i++)
        redo(s, i, s->node->attrs.of[LS_KEY_SCALE].word * s->right[i], s->right[i]);
}

static void lone_tail(scene *s) {
    if (s->op == LS_OP_DIV && s->count > 128 && s->count % 128 == 1)
        unwrite(s, s->count - 1, s->count);
}

static void row_of_256(scene *s) {
    if (!is_binary(s) || s->rank < 2 || s->node->shape.extents[s->rank - 1] != 256 ||
        s->parents[1].scene->count == s->count)
        return;
    unwrite(s, 256, s->count);
}

const planted_fault held_out_faults[] = {
    FAULT("sum-first-term", "sum starts from its first term, so several -0 give -0",
          sum_first_term),
    FAULT("nested-concat", "a concat on axis 0 absorbs one on another axis", nested_concat),
    FAULT("neg-sub", "-(a - b) becomes b - a", neg_sub),
    FAULT("reversed-sum", "sum adds a reversed view in the order of memory", reversed_sum),
    FAULT("alternating-axes", "a plan has too few rows for four alternating axes",
          alternating_axes),
    FAULT("log-near-one", "log(x) is x - 1 within 2^-12 of 1", log_near_one),
    FAULT("last-swap", "swap moves nothing at depth 6", last_swap),
    FAULT("inplace-twice", "mse_grad in place rereads a parent that it has twice", inplace_twice),
    FAULT("lone-tail", "div skips a single cell after blocks of 128", lone_tail),
    FAULT("row-of-256", "a broadcast stops after the first row if that has 256 cells", row_of_256),
    {0},
};
