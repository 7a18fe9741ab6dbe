/* Convolutions, pools and resizing, on one or two spatial axes. */
#include "plugins/xnnpack/builder.h"

#include <math.h>
#include <string.h>

/* How a window slides along one axis. */
typedef struct sliding {
    uint32_t extent, places, window, stride, dilation, before, after, output_pad;
} sliding;

/* `from_end` is 1 for the width and 2 for the height, which is one row if the node has none. */
static sliding sliding_of(const builder *b, const ls_plugin_node *node, int from_end) {
    int rank = node->result.ndim, axis = rank - from_end;
    if (axis < 2)
        return (sliding){1, 1, 1, 1, 1, 0, 0, 0};
    size_t item = (size_t)axis - 2;
    return (sliding){
        (uint32_t)parent_shape(b, 0)->shape[axis],
        (uint32_t)node->result.shape[axis],
        (uint32_t)(node->op == LS_OP_CONV ? parent_shape(b, 1)->shape[axis]
                                          : ls_plugin_integer(node, LS_KEY_WINDOW, item, 1)),
        (uint32_t)ls_plugin_integer(node, LS_KEY_STRIDE, item, 1),
        (uint32_t)ls_plugin_integer(node, LS_KEY_DILATION, item, 1),
        (uint32_t)ls_plugin_integer(node, LS_KEY_PADS, item, 0),
        (uint32_t)ls_plugin_integer(node, LS_KEY_PADS, item + (size_t)rank - 2, 0),
        (uint32_t)ls_plugin_integer(node, LS_KEY_OUTPUT_PADS, item, 0),
    };
}

/* The weights, taken as `count` matrices that are each transposed. */
static uint32_t filter_value(builder *b, const size_t extents[4], size_t count, size_t rows) {
    const DLTensor *w = parent_shape(b, 1);
    void *cells = allocate(b, bytes_of(w));
    if (cells)
        transpose(cells, parent_cells(b, 1), sizeof(float), count, rows,
                  (size_t)ls_plugin_count(w) / count / rows);
    return float_value(b, 4, extents, cells);
}

static uint32_t zeros_value(builder *b, size_t count) {
    void *cells = allocate(b, count * sizeof(float));
    return float_value(b, 1, &count, cells ? memset(cells, 0, count * sizeof(float)) : NULL);
}

outcome define_conv(builder *b, const ls_plugin_node *node) {
    sliding h = sliding_of(b, node, 2), w = sliding_of(b, node, 1);
    if (h.output_pad >= h.stride || w.output_pad >= w.stride)
        return decline(b, "a transposed conv adds fewer cells than its stride");
    uint32_t groups = (uint32_t)ls_plugin_integer(node, LS_KEY_GROUPS, 0, 1);
    size_t outputs = (size_t)node->result.shape[1];
    size_t group_inputs = (size_t)parent_shape(b, 0)->shape[1] / groups;
    const size_t filter[] = {outputs, h.window, w.window, group_inputs};
    uint32_t x = parent_value(b, 0), bias = bias_value(b, outputs), y = result_value(b);
    if (ls_plugin_integer(node, LS_KEY_TRANSPOSED, 0, false))
        return xnn_define_deconvolution_2d(
            b->subgraph, h.before, w.after, h.after, w.before, h.output_pad, w.output_pad, h.window,
            w.window, h.stride, w.stride, h.dilation, w.dilation, groups, group_inputs,
            outputs / groups, -INFINITY, INFINITY, x, filter_value(b, filter, groups, group_inputs),
            bias, y, 0);
    if (groups > 1 && group_inputs == 1)
        return xnn_define_depthwise_convolution_2d(
            b->subgraph, h.before, w.after, h.after, w.before, h.window, w.window, h.stride,
            w.stride, h.dilation, w.dilation, (uint32_t)(outputs / groups), groups, -INFINITY,
            INFINITY, x, filter_value(b, (size_t[]){1, h.window, w.window, outputs}, 1, outputs),
            bias, y, 0);
    // Only for this node does the header not say that the bias may be left out.
    return xnn_define_convolution_2d(b->subgraph, h.before, w.after, h.after, w.before, h.window,
                                     w.window, h.stride, w.stride, h.dilation, w.dilation, groups,
                                     group_inputs, outputs / groups, -INFINITY, INFINITY, x,
                                     filter_value(b, filter, outputs, group_inputs),
                                     node->parent_count > 2 ? bias : zeros_value(b, outputs), y, 0);
}

/* Padding takes no part in a pool, so more of it stands for the overhang of `ceil=1`. */
static sliding with_overhang(sliding s) {
    uint32_t end = (s.places - 1) * s.stride + (s.window - 1) * s.dilation + 1;
    if (end > s.before + s.extent + s.after)
        s.after = end - s.before - s.extent;
    return s;
}

static bool is_padded(sliding s) {
    return s.before > 0 || s.after > 0;
}

outcome define_pool(builder *b, const ls_plugin_node *node) {
    sliding h = sliding_of(b, node, 2), w = sliding_of(b, node, 1);
    if (ls_plugin_integer(node, LS_KEY_COUNT_PADS, 0, false) && (is_padded(h) || is_padded(w)))
        return decline(b, "a mean does not count padding");
    if (h.window == 1 && w.window == 1)
        return decline(b, "a pool's window has more than one cell");
    h = with_overhang(h);
    w = with_overhang(w);
    uint32_t x = parent_value(b, 0), y = result_value(b);
    if (node->op == LS_OP_MAX_POOL)
        return xnn_define_max_pooling_2d(b->subgraph, h.before, w.after, h.after, w.before,
                                         h.window, w.window, h.stride, w.stride, h.dilation,
                                         w.dilation, -INFINITY, INFINITY, x, y, 0);
    if (h.window == h.extent && w.window == w.extent && !is_padded(h) && !is_padded(w))
        return xnn_define_global_average_pooling_2d(b->subgraph, -INFINITY, INFINITY, x, y, 0);
    return xnn_define_average_pooling_2d(b->subgraph, h.before, w.after, h.after, w.before,
                                         h.window, w.window, h.stride, w.stride, -INFINITY,
                                         INFINITY, x, y, 0);
}

outcome define_resize(builder *b, const ls_plugin_node *node) {
    static const uint32_t flags[] = {[LS_HALF_PIXEL] = 0,
                                     [LS_ASYMMETRIC] = XNN_FLAG_TENSORFLOW_LEGACY_MODE,
                                     [LS_ALIGN_CORNERS] = XNN_FLAG_ALIGN_CORNERS};
    if (!ls_plugin_integer(node, LS_KEY_LINEAR, 0, false))
        return decline(b, "it resizes only linearly");
    return xnn_define_static_resize_bilinear_2d(
        b->subgraph, sliding_of(b, node, 2).places, sliding_of(b, node, 1).places,
        parent_value(b, 0), result_value(b),
        flags[ls_plugin_integer(node, LS_KEY_COORDINATES, 0, LS_HALF_PIXEL)]);
}
