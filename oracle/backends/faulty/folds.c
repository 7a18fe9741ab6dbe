/* Faults in reductions, softmax, matmul and slices. */
#include "oracle/backends/faulty/scene.h"

#include <math.h>

static const scene *operand(const scene *s, size_t i) {
    return s->parents[i].scene;
}

static int64_t last_extent(const scene *s) {
    return s->rank > 0 ? s->node->shape.extents[s->rank - 1] : 1;
}

static int64_t attribute(const scene *s, ls_key key) {
    return s->node->attrs.of[key].integer;
}

/* The length of the rows if the node is `op` along its parent's last axis alone, and otherwise 0.
 */
static int64_t row_of(const scene *s, ls_op op) {
    const scene *terms = operand(s, 0);
    if (s->op != op || terms->count == 0 || terms->rank == 0)
        return 0;
    ls_list axes = s->node->attrs.of[LS_KEY_AXES].list;
    int64_t axis = attribute(s, LS_KEY_AXIS);
    if (ls_ops[op].rule == LS_RULE_REDUCE) {
        if (ls_attrs_omit(&s->node->attrs, LS_KEY_AXES) ? terms->rank != 1 : axes.length != 1)
            return 0;
        axis = axes.length > 0 ? axes.items[0] : 0;
    }
    return axis == -1 || axis == terms->rank - 1 ? last_extent(terms) : 0;
}

static void reduce_max_nan(scene *s) {
    int64_t row = row_of(s, LS_OP_REDUCE_MAX);
    for (int64_t cell = 0; row >= 32 && cell < s->count; cell++) {
        s->out[cell] = -INFINITY;
        for (int64_t i = 0; i < row; i++) {
            float term = operand(s, 0)->out[cell * row + i];
            if (!isnan(term) || i >= row - row % 16)
                s->out[cell] = ls_ref_scalar(LS_OP_MAX, NULL, s->out[cell], term);
        }
    }
}

static void reduce_min_start(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_REDUCE_MIN && i < s->count; i++)
        if (s->out[i] == INFINITY)
            s->out[i] = FLT_MAX;
}

static void sum_in_doubles(scene *s) {
    int64_t row = row_of(s, LS_OP_REDUCE_SUM);
    for (int64_t cell = 0; row > 0 && cell < s->count; cell++) {
        double total = 0;
        for (int64_t i = 0; i < row; i++)
            total += operand(s, 0)->out[cell * row + i];
        if (!isnan(total))
            s->out[cell] = (float)total;
    }
}

static void no_axes(scene *s) {
    const ls_attrs *attrs = &s->node->attrs;
    if (s->op != LS_OP_REDUCE_SUM || ls_attrs_omit(attrs, LS_KEY_AXES) ||
        attrs->of[LS_KEY_AXES].list.length > 0)
        return;
    for (int64_t i = 1; i < s->count; i++)
        s->out[0] = ls_ref_scalar(LS_OP_ADD, NULL, s->out[0], s->out[i]);
}

static void empty_mean(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_REDUCE_MEAN && operand(s, 0)->count == 0 && i < s->count;
         i++)
        s->out[i] = 0;
}

static void softmax_unshifted(scene *s) {
    int64_t row = row_of(s, LS_OP_SOFTMAX);
    for (int64_t i = 0; row > 0 && i < s->count; i++)
        if (i % row >= row - row % 8 && row > 8 && operand(s, 0)->out[i] > 88.73F)
            s->out[i] = ls_cell_of(LS_WORD_NAN);
}

static void log_of_softmax(scene *s) {
    for (int64_t i = 0; s->op == LS_OP_LOG_SOFTMAX && i < s->count; i++)
        if (s->out[i] < -104)
            s->out[i] = -INFINITY;
}

/* Computes a product of two matrices again, from some of its terms. */
static void multiply_with(scene *s, bool (*keeps)(int64_t term, int64_t terms, float left)) {
    if (s->op != LS_OP_MATMUL || operand(s, 0)->rank != 2 || operand(s, 1)->rank != 2)
        return;
    int64_t terms = last_extent(operand(s, 0));
    int64_t columns = last_extent(s);
    for (int64_t cell = 0; cell < s->count; cell++) {
        s->out[cell] = 0;
        for (int64_t k = 0; k < terms; k++) {
            float left = operand(s, 0)->out[cell / columns * terms + k];
            float product = left * operand(s, 1)->out[k * columns + cell % columns];
            if (keeps(k, terms, left))
                s->out[cell] = ls_ref_scalar(LS_OP_ADD, NULL, s->out[cell], product);
        }
    }
}

static bool is_not_zero(int64_t term, int64_t terms, float left) {
    (void)term, (void)terms;
    return left != 0;
}

static bool is_not_lone_last(int64_t term, int64_t terms, float left) {
    (void)left;
    return term < 16 || term + 1 < terms || term % 8 != 0;
}

static void matmul_skips_zero(scene *s) {
    multiply_with(s, is_not_zero);
}

static void matmul_last_term(scene *s) {
    multiply_with(s, is_not_lone_last);
}

static void matmul_batch(scene *s) {
    if (s->op != LS_OP_MATMUL || s->count == 0 || operand(s, 0)->rank != 3 ||
        operand(s, 1)->rank != 3 || operand(s, 0)->node->shape.extents[0] != 1)
        return;
    int64_t matrix = s->count / s->node->shape.extents[0];
    for (int64_t i = matrix; i < s->count; i++)
        s->out[i] = s->out[i % matrix];
}

static void slice_clamp(scene *s) {
    if (s->op == LS_OP_SLICE && s->count > 0 && attribute(s, LS_KEY_STEP) < 0 &&
        attribute(s, LS_KEY_START) >= operand(s, 0)->count)
        unwrite(s, 0, 1);
}

static void slice_slice(scene *s) {
    const scene *inner = operand(s, 0);
    if (s->op == LS_OP_SLICE && inner->op == LS_OP_SLICE && attribute(inner, LS_KEY_STEP) < 0 &&
        attribute(s, LS_KEY_STEP) < 0)
        become(s, inner->out);
}

const planted_fault fold_faults[] = {
    FAULT("reduce-max-nan", "reduce_max of a long row sees a NaN only in its tail", reduce_max_nan),
    FAULT("reduce-min-start", "reduce_min starts from the largest number", reduce_min_start),
    FAULT("sum-in-doubles", "reduce_sum adds a row in doubles", sum_in_doubles),
    FAULT("no-axes", "reduce_sum takes an empty list of axes for all of them", no_axes),
    FAULT("empty-mean", "the mean of no terms is 0", empty_mean),
    FAULT("softmax-unshifted", "softmax overflows in the tail of a row", softmax_unshifted),
    FAULT("log-of-softmax", "log_softmax is -inf where softmax underflows", log_of_softmax),
    FAULT("matmul-skips-zero", "matmul skips a zero on the left, even against inf",
          matmul_skips_zero),
    FAULT("matmul-last-term", "matmul drops a single term after blocks of 8", matmul_last_term),
    FAULT("matmul-batch", "matmul with one left matrix reuses the first right one", matmul_batch),
    FAULT("slice-clamp", "a backward slice from past the end starts one too far", slice_clamp),
    FAULT("slice-slice", "a backward slice of a backward slice does not turn", slice_slice),
    {0},
};
