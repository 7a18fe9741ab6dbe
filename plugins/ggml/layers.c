/* The activations that have parameters, the norms, and attention. */
#include "plugins/ggml/builder.h"

#include <math.h>

tensor build_gelu(builder *b, const ls_plugin_node *node) {
    bool is_tanh = ls_plugin_integer(node, LS_KEY_APPROXIMATE, 0, false);
    return (is_tanh ? ggml_gelu : ggml_gelu_erf)(b->context, dense(b, parent_of(b, node, 0)));
}

/* The one cell of a parent, which ggml takes as an argument; or NaN if there is no such cell. */
static float number_in(const builder *b, const ls_plugin_node *node, size_t parent) {
    tensor t = parent_of(b, node, parent);
    return is_given(b, node, parent) && ggml_nelements(t) == 1 ? ggml_get_f32_1d(t, 0) : NAN;
}

tensor build_prelu(builder *b, const ls_plugin_node *node) {
    float slope = number_in(b, node, 1);
    if (!isfinite(slope))
        return decline(b, "a slope is one finite number");
    return ggml_leaky_relu(b->context, dense(b, parent_of(b, node, 0)), slope, false);
}

/* ggml_clamp works in place, and so gets a copy. */
tensor build_clip(builder *b, const ls_plugin_node *node) {
    float low = number_in(b, node, 1);
    float high = number_in(b, node, 2);
    if (!islessequal(low, high))
        return decline(b, "the limits of a clamp are two numbers, in order");
    return ggml_clamp(b->context, ggml_cont(b->context, parent_of(b, node, 0)), low, high);
}

static float eps_of(const ls_plugin_node *node) {
    return ls_plugin_word(node, LS_KEY_EPS, 1e-5F);
}

#define BAD_EPS "eps is not below zero"

tensor build_row_norm(builder *b, const ls_plugin_node *node) {
    const DLTensor *shape = &node->result;
    if (!isgreaterequal(eps_of(node), 0))
        return decline(b, BAD_EPS);
    tensor x = in_rows(b, parent_of(b, node, 0));
    if (node->axis < shape->ndim - 1)
        x = shaped(b, x,
                   (extents){{cells_between(shape, node->axis, shape->ndim),
                              cells_between(shape, 0, node->axis), 1, 1}});
    tensor y =
        (node->op == LS_OP_RMS_NORM ? ggml_rms_norm : ggml_norm)(b->context, x, eps_of(node));
    y = as_result(b, y, node);
    for (size_t i = 1; i < node->parent_count; i++)
        y = (i == 1 ? ggml_mul : ggml_add)(b->context, y, parent_of(b, node, i));
    return y;
}

tensor build_group_norm(builder *b, const ls_plugin_node *node) {
    const DLTensor *shape = &node->result;
    if (!isgreaterequal(eps_of(node), 0))
        return decline(b, BAD_EPS);
    extents image = extents_of(shape);
    if (shape->ndim < AXES)
        image =
            (extents){{cells_between(shape, 2, shape->ndim), 1, shape->shape[1], shape->shape[0]}};
    tensor y = ggml_group_norm(b->context, shaped(b, parent_of(b, node, 0), image),
                               (int)ls_plugin_integer(node, LS_KEY_GROUPS, 0, 1), eps_of(node));
    for (size_t i = 1; i < node->parent_count; i++)
        y = (i == 1 ? ggml_mul : ggml_add)(
            b->context, y, shaped(b, parent_of(b, node, i), (extents){{1, 1, image.ne[2], 1}}));
    return as_result(b, y, node);
}

/* What the node's own mask adds to the score at `at`. */
static float given_bias(tensor mask, extents at) {
    int index[AXES];
    for (int axis = 0; axis < AXES; axis++)
        index[axis] = (int)(at.ne[axis] % mask->ne[axis]);
    float cell = ggml_get_f32_nd(mask, index[0], index[1], index[2], index[3]);
    if (mask->type != GGML_TYPE_I8)
        return cell;
    return cell != 0 ? 0 : -INFINITY;
}

/* ggml's mask is f16, is added, and has a cell for each query and key. */
static tensor mask_of(builder *b, const ls_plugin_node *node) {
    tensor given = node->parent_count > 3 ? parent_of(b, node, 3) : NULL;
    if (given && !is_given(b, node, 3))
        return decline(b, "the plugin converts a mask before the graph runs");
    extents e = {{parent_of(b, node, 1)->ne[1], parent_of(b, node, 0)->ne[1],
                  given ? given->ne[2] : 1, given ? given->ne[3] : 1}};
    tensor mask = ggml_new_tensor(b->context, GGML_TYPE_F16, AXES, e.ne);
    if (!give_cells(b, mask))
        return NULL;
    bool is_causal = ls_plugin_integer(node, LS_KEY_CAUSAL, 0, false);
    ggml_fp16_t *cell = mask->data;
    for (int64_t row = 0; row < ggml_nrows(mask); row++) {
        extents at = {{0, row % e.ne[1], row / e.ne[1] % e.ne[2], row / e.ne[1] / e.ne[2]}};
        bool may_look = false;
        for (; at.ne[0] < e.ne[0]; at.ne[0]++) {
            float bias = given ? given_bias(given, at) : 0;
            bias = is_causal && at.ne[0] > at.ne[1] ? -INFINITY : bias;
            may_look |= bias != -INFINITY;
            *cell++ = ggml_fp32_to_fp16(bias);
        }
        if (!may_look && !ls_plugin_integer(node, LS_KEY_SAFE, 0, false))
            return decline(b, "a fully masked row gives zeros, as with safe=1");
    }
    return mask;
}

/* The result has its heads before its queries. */
tensor build_attention(builder *b, const ls_plugin_node *node) {
    tensor mask = NULL;
    if (node->parent_count > 3 || ls_plugin_integer(node, LS_KEY_CAUSAL, 0, false)) {
        mask = mask_of(b, node);
        if (!mask)
            return NULL;
    }
    tensor y = ggml_flash_attn_ext(b->context, in_rows(b, as_f32(b, parent_of(b, node, 0))),
                                   in_rows(b, parent_of(b, node, 1)),
                                   in_rows(b, parent_of(b, node, 2)), mask, node->scale, 0, 0);
    ggml_flash_attn_ext_set_prec(y, GGML_PREC_F32);
    return as_result(b, ggml_permute(b->context, y, 0, 2, 1, 3), node);
}
