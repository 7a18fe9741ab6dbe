/* The algorithms of elementwise ops, which serve as primitives and as post-ops. */
#pragma once

#include "plugins/onednn/builder.h"

typedef struct eltwise {
    dnnl_alg_kind_t algorithm;
    float alpha, beta;
} eltwise;

/* Each gives dnnl_alg_kind_undef for an op that is not of its kind. */
dnnl_alg_kind_t eltwise_algorithm(ls_op op);
dnnl_alg_kind_t binary_algorithm(ls_op op);

eltwise eltwise_of(builder *b, const ls_plugin_node *node);
