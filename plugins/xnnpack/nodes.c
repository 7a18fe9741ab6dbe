/* The node of XNNPACK for each op. What its define functions are written to refuse is declined. */
#include "plugins/xnnpack/builder.h"

#include <math.h>

static outcome (*const unary[])(xnn_subgraph_t, uint32_t, uint32_t, uint32_t) = {
    [LS_OP_NEG] = xnn_define_negate,           [LS_OP_ABS] = xnn_define_abs,
    [LS_OP_SQRT] = xnn_define_square_root,     [LS_OP_SIGMOID] = xnn_define_sigmoid,
    [LS_OP_FLOOR] = xnn_define_floor,          [LS_OP_ROUND] = xnn_define_bankers_rounding,
    [LS_OP_HARD_SWISH] = xnn_define_hardswish, [LS_OP_SOFTMAX] = xnn_define_softmax,
    [LS_OP_CAST] = xnn_define_convert,         [LS_OP_QUANTIZE] = xnn_define_convert,
    [LS_OP_DEQUANTIZE] = xnn_define_convert,
};

static outcome (*const clamped[])(xnn_subgraph_t, float, float, uint32_t, uint32_t, uint32_t,
                                  uint32_t) = {
    [LS_OP_ADD] = xnn_define_add2,
    [LS_OP_SUB] = xnn_define_subtract,
    [LS_OP_MUL] = xnn_define_multiply2,
    [LS_OP_DIV] = xnn_define_divide,
};

static bool is_one_cell(const builder *b, size_t parent) {
    return ls_plugin_count(parent_shape(b, parent)) == 1;
}

static float first_cell(const builder *b, size_t parent) {
    return *(const float *)parent_cells(b, parent);
}

static bool is_positive_and_normal(float word) {
    return word > 0 && isnormal(word);
}

/* Whether a parent has `cells` cells, and all of them on the axis that is `from_end` from its end.
 */
static bool is_along(const builder *b, size_t parent, int from_end, int64_t cells) {
    const DLTensor *shape = parent_shape(b, parent);
    return ls_plugin_count(shape) == cells &&
           (cells == 1 ||
            (shape->ndim >= from_end && shape->shape[shape->ndim - from_end] == cells));
}

static outcome define_binary(builder *b, const ls_plugin_node *node) {
    uint32_t left = parent_value(b, 0), right = parent_value(b, 1), y = result_value(b);
    if (node->op == LS_OP_MAX)
        return xnn_define_maximum2(b->subgraph, left, right, y, 0);
    if (node->op == LS_OP_MIN)
        return xnn_define_minimum2(b->subgraph, left, right, y, 0);
    if (node->op == LS_OP_MUL && left == right)
        return xnn_define_square(b->subgraph, left, y, 0);
    return clamped[node->op](b->subgraph, -INFINITY, INFINITY, left, right, y, 0);
}

static outcome define_clip(builder *b) {
    if (!is_one_cell(b, 1) || !is_one_cell(b, 2) || !(first_cell(b, 1) < first_cell(b, 2)))
        return decline(b, "a clamp has one lower bound, which is below its one upper bound");
    return xnn_define_clamp(b->subgraph, first_cell(b, 1), first_cell(b, 2), parent_value(b, 0),
                            result_value(b), 0);
}

static outcome define_elu(builder *b, const ls_plugin_node *node) {
    float alpha = ls_plugin_word(node, LS_KEY_ALPHA, 1);
    if (!is_positive_and_normal(alpha))
        return decline(b, "the alpha of an elu is positive and normal");
    return xnn_define_elu(b->subgraph, alpha, parent_value(b, 0), result_value(b), 0);
}

static outcome define_prelu(builder *b, const ls_plugin_node *node) {
    if (is_one_cell(b, 1))
        return isfinite(first_cell(b, 1))
                   ? xnn_define_leaky_relu(b->subgraph, first_cell(b, 1), parent_value(b, 0),
                                           result_value(b), 0)
                   : decline(b, "the slope of a leaky relu is finite");
    if (b->plans[b->node].layout == AS_WRITTEN ||
        !is_along(b, 1, node->result.ndim - 1, node->result.shape[1]))
        return decline(b, "a prelu has one slope, or one for each channel of an image");
    uint32_t slopes =
        float_value(b, 1, &(size_t){(size_t)node->result.shape[1]}, parent_cells(b, 1));
    return xnn_define_prelu(b->subgraph, parent_value(b, 0), slopes, result_value(b), 0);
}

