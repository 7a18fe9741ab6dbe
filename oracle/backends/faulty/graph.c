/* Faults of an optimiser: rewrites, folding, reused buffers, shapes and refusals. */
#include "oracle/backends/faulty/scene.h"

#include <math.h>

static ls_op producer(const scene *s, size_t i) {
    return s->parents[i].node->op;
}

static bool is_const_word(const scene *s, size_t i, uint32_t word) {
    const scene *source = s->parents[i].scene;
    return producer(s, i) == LS_OP_CONST && source->count == 1 && ls_word_of(*source->out) == word;
}

static void identity_permute(scene *s) {
    if (s->op != LS_OP_PERMUTE || s->readers == 0 || s->rank < 2)
        return;
    for (int axis = 0; axis < s->rank; axis++)
        if ((s->node->attrs.of[LS_KEY_AXES].list.items[axis] + s->rank) % s->rank != axis)
            return;
    int64_t columns = s->node->shape.extents[s->rank - 1];
    for (int64_t i = 0; i < s->count; i++)
        s->out[i] = s->parents[0].scene->out[i % columns * (s->count / columns) + i / columns];
}

static void swap_swap(scene *s) {
    if (s->op == LS_OP_SWAP && producer(s, 0) == LS_OP_SWAP)
        become(s, s->parents[0].scene->parents[0].scene->out);
}

static void exp_log(scene *s) {
    if (s->op == LS_OP_EXP && producer(s, 0) == LS_OP_LOG)
        for (int64_t i = 0; i < s->count; i++)
            if (s->parents[0].scene->left[i] > 0)
                s->out[i] = s->parents[0].scene->left[i];
}

static void shared_parent(scene *s) {
    if (s->op != LS_OP_RELU || ls_op_is_source(producer(s, 0)) || s->parents[0].scene->readers < 2)
        return;
    for (int64_t i = 0; i < s->count; i++)
        s->parents[0].scene->out[i] = s->out[i];
}

static void add_zero(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_ADD && is_const_word(s, 1, 0) && i < s->count; i++)
        if (!isnan(s->left[i]))
            s->out[i] = s->left[i];
}

static void mul_zero(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_MUL && is_const_word(s, 1, 0) && i < s->count; i++)
        s->out[i] = copysignf(0, s->left[i]);
}

static void sub_self(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_SUB && i < s->count; i++)
        if (s->parents[0].node == s->parents[1].node)
            s->out[i] = 0;
}

static void fused(scene *s) {
    if (s->op != LS_OP_ADD || producer(s, 0) != LS_OP_MUL)
        return;
    const scene *product = s->parents[0].scene;
    for (int64_t i = 0; product->count == s->count && i < s->count; i++)
        if (!isnan(s->out[i]))
            s->out[i] = fmaf(product->left[i], product->right[i], s->right[i]);
}

static void reciprocal(scene *s) {
    if (s->op != LS_OP_DIV || producer(s, 1) != LS_OP_CONST || s->parents[1].scene->count != 1)
        return;
    for (int64_t i = 0; i < s->count; i++)
        s->out[i] = ls_ref_scalar(LS_OP_MUL, NULL, s->left[i], 1 / s->right[i]);
}

static void stale_param(scene *s) {
    if (s->earlier && s->parent_count == 1 && producer(s, 0) == LS_OP_PARAM)
        become(s, s->earlier);
}

static void inplace_right(scene *s) {
    if (s->op != LS_OP_DESCEND || !s->parents[1].given || s->parents[1].scene->count != s->count ||
        s->parents[1].given->cells != s->destination)
        return;
    for (int64_t i = 0; i < s->count; i++)
        redo(s, i, s->left[i], s->left[i]); // the left side was copied to the output first
}

static void concat_twice(scene *s) {
    if (s->op == LS_OP_CONCAT && s->parent_count == 3 && s->parents[0].node == s->parents[2].node)
        unwrite(s, s->count - s->parents[2].scene->count, s->count);
}

static void scratch_input(scene *s) {
    if (s->op == LS_OP_MSE_GRAD && s->parents[1].given && s->parents[1].scene->count > 8)
        s->parents[1].given->cells[0] = s->node->attrs.of[LS_KEY_SCALE].word * s->right[0];
}

static void flatten_rank_0(const ls_node *node, const ls_shape *from, ls_shape *shape) {
    if (node->op == LS_OP_FLATTEN && from->rank == 0)
        shape->rank = 0;
}

static void wrong_refusal(const ls_node *node, ls_error *error) {
    if (node->op == LS_OP_CONCAT && error->kind == LS_BAD_AXIS &&
        node->attrs.of[LS_KEY_AXIS].integer < 0)
        error->kind = LS_SHAPE_MISMATCH;
}

const planted_fault graph_faults[] = {
    FAULT("identity-permute", "an identity permute that feeds an op transposes", identity_permute),
    FAULT("swap-swap", "two swaps cancel even at different depths", swap_swap),
    FAULT("exp-log", "exp(log(x)) becomes x", exp_log),
    FAULT("shared-parent", "relu overwrites a parent that another node reads", shared_parent),
    FAULT("add-zero", "x + 0 becomes x for a one-cell const", add_zero),
    FAULT("mul-zero", "x * 0 becomes a zero for a one-cell const", mul_zero),
    FAULT("sub-self", "x - x becomes 0", sub_self),
    FAULT("fma", "a * b + c is rounded once", fused),
    FAULT("reciprocal", "dividing by a one-cell const multiplies", reciprocal),
    FAULT("stale-param", "a one-parent op of a param is not computed again", stale_param),
    FAULT("inplace-right", "descend in place overwrites its right side too soon", inplace_right),
    FAULT("concat-twice", "concat skips a third part that is also the first", concat_twice),
    FAULT("scratch-input", "mse_grad uses a caller's tensor as scratch", scratch_input),
    {"flatten-rank-0", "flatten leaves rank 0 as it is", .on_output_shape = flatten_rank_0},
    {"wrong-refusal", "concat misnames a bad negative axis", .on_refusal = wrong_refusal},
    {0},
};
