/* Matrix products and convolutions. Const weights are packed as oneDNN likes, as for inference. */
#include "plugins/onednn/primitive.h"
#include "plugins/onednn/windows.h"

enum {
    EXACT_IN_F32 = 1 << 24,
    GREATEST_PRODUCT = UINT8_MAX * -INT8_MIN,
};

static const int64_t transposed[] = {1, 0};

static const ls_plugin_node *dequantize_before(const primitive *p, size_t parent) {
    return parent_state(p->b, p->node, parent)->value ? NULL : parent_node(p->b, p->node, parent);
}

/* A factor, or the integers of a dequantize that is fused into the product. */
static tensor factor(primitive *p, size_t parent) {
    const ls_plugin_node *scaled = dequantize_before(p, parent);
    return scaled ? parent_state(p->b, scaled, 0)->value : operand(p, parent);
}

static bool has_const_weights(const primitive *p) {
    const ls_plugin_node *scaled = dequantize_before(p, 1);
    return (scaled ? parent_node(p->b, scaled, 0) : parent_node(p->b, p->node, 1))->op ==
           LS_OP_CONST;
}

static layout pass_weights(primitive *p, tensor w) {
    return (has_const_weights(p) ? pass_in_any_layout : pass)(p, DNNL_ARG_WEIGHTS, w);
}

/* Only the weights may have a scale for each output channel, along the axes of `channels`. */
static void pass_factors_scales(primitive *p, int channels) {
    const ls_plugin_node *x = dequantize_before(p, 0);
    const ls_plugin_node *w = dequantize_before(p, 1);
    if (x)
        pass_scales(p, DNNL_ARG_SRC, x, 0);
    if (w)
        pass_scales(p, DNNL_ARG_WEIGHTS, w, ls_plugin_attr(w, LS_KEY_AXIS) ? channels : 0);
    if (w && !x)
        check(p->b,
              dnnl_primitive_attr_set_fpmath_mode_v2(p->attributes, dnnl_fpmath_mode_strict, true),
              "integer weights for floats");
}

/* A matmul is documented to need neighbouring cells along a row or a column. */
static tensor as_matrices(builder *b, tensor t, int rank) {
    t = reshaped(b, t, raised(extents_in(layout_of(t)), rank));
    const dnnl_dims_t *strides;
    int blocks;
    dnnl_memory_desc_query(layout_of(t), dnnl_query_strides, &strides);
    dnnl_memory_desc_query(layout_of(t), dnnl_query_inner_nblks_s32, &blocks);
    bool is_fit = blocks == 0 && ((*strides)[rank - 1] == 1 || (*strides)[rank - 2] == 1);
    return is_fit ? t : row_major(b, t);
}

static dnnl_status_t describe_product(primitive *p, tensor x, tensor w, tensor bias) {
    builder *b = p->b;
    extents rows = extents_in(layout_of(x));
    extents columns = extents_in(layout_of(w));
    int rank = rows.rank > columns.rank ? rows.rank : columns.rank;
    layout left = pass(p, DNNL_ARG_SRC, as_matrices(b, x, rank));
    layout right = pass_weights(p, as_matrices(b, w, rank));
    extents e = extents_in(left);
    columns = extents_in(right);
    for (int axis = 0; axis < rank - 2; axis++)
        e.of[axis] = e.of[axis] == 1 ? columns.of[axis] : e.of[axis];
    e.of[rank - 1] = columns.of[rank - 1];
    if (bias)
        bias = reshaped(b, row_major(b, bias), raised(extents_in(layout_of(bias)), rank));
    pass_factors_scales(p, 1 << (rank - 1));
    return dnnl_matmul_primitive_desc_create(&p->descriptor, b->engine, left, right,
                                             bias ? pass(p, DNNL_ARG_BIAS, bias) : NULL,
                                             result_shaped(p, e), p->attributes);
}

dnnl_status_t describe_matmul(primitive *p) {
    tensor w = factor(p, 1);
    extents e = extents_in(layout_of(w));
    if (e.rank == 1)
        w = reshaped(p->b, w, (extents){2, {e.of[0], 1}});
    return describe_product(p, factor(p, 0), w, NULL);
}

