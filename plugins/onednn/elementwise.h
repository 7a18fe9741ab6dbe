/* The algorithms of elementwise ops, which serve as primitives and as post-ops. */
#pragma once

#include "plugins/onednn/builder.h"

typedef struct eltwise {
    dnnl_alg_kind_t algorithm;
    float alpha, beta;
} eltwise;

/* dnnl_alg_kind_undef for an op of another kind. */
dnnl_alg_kind_t binary_algorithm(ls_op op);

/* A clip is one only if each of its limits is a single number. */
bool is_eltwise(const builder *b, const ls_plugin_node *node);
eltwise eltwise_of(builder *b, const ls_plugin_node *node);