static outcome define_pad(builder *b, const ls_plugin_node *node) {
    const ls_attr *pads = ls_plugin_attr(node, LS_KEY_PADS);
    for (size_t i = 0; i < pads->length; i++)
        if (pads->list[i] < 0)
            return decline(b, "padding takes no cells off");
    int rank = node->result.ndim;
    size_t before[XNN_MAX_TENSOR_DIMS], after[XNN_MAX_TENSOR_DIMS];
    arrange(before, pads->list, rank, b->plans[b->node].layout, 0);
    arrange(after, pads->list + rank, rank, b->plans[b->node].layout, 0);
    return xnn_define_static_constant_pad(b->subgraph, before, after,
                                          node->parent_count > 1 ? first_cell(b, 1) : 0,
                                          parent_value(b, 0), result_value(b), 0);
}

static outcome reshape_to_result(builder *b, const ls_plugin_node *node, uint32_t x) {
    size_t extents[XNN_MAX_TENSOR_DIMS];
    size_t rank =
        arrange(extents, node->result.shape, node->result.ndim, b->plans[b->node].layout, 1);
    return xnn_define_static_reshape(b->subgraph, rank, extents, x, result_value(b), 0);
}

/* The axes of the mean become the rows of an image, which is pooled whole. */
static outcome define_mean(builder *b, const ls_plugin_node *node) {
    const DLTensor *x = parent_shape(b, 0);
    int first = node->axis_count > 0 ? (int)node->axes[0] : 0, end = first + node->axis_count;
    if (node->axis_count > 0 && node->axes[node->axis_count - 1] != end - 1)
        return decline(b, "a mean is over neighbouring axes");
    size_t e[] = {(size_t)cells_between(x, 0, first), (size_t)cells_between(x, first, end), 1,
                  (size_t)cells_between(x, end, x->ndim)};
    uint32_t image = float_value(b, 4, e, NULL);
    uint32_t means = float_value(b, 4, (size_t[]){e[0], 1, 1, e[3]}, NULL);
    outcome status = xnn_define_static_reshape(b->subgraph, 4, e, parent_value(b, 0), image, 0);
    if (status == xnn_status_success)
        status =
            xnn_define_global_average_pooling_2d(b->subgraph, -INFINITY, INFINITY, image, means, 0);
    return status == xnn_status_success ? reshape_to_result(b, node, means) : status;
}

static outcome define_product(builder *b, const ls_plugin_node *node) {
    const DLTensor *w = parent_shape(b, 1);
    if (w->ndim != 2)
        return decline(b, "the weights of a product are one matrix");
    bool has_columns =
        node->op == LS_OP_MATMUL || ls_plugin_integer(node, LS_KEY_TRANS_W, 0, false);
    int64_t outputs = w->shape[has_columns];
    if (node->parent_count > 2 && !is_along(b, 2, 1, outputs))
        return decline(b, "a bias has one cell for each output");
    uint32_t weights =
        float_value(b, 2, (size_t[]){(size_t)w->shape[0], (size_t)w->shape[1]}, parent_cells(b, 1));
    return xnn_define_fully_connected(b->subgraph, -INFINITY, INFINITY, parent_value(b, 0), weights,
                                      bias_value(b, (size_t)outputs), result_value(b),
                                      has_columns ? XNN_FLAG_TRANSPOSE_WEIGHTS : 0);
}

outcome define_node(builder *b, const ls_plugin_node *node) {
    if (node->result.ndim > XNN_MAX_TENSOR_DIMS)
        return decline(b, "a tensor has at most six axes");
    switch (node->op) {
    case LS_OP_ADD:
    case LS_OP_SUB:
    case LS_OP_MUL:
    case LS_OP_DIV:
    case LS_OP_MAX:
    case LS_OP_MIN:
        return define_binary(b, node);
    case LS_OP_RELU:
        return xnn_define_clamp(b->subgraph, 0, INFINITY, parent_value(b, 0), result_value(b), 0);
    case LS_OP_CLIP:
        return define_clip(b);
    case LS_OP_ELU:
        return define_elu(b, node);
    case LS_OP_PRELU:
        return define_prelu(b, node);
    case LS_OP_PAD:
        return define_pad(b, node);
    case LS_OP_DETACH:
    case LS_OP_RESHAPE:
    case LS_OP_FLATTEN:
        return reshape_to_result(b, node, parent_value(b, 0));
    case LS_OP_REDUCE_MEAN:
        return define_mean(b, node);
    case LS_OP_MATMUL:
    case LS_OP_LINEAR:
        return define_product(b, node);
    case LS_OP_CONV:
        return define_conv(b, node);
    case LS_OP_MAX_POOL:
    case LS_OP_AVG_POOL:
        return define_pool(b, node);
    case LS_OP_RESIZE:
        return define_resize(b, node);
    case LS_OP_QUANTIZE:
    case LS_OP_DEQUANTIZE:
        if (!is_one_cell(b, 1) || !is_positive_and_normal(first_cell(b, 1)))
            return decline(b, "a tensor has one scale, which is positive and normal");
        break;
    default:
        break;
    }
    return unary[node->op](b->subgraph, parent_value(b, 0), result_value(b), 0);
}