/* A plain dense layer is an inner product, and any other is a matmul with a bias. */
dnnl_status_t describe_linear(primitive *p) {
    builder *b = p->b;
    const DLTensor *result = &p->node->result;
    tensor x = factor(p, 0);
    tensor w = factor(p, 1);
    tensor bias = p->node->parent_count > 2 ? operand(p, 2) : NULL;
    if (ls_plugin_integer(p->node, LS_KEY_TRANS_X, 0, false))
        x = permuted(b, x, transposed);
    if (ls_plugin_integer(p->node, LS_KEY_TRANS_W, 0, false))
        return describe_product(p, x, w, bias);
    if (result->ndim != 2 || (dequantize_before(p, 1) && !dequantize_before(p, 0)) ||
        (bias && !are_equal(extents_in(layout_of(bias)), (extents){1, {result->shape[1]}})))
        return describe_product(p, x, permuted(b, w, transposed), bias);
    pass_factors_scales(p, 1);
    layout rows = pass(p, DNNL_ARG_SRC, x);
    layout weights = pass_weights(p, w);
    return dnnl_inner_product_forward_primitive_desc_create(
        &p->descriptor, b->engine, dnnl_forward_inference, rows, weights,
        bias ? pass(p, DNNL_ARG_BIAS, row_major(b, bias)) : NULL, result_layout(p), p->attributes);
}

/* oneDNN's weights are [groups,outputs,channels,window...], even for a deconvolution. A single
 * group has no axis. */
static tensor conv_weights(primitive *p, int64_t groups, bool is_transposed) {
    tensor w = factor(p, 1);
    extents e = extents_in(layout_of(w));
    int first = groups > 1;
    if (groups > 1) {
        e = raised(e, e.rank + 1);
        e.of[0] = groups;
        e.of[1] /= groups;
        w = reshaped(p->b, w, e);
    }
    int64_t order[] = {0, 1, 2, 3, 4, 5};
    order[first] = first + 1;
    order[first + 1] = first;
    return is_transposed ? permuted(p->b, w, order) : w;
}

/* With const weights oneDNN chooses the layout of x too, and so takes its fastest kernel. */
dnnl_status_t describe_conv(primitive *p) {
    builder *b = p->b;
    bool is_transposed = ls_plugin_integer(p->node, LS_KEY_TRANSPOSED, 0, false);
    int64_t groups = ls_plugin_integer(p->node, LS_KEY_GROUPS, 0, 1);
    bool has_bias = p->node->parent_count > 2;
    if (has_bias && ls_plugin_is(&p->node->result, LS_I32))
        decline(b, "it adds the bias of an integer conv in f32");
    sliding s = sliding_of(p->node);
    for (size_t i = 0; i < (size_t)s.axes; i++)
        if (ls_plugin_integer(p->node, LS_KEY_OUTPUT_PADS, i, 0) >= s.stride[i])
            decline(b, "a deconvolution adds fewer cells at its end than its stride");
    pass_factors_scales(p, groups > 1 ? 3 : 1);
    layout x = (has_const_weights(p) ? pass_in_any_layout : pass)(p, DNNL_ARG_SRC, factor(p, 0));
    layout w = pass_in_any_layout(p, DNNL_ARG_WEIGHTS, conv_weights(p, groups, is_transposed));
    layout bias = has_bias ? pass(p, DNNL_ARG_BIAS, row_major(b, operand(p, 2))) : NULL;
    return (is_transposed ? dnnl_deconvolution_forward_primitive_desc_create
                          : dnnl_convolution_forward_primitive_desc_create)(
        &p->descriptor, b->engine, dnnl_forward_inference,
        is_transposed ? dnnl_deconvolution_direct : dnnl_convolution_direct, x, w, bias,
        result_layout(p), s.stride, s.gaps, s.before, s.after, p->attributes);
}

void check_integer_sums(builder *b, const ls_plugin_node *node, tensor result) {
    bool is_product = node->op == LS_OP_MATMUL || node->op == LS_OP_CONV;
    if (!is_product || !ls_plugin_is(&node->result, LS_I32) ||
        ls_plugin_count(&parent_node(b, node, 1)->result) * GREATEST_PRODUCT < EXACT_IN_F32)
        return;
    const int32_t *sums = cells_of(row_major(b, result));
    for (int64_t i = ls_plugin_count(&node->result); i-- > 0;)
        if (sums[i] >= EXACT_IN_F32 || sums[i] <= -EXACT_IN_F32)
            decline(b, "it rounds an integer sum to f32");
}
