/* How the window of a convolution or a pool moves, in oneDNN's terms. */
#pragma once

#include "plugins/onednn/builder.h"

typedef struct sliding {
    int axes;
    dnnl_dims_t stride, gaps, before, after; /* The gaps are the dilation, less 1. */
} sliding;

static inline sliding sliding_of(const ls_plugin_node *node) {
    sliding s = {node->result.ndim - 2};
    for (size_t i = 0; i < (size_t)s.axes; i++) {
        s.stride[i] = ls_plugin_integer(node, LS_KEY_STRIDE, i, 1);
        s.gaps[i] = ls_plugin_integer(node, LS_KEY_DILATION, i, 1) - 1;
        s.before[i] = ls_plugin_integer(node, LS_KEY_PADS, i, 0);
        s.after[i] = ls_plugin_integer(node, LS_KEY_PADS, i + (size_t)s.axes, 0) -
                     ls_plugin_integer(node, LS_KEY_OUTPUT_PADS, i, 0);
    }
    return s;
}
