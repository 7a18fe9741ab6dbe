/* Convolutions, pools and resizing, on one or two spatial axes. */
#include "plugins/ggml/builder.h"

/* Item 0 is about the last axis, as in ggml. Item 1 changes nothing if there is only one axis. */
typedef struct sliding {
    int axes;
    int window[2], stride[2], dilation[2], pad[2];
    bool is_padded, is_uneven, is_dilated;
} sliding;

#define UNEVEN "it pads both ends of an axis alike"

static sliding sliding_of(const ls_plugin_node *node, int axes) {
    sliding s = {axes, {1, 1}, {1, 1}, {1, 1}, {0, 0}, false, false, false};
    for (int i = 0; i < axes && i < 2; i++) {
        size_t item = (size_t)(axes - 1 - i);
        s.window[i] = (int)ls_plugin_integer(node, LS_KEY_WINDOW, item, 1);
        s.stride[i] = (int)ls_plugin_integer(node, LS_KEY_STRIDE, item, 1);
        s.dilation[i] = (int)ls_plugin_integer(node, LS_KEY_DILATION, item, 1);
        s.pad[i] = (int)ls_plugin_integer(node, LS_KEY_PADS, item, 0);
        s.is_uneven |= s.pad[i] != ls_plugin_integer(node, LS_KEY_PADS, item + (size_t)axes, 0);
        s.is_padded |= s.pad[i] > 0;
        s.is_dilated |= s.dilation[i] > 1;
    }
    return s;
}

/* A dense tensor with two spatial axes. If it has one, that becomes a single row. */
static tensor as_image(builder *b, tensor t, int axes) {
    return axes == 2 ? packed(b, t) : shaped(b, t, (extents){{t->ne[0], 1, t->ne[1], t->ne[2]}});
}

/* ggml_im2col reads only the shape of its kernel. Each line or plane of x is a batch of its own. */
tensor build_windows(builder *b, const ls_plugin_node *node) {
    sliding s = sliding_of(node, (int)ls_plugin_attr(node, LS_KEY_WINDOW)->length);
    tensor x = parent_of(b, node, 0);
    if (s.axes < 2)
        x = shaped(b, x, (extents){{x->ne[0], 1, ggml_nrows(x), 1}});
    tensor kernel = ggml_new_tensor_2d(b->context, GGML_TYPE_F32, s.window[0], s.window[1]);
    return as_result(b,
                     ggml_im2col(b->context, kernel, dense(b, x), s.stride[0], s.stride[1], 0, 0,
                                 s.dilation[0], s.dilation[1], s.axes == 2, GGML_TYPE_F32),
                     node);
}

static tensor transposed_conv(builder *b, tensor x, tensor w, const sliding *s) {
    if (s->is_padded || s->is_dilated)
        return decline(b, "a transposed conv has no padding and no dilation");
    if (s->axes == 1)
        return ggml_is_matrix(x) ? ggml_conv_transpose_1d(b->context, w, x, s->stride[0], 0, 1)
                                 : decline(b, "a transposed conv of one axis has no batch");
    return s->stride[0] == s->stride[1] ? ggml_conv_transpose_2d_p0(b->context, w, x, s->stride[0])
                                        : decline(b, "a transposed conv has one stride");
}

/* The convs that go through im2col round x to f16, so only an f16 conv takes them. */
static tensor forward_conv(builder *b, tensor x, tensor w, const sliding *s, bool is_depthwise) {
    if (w->type == GGML_TYPE_F16 && s->axes == 1 && is_depthwise && !ggml_is_matrix(x))
        return decline(b, "a depthwise conv of one axis has no batch");
    if (w->type == GGML_TYPE_F16 && s->axes == 1)
        return (is_depthwise ? ggml_conv_1d_dw : ggml_conv_1d)(b->context, w, x, s->stride[0],
                                                               s->pad[0], s->dilation[0]);
    static tensor (*const convs[2][2])(struct ggml_context *, tensor, tensor, int, int, int, int,
                                       int, int) = {{ggml_conv_2d_direct, ggml_conv_2d_dw_direct},
                                                    {ggml_conv_2d, ggml_conv_2d_dw}};
    return convs[w->type == GGML_TYPE_F16][is_depthwise](
        b->context, as_image(b, w, s->axes), as_image(b, x, s->axes), s->stride[0], s->stride[1],
        s->pad[0], s->pad[1], s->dilation[0], s->dilation[1]);
}

