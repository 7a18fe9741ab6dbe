/* Reductions, softmaxes, pools, resampling and norms. */
#include "plugins/onednn/primitive.h"
#include "plugins/onednn/windows.h"

#define USUAL_EPS 1e-5F

enum {
    MOST_NORMED_RANK = 5,
};

static const dnnl_alg_kind_t reductions[] = {
    [LS_OP_REDUCE_SUM] = dnnl_reduction_sum,
    [LS_OP_REDUCE_MEAN] = dnnl_reduction_mean,
    [LS_OP_REDUCE_MAX] = dnnl_reduction_max,
    [LS_OP_REDUCE_MIN] = dnnl_reduction_min,
};

bool reduces_nothing(const builder *b, const ls_plugin_node *node) {
    return node->op < sizeof reductions / sizeof *reductions && reductions[node->op] &&
           ls_plugin_count(&node->result) == ls_plugin_count(&parent_node(b, node, 0)->result);
}

dnnl_status_t describe_reduction(primitive *p) {
    layout x = pass(p, DNNL_ARG_SRC, operand(p, 0));
    extents e = extents_in(x);
    for (int i = 0; i < p->node->axis_count; i++)
        e.of[p->node->axes[i]] = 1;
    return dnnl_reduction_primitive_desc_create(&p->descriptor, p->b->engine,
                                                reductions[p->node->op], x, result_shaped(p, e), 0,
                                                0, p->attributes);
}

dnnl_status_t describe_softmax(primitive *p) {
    return dnnl_softmax_forward_primitive_desc_create(
        &p->descriptor, p->b->engine, dnnl_forward_inference,
        p->node->op == LS_OP_SOFTMAX ? dnnl_softmax_accurate : dnnl_softmax_log,
        pass(p, DNNL_ARG_SRC, operand(p, 0)), result_layout(p), p->node->axis, p->attributes);
}

/* The overhang of `ceil` becomes more padding. */
dnnl_status_t describe_pool(primitive *p) {
    const ls_plugin_node *node = p->node;
    bool counts_pads = ls_plugin_integer(node, LS_KEY_COUNT_PADS, 0, false);
    layout x = pass(p, DNNL_ARG_SRC, operand(p, 0));
    sliding s = sliding_of(node);
    dnnl_dims_t window = {0};
    for (int i = 0; i < s.axes; i++) {
        window[i] = ls_plugin_integer(node, LS_KEY_WINDOW, (size_t)i, 1);
        int64_t last_start = (node->result.shape[2 + i] - 1) * s.stride[i] - s.before[i];
        int64_t past = last_start + (window[i] - 1) * (s.gaps[i] + 1) + 1 - extents_in(x).of[2 + i];
        if (past > s.after[i] && counts_pads)
            decline(p->b, "a mean counts all of its padding or none");
        if (node->op == LS_OP_AVG_POOL && !counts_pads &&
            (s.gaps[i] >= extents_in(x).of[2 + i] ||
             s.after[i] > (window[i] - 1) * (s.gaps[i] + 1)))
            decline(p->b, "a mean refuses a dilation or padding that could leave a window empty");
        s.after[i] = past > s.after[i] ? past : s.after[i];
    }
    dnnl_alg_kind_t mean =
        counts_pads ? dnnl_pooling_avg_include_padding : dnnl_pooling_avg_exclude_padding;
    return dnnl_pooling_forward_primitive_desc_create(
        &p->descriptor, p->b->engine, dnnl_forward_inference,
        node->op == LS_OP_MAX_POOL ? dnnl_pooling_max : mean, x, result_layout(p), s.stride, window,
        s.gaps, s.before, s.after, p->attributes);
}

dnnl_status_t describe_resize(primitive *p) {
    bool is_linear = ls_plugin_integer(p->node, LS_KEY_LINEAR, 0, false);
    return dnnl_resampling_forward_primitive_desc_create(
        &p->descriptor, p->b->engine, dnnl_forward_inference,
        is_linear ? dnnl_resampling_linear : dnnl_resampling_nearest, NULL,
        pass(p, DNNL_ARG_SRC, operand(p, 0)), result_layout(p), p->attributes);
}

static void pass_as_f32_vector(primitive *p, int argument, size_t parent) {
    extents e = {1, {ls_plugin_count(&parent_node(p->b, p->node, parent)->result)}};
    pass(p, argument, reshaped(p->b, converted(p->b, operand(p, parent), dnnl_f32), e));
}

/* Passes any weight and bias, which are the parents from `first` on. Returns the flags for them. */
static unsigned pass_weight_and_bias(primitive *p, size_t first) {
    size_t count = p->node->parent_count - first;
    if (count > 0)
        pass_as_f32_vector(p, DNNL_ARG_SCALE, first);
    if (count > 1)
        pass_as_f32_vector(p, DNNL_ARG_SHIFT, first + 1);
    return (count > 0 ? dnnl_use_scale : 0U) | (count > 1 ? dnnl_use_shift : 0U);
}

static float eps_of(const primitive *p) {
    return ls_plugin_word(p->node, LS_KEY_EPS, USUAL_EPS);
}

/* It takes only the last axis, so several are merged. */
dnnl_status_t describe_row_norm(primitive *p) {
    const DLTensor *result = &p->node->result;
    extents e = extents_of(result);
    int axis = p->node->axis;
    if (axis != e.rank - 1 || e.rank < 2 || e.rank > MOST_NORMED_RANK) {
        int64_t width = result->shape[axis] * result->strides[axis];
        e = (extents){2, {ls_plugin_count(result) / width, width}};
    }
    unsigned flags =
        pass_weight_and_bias(p, 1) | (p->node->op == LS_OP_RMS_NORM ? dnnl_rms_norm : 0U);
    return dnnl_layer_normalization_forward_primitive_desc_create(
        &p->descriptor, p->b->engine, dnnl_forward_inference,
        pass(p, DNNL_ARG_SRC, reshaped(p->b, operand(p, 0), e)), result_shaped(p, e), NULL,
        eps_of(p), flags, p->attributes);
}

dnnl_status_t describe_group_norm(primitive *p) {
    unsigned flags = pass_weight_and_bias(p, 1);
    return dnnl_group_normalization_forward_primitive_desc_create(
        &p->descriptor, p->b->engine, dnnl_forward_inference, pass(p, DNNL_ARG_SRC, operand(p, 0)),
        result_layout(p), ls_plugin_integer(p->node, LS_KEY_GROUPS, 0, 1), eps_of(p), flags,
        p->attributes);
}

dnnl_status_t describe_batch_norm(primitive *p) {
    pass_as_f32_vector(p, DNNL_ARG_MEAN, 1);
    pass_as_f32_vector(p, DNNL_ARG_VARIANCE, 2);
    unsigned flags = pass_weight_and_bias(p, 3) | dnnl_use_global_stats;
    return dnnl_batch_normalization_forward_primitive_desc_create(
        &p->descriptor, p->b->engine, dnnl_forward_inference, pass(p, DNNL_ARG_SRC, operand(p, 0)),
        result_layout(p), eps_of(p), flags, p->attributes);
}
