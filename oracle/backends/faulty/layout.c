/* Faults in indexing: strides, broadcasts, empty and high-rank tensors, tails and thresholds. */
#include "oracle/backends/faulty/scene.h"

static const ls_shape *shape_of(const scene *s, size_t i) {
    return &s->parents[i].node->shape;
}

static bool has_layout(const scene *s, layout arrangement) {
    return s->parents[0].given && s->settings[SETTING_LAYOUT] == arrangement;
}

static void transposed_reshape(scene *s) {
    if (s->op == LS_OP_RESHAPE && has_layout(s, LAYOUT_TRANSPOSED))
        become(s, s->parents[0].given->cells);
}

static void stepped_tail(scene *s) {
    if (!s->left || !has_layout(s, LAYOUT_STEPPED) || s->parents[0].scene->count != s->count)
        return;
    int64_t tail = tail_start(s, 8);
    for (int64_t i = tail; tail > 0 && i < s->count; i++)
        redo(s, i, s->left[tail + (i - tail) / 2], s->right[i]);
}

static void misaligned_head(scene *s) {
    if (s->left && s->destination && s->settings[SETTING_OFFSET] % 4 == 3 && s->count >= 32)
        unwrite(s, 0, 1);
}

static void middle_axis(scene *s) {
    if (!is_binary(s) || s->rank != 3 || shape_of(s, 1)->rank != 3)
        return;
    const int64_t *right = shape_of(s, 1)->extents;
    if (right[0] > 1 && right[1] == 1 && right[2] > 1)
        for (int64_t i = 0; i < s->count; i++)
            redo(s, i, s->left[i], s->parents[1].scene->out[i % (right[0] * right[2])]);
}

static void scalar_left(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_DIV && shape_of(s, 0)->rank == 0 && i < s->count; i++)
        if (s->count > 1)
            redo(s, i, s->right[i], s->left[i]);
}

static void square_broadcast(scene *s) {
    const int64_t *extents = s->node->shape.extents;
    if (!is_binary(s) || s->rank != 2 || extents[0] != extents[1] || shape_of(s, 0)->rank != 1)
        return;
    for (int64_t i = 0; i < s->count; i++)
        redo(s, i, s->left[i / extents[0]], s->right[i]);
}

static void empty_sum(scene *s) {
    if (s->op == LS_OP_SUM && s->parents[0].scene->count == 0)
        unwrite(s, 0, 1);
}

static void empty_part(scene *s) {
    if (s->op == LS_OP_CONCAT && s->parent_count > 2 && s->parents[1].scene->count == 0)
        unwrite(s, s->count - s->parents[2].scene->count, s->count);
}

static void rank_7(scene *s) {
    if (s->op == LS_OP_PERMUTE && s->rank == 7)
        become(s, s->parents[0].scene->out);
}

static void tail_13(scene *s) {
    if (s->left && s->count % 16 == 13)
        unwrite(s, s->count - 1, s->count);
}

static void unrolled_rest(scene *s) {
    if (s->op != LS_OP_MUL || s->count < 64 || s->count % 64 < 48)
        return;
    for (int64_t i = tail_start(s, 64) + 32; i < tail_start(s, 16); i++)
        redo(s, i, s->left[i], s->right[i - 16]);
}

static void past_4096(scene *s) {
    for (int64_t i = 4096; s->left && i < s->count; i++)
        redo(s, i, s->left[i % 4096], s->right[i]);
}

static void thread_seam(scene *s) {
    int64_t grain = s->settings[SETTING_GRAIN] ? s->settings[SETTING_GRAIN] : 1 << 15;
    if (s->left && s->settings[SETTING_THREADS] > 1 && s->count > grain && s->count % grain != 0)
        unwrite(s, grain, grain + 1);
}

/* Stands for 32-bit indices, whose cases are too large to fuzz. */
static void index_16(scene *s) {
    for (int64_t i = 1 << 16; !s->left && i < s->count; i++)
        s->out[i] = s->out[(uint16_t)i];
}

const planted_fault layout_faults[] = {
    FAULT("transposed-reshape", "reshape ignores a transposed input's strides", transposed_reshape),
    FAULT("stepped-tail", "a stepped operand's tail is read with half its stride", stepped_tail),
    FAULT("misaligned-head", "a long output that is 3 cells off skips its first", misaligned_head),
    FAULT("middle-axis", "a right operand [a,1,b] does not repeat its rows", middle_axis),
    FAULT("scalar-left", "div swaps its operands if the left has rank 0", scalar_left),
    FAULT("square-broadcast", "[n] against [n,n] is aligned at the left", square_broadcast),
    FAULT("empty-sum", "the sum of no cells is left unwritten", empty_sum),
    FAULT("empty-part", "concat skips the part after an empty second one", empty_part),
    FAULT("rank-7", "permute moves nothing at rank 7", rank_7),
    FAULT("tail-13", "a tail of 13 cells loses its last", tail_13),
    FAULT("unrolled-rest", "mul misreads the third vector after its unrolled loop", unrolled_rest),
    FAULT("past-4096", "the left index wraps at 4096", past_4096),
    FAULT("thread-seam", "an uneven split skips the cell at its first seam", thread_seam),
    FAULT("index-16", "the shape ops count cells in 16 bits", index_16),
    {0},
};
