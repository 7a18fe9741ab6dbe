/* Quantisation, which in oneDNN is an attribute of an argument. */
#include "plugins/onednn/primitive.h"

#include <math.h>

/* The most that a sum below 512 is rounded by in F32, and that a quotient is by a reciprocal. */
#define NEAR_A_TIE 0x1p-13

static tensor parent_as(builder *b, const ls_plugin_node *node, size_t parent,
                        dnnl_data_type_t type) {
    return converted(b, parent_state(b, node, parent)->value, type);
}

void pass_scales(primitive *p, int argument, const ls_plugin_node *node, int mask) {
    check(p->b, dnnl_primitive_attr_set_scales_mask(p->attributes, argument, mask), "scales");
    pass(p, DNNL_ARG_ATTR_SCALES | argument, parent_as(p->b, node, 1, dnnl_f32));
    if (node->parent_count < 3)
        return;
    check(p->b, dnnl_primitive_attr_set_zero_points_mask(p->attributes, argument, mask),
          "zero points");
    pass(p, DNNL_ARG_ATTR_ZERO_POINTS | argument, parent_as(p->b, node, 2, dnnl_s32));
}

static int mask_of(const ls_plugin_node *node) {
    return ls_plugin_attr(node, LS_KEY_AXIS) ? 1 << node->axis : 0;
}

/* oneDNN documents that it adds the zero point before it rounds, and a quantize adds it after. */
static bool does_order_matter(builder *b, const ls_plugin_node *node) {
    const float *x = cells_of(parent_as(b, node, 0, dnnl_f32));
    const float *scales = cells_of(parent_as(b, node, 1, dnnl_f32));
    const int32_t *zeros = cells_of(parent_as(b, node, 2, dnnl_s32));
    const DLTensor *result = &node->result;
    int64_t count = ls_plugin_count(result);
    for (int64_t i = 0; i < count; i++) {
        int64_t k = mask_of(node) ? i / result->strides[node->axis] % result->shape[node->axis] : 0;
        double quotient = fabs((double)x[i] / scales[k]);
        if (zeros[k] != 0 && quotient < UINT8_MAX + 1 && fabs(fmod(quotient, 1) - 0.5) < NEAR_A_TIE)
            return true;
    }
    return false;
}

dnnl_status_t describe_quantize(primitive *p) {
    if (p->node->parent_count > 2 && does_order_matter(p->b, p->node))
        decline(p->b, "it adds a zero point before it rounds, which matters at a tie");
    pass_scales(p, DNNL_ARG_TO, p->node, mask_of(p->node));
    return describe_copy(p, operand(p, 0));
}

dnnl_status_t describe_dequantize(primitive *p) {
    pass_scales(p, DNNL_ARG_FROM, p->node, mask_of(p->node));
    return describe_copy(p, operand(p, 0));
}
