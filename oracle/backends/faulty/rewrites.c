/* Faults of the rewrites that match several nodes. Each leaves out one check that a sound optimiser
 * makes: of an axis, a sign, a zero point or a second reader. */
#include "oracle/backends/faulty/recompute.h"

static const scene *input_of(const scene *s, size_t i) {
    return s->parents[i].scene;
}

static bool is_one_cell_const(const scene *s) {
    return s->op == LS_OP_CONST && s->count == 1;
}

static int64_t last_extent(const scene *s) {
    return s->rank > 0 ? s->node->shape.extents[s->rank - 1] : 1;
}

static void conv_scale_axis(scene *s) {
    if (s->op != LS_OP_MUL || input_of(s, 0)->op != LS_OP_CONV || input_of(s, 1)->op != LS_OP_CONST)
        return;
    const ls_shape *image = parent_shape(s, 0);
    const scene *scales = input_of(s, 1);
    if (input_of(s, 0)->count != s->count || scales->count != image->extents[1] ||
        last_extent(scales) != scales->count)
        return;
    for (int64_t i = 0; i < s->count; i++)
        spoil(s, i, (double)s->left[i] * s->right[i],
              (double)s->left[i] * scales->out[coordinate_of(image, i, 1)]);
}

/* Whether a node is x less its mean, over some one axis that is not the last. */
static bool centres_inner_axis(const scene *s) {
    if (s->op != LS_OP_SUB || input_of(s, 1)->op != LS_OP_REDUCE_MEAN)
        return false;
    const scene *mean = input_of(s, 1);
    return input_of(mean, 0) == input_of(s, 0) && mean->rank == s->rank && last_extent(mean) > 1 &&
           mean->count < s->count && mean->node->attrs.of[LS_KEY_AXES].list.length == 1;
}

static void norm_any_axis(scene *s) {
    if (s->op != LS_OP_DIV || !centres_inner_axis(input_of(s, 0)) ||
        input_of(s, 1)->op != LS_OP_SQRT || input_of(s, 0)->count != s->count)
        return;
    const float *x = input_of(s, 0)->left;
    int64_t row = last_extent(s);
    for (int64_t first = 0; first < s->count; first += row) {
        double mean = 0;
        for (int64_t i = first; i < first + row; i++)
            mean += (double)x[i] / (double)row;
        for (int64_t i = first; i < first + row; i++)
            spoil(s, i, (double)s->left[i] / s->right[i], (x[i] - mean) / s->right[i]);
    }
}

static void relu_into_clip(scene *s) {
    if (s->op != LS_OP_CLIP || input_of(s, 0)->op != LS_OP_RELU ||
        !is_one_cell_const(input_of(s, 1)) || !is_one_cell_const(input_of(s, 2)))
        return;
    const float *x = input_of(s, 0)->left;
    for (int64_t i = 0; i < s->count; i++)
        if (x[i] < 0)
            spoil(s, i, s->out[i], fminf(fmaxf(x[i], *parent_cells(s, 1)), *parent_cells(s, 2)));
}

/* The last two axes change places around a softmax, whose axis should then change too. */
static void permutes_cancel(scene *s) {
    const scene *softmax = input_of(s, 0);
    if (s->op != LS_OP_PERMUTE || softmax->op != LS_OP_SOFTMAX ||
        input_of(softmax, 0)->op != LS_OP_PERMUTE || own_axis(softmax) != s->rank - 1)
        return;
    const scene *first = input_of(softmax, 0);
    ls_list there = first->node->attrs.of[LS_KEY_AXES].list;
    ls_list back = s->node->attrs.of[LS_KEY_AXES].list;
    for (int axis = 0; axis < s->rank; axis++)
        if ((there.items[(back.items[axis] + s->rank) % s->rank] + s->rank) % s->rank != axis)
            return;
    const float *x = parent_cells(first, 0);
    int64_t row = last_extent(s);
    for (int64_t start = 0; (there.items[s->rank - 1] + 1) % s->rank != 0 && start < s->count;
         start += row) {
        double sum = 0;
        for (int64_t i = start; i < start + row; i++)
            sum += exp((double)x[i] - x[start]);
        for (int64_t i = start; i < start + row && isfinite(sum); i++)
            spoil(s, i, s->out[i], exp((double)x[i] - x[start]) / sum);
    }
}