tensor build_conv(builder *b, const ls_plugin_node *node) {
    sliding s = sliding_of(node, node->result.ndim - 2);
    tensor x = packed(b, as_f32(b, parent_of(b, node, 0)));
    tensor w = packed(b, parent_of(b, node, 1));
    bool is_transposed = ls_plugin_integer(node, LS_KEY_TRANSPOSED, 0, false);
    int64_t groups = ls_plugin_integer(node, LS_KEY_GROUPS, 0, 1);
    int64_t outputs = node->result.shape[1];
    if (s.is_uneven)
        return decline(b, UNEVEN);
    if (groups > 1 && (is_transposed || groups != outputs || groups != x->ne[s.axes]))
        return decline(b, "only a depthwise conv has groups");
    tensor y = is_transposed ? transposed_conv(b, x, w, &s) : forward_conv(b, x, w, &s, groups > 1);
    if (y && node->parent_count > 2) {
        extents channels = {{1, 1, 1, 1}};
        channels.ne[s.axes] = outputs;
        y = ggml_add(b->context, shaped(b, y, extents_of(&node->result)),
                     shaped(b, as_f32(b, parent_of(b, node, 2)), channels));
    }
    return y ? as_result(b, y, node) : NULL;
}

tensor build_pool(builder *b, const ls_plugin_node *node) {
    sliding s = sliding_of(node, node->result.ndim - 2);
    enum ggml_op_pool op = node->op == LS_OP_MAX_POOL ? GGML_OP_POOL_MAX : GGML_OP_POOL_AVG;
    bool counts_pads = ls_plugin_integer(node, LS_KEY_COUNT_PADS, 0, false);
    tensor x = packed(b, parent_of(b, node, 0));
    if (s.is_uneven)
        return decline(b, UNEVEN);
    // The mean of ggml_pool_2d counts padding, and that of ggml_pool_1d does not.
    bool is_mean_of_padding = op == GGML_OP_POOL_AVG && s.is_padded;
    if (is_mean_of_padding && s.axes == 2 && !counts_pads)
        return decline(b, "a mean over two axes counts padding");
    if (s.axes == 1 && !(is_mean_of_padding && counts_pads))
        return as_result(b, ggml_pool_1d(b->context, x, op, s.window[0], s.stride[0], s.pad[0]),
                         node);
    return as_result(b,
                     ggml_pool_2d(b->context, as_image(b, x, s.axes), op, s.window[0], s.window[1],
                                  s.stride[0], s.stride[1], (float)s.pad[0], (float)s.pad[1]),
                     node);
}

tensor build_resize(builder *b, const ls_plugin_node *node) {
    int axes = node->result.ndim - 2;
    bool is_linear = ls_plugin_integer(node, LS_KEY_LINEAR, 0, false);
    int64_t coordinates = ls_plugin_integer(node, LS_KEY_COORDINATES, 0, LS_HALF_PIXEL);
    if (is_linear == (coordinates == LS_ASYMMETRIC))
        return decline(b, "it resizes to the nearest cell just if the coordinates are asymmetric");
    uint32_t mode = is_linear ? GGML_SCALE_MODE_BILINEAR : GGML_SCALE_MODE_NEAREST;
    if (coordinates == LS_ALIGN_CORNERS)
        mode |= GGML_SCALE_FLAG_ALIGN_CORNERS;
    tensor x = as_image(b, parent_of(b, node, 0), axes);
    extents e = extents_of(&node->result);
    return as_result(
        b,
        ggml_interpolate(b->context, x, e.ne[0], axes == 2 ? e.ne[1] : 1, x->ne[2], x->ne[3], mode),
        node);
}
