/* How each family of composites is written as ONNX's own ops. */
#pragma once

#include "oracle/formats/onnx/exporter.h"

/* A composite with its operands, none of which is empty. */
typedef struct fused_node {
    ls_op op;
    const ls_attrs *attrs;
    const ls_shape *shape;
    size_t parent_count;
    const ls_shape *parent_shapes[LS_MOST_EXPANDED_PARENTS];
    const char *const *parents; /* Their names, which only `write` is given. */
} fused_node;

typedef struct fused_form {
    /* Returns the lowest opset that has a form of the node in F32, or 0 if none has. */
    int (*opset)(const fused_node *n);
    void (*write)(exporter *ex, const fused_node *n);
} fused_form;

extern const fused_form conv_form, pool_form, resize_form;
extern const fused_form last_axes_norm_form, batch_norm_form, group_norm_form;
extern const fused_form attention_form, rope_form, cross_entropy_form;

static inline bool fused_flag(const fused_node *n, ls_key key) {
    return n->attrs->of[key].integer != 0;
}

static inline float fused_word(const fused_node *n, ls_key key, float usual) {
    return ls_attrs_omit(n->attrs, key) ? usual : n->attrs->of[key].word;
}