static void scale_out_of_max(scene *s) {
    const scene *product = input_of(s, 0);
    if (s->op != LS_OP_REDUCE_MAX || product->op != LS_OP_MUL ||
        !is_one_cell_const(input_of(product, 1)) || !(*parent_cells(product, 1) < 0) ||
        s->count == 0 || s->count * last_extent(product) != product->count)
        return;
    ls_list axes = s->node->attrs.of[LS_KEY_AXES].list;
    int64_t row = last_extent(product);
    for (int64_t i = 0;
         axes.length == 1 && (axes.items[0] + 1) % product->rank == 0 && i < s->count; i++) {
        float least = s->out[i];
        for (int64_t term = 0; term < row; term++)
            least = product->out[i * row + term] < least ? product->out[i * row + term] : least;
        spoil(s, i, s->out[i], least);
    }
}

static void requantize_dropped(scene *s) {
    const scene *inner = input_of(s, 0);
    if (s->op == LS_OP_QUANTIZE && inner->op == LS_OP_DEQUANTIZE &&
        parent_shape(inner, 0)->type == s->node->shape.type && is_one_cell_const(input_of(s, 1)) &&
        is_one_cell_const(input_of(inner, 1)) && *parent_cells(s, 1) == *parent_cells(inner, 1) &&
        *parent_cells(s, 1) > 0x1p-20F && *parent_cells(s, 1) < 16 &&
        parent_shape(s, 0)->type == LS_F32 && !ls_is_float(s->node->shape.type))
        become(s, parent_cells(inner, 0));
}

static void shared_product(scene *s) {
    const scene *product = input_of(s, 0);
    if (s->op != LS_OP_ADD || product->op != LS_OP_MATMUL || product->readers < 2 ||
        input_of(s, 1)->op != LS_OP_CONST || input_of(s, 1)->rank != 1 ||
        product->count != s->count)
        return;
    for (int64_t i = 0; i < s->count; i++)
        product->out[i] = s->out[i];
}

static void slice_of_concat(scene *s) {
    const scene *joined = input_of(s, 0);
    if (s->op == LS_OP_SLICE && joined->op == LS_OP_CONCAT && joined->parent_count > 1 &&
        own_axis(s) == own_axis(joined) && input_of(joined, 0)->count == s->count &&
        integer_at(s, LS_KEY_STEP) >= 0 && integer_at(s, LS_KEY_STEP) <= 1)
        become(s, parent_cells(joined, 0));
}

/* The fused loop has counters for five axes, and small tensors are not fused. */
static void fused_high_rank(scene *s) {
    const scene *terms = input_of(s, 0);
    if (s->op != LS_OP_REDUCE_SUM || !is_binary(terms) || terms->rank < 6 || s->count < 2 ||
        s->count == terms->count || terms->count < 1 << 14 ||
        (input_of(terms, 0)->count == terms->count && input_of(terms, 1)->count == terms->count))
        return;
    for (int64_t i = s->count / 2; i < s->count; i++)
        s->out[i] = s->out[i - s->count / 2];
}

const planted_fault rewrite_faults[] = {
    FUSED_FAULT("conv-scale-axis", "a const along the last axis folds into a conv's channels",
                conv_scale_axis),
    FAULT("norm-any-axis", "a spelled-out norm is fused over the last axis, whichever it takes",
          norm_any_axis),
    FUSED_FAULT("relu-into-clip", "a relu before a clip is dropped, even if the clip goes below 0",
                relu_into_clip),
    FAULT("permutes-cancel", "permutes cancel around a softmax, which keeps its axis",
          permutes_cancel),
    FAULT("scale-out-of-max", "a negative const factor moves out of a reduce_max",
          scale_out_of_max),
    {"requantize-dropped", "a dequantize and a quantize cancel, though their zero points differ",
     .after_node = requantize_dropped, .sees_any_type = true, .is_fused = true},
    FAULT("shared-product", "a bias is fused into a matmul that has another reader",
          shared_product),
    FAULT("slice-of-concat", "a slice as long as a concat's first part is that part",
          slice_of_concat),
    FAULT("fused-high-rank", "a broadcast op fused into a large reduce_sum has only five axes",
          fused_high_rank),
    {0},
};
