/* Describing one primitive, and running it. */
#pragma once

#include "plugins/onednn/builder.h"

enum {
    MOST_POST_OPS = 8,
};

typedef struct primitive {
    builder *b;
    const ls_plugin_node *node;
    const ls_plugin_node *last; /* Its last post-op, or else `node`. */
    bool is_row_major;          /* Its operands are to be copied, and not taken as they lie. */
    dnnl_primitive_attr_t attributes;
    dnnl_exec_arg_t *arguments;
    int argument_count;
    tensor addend; /* What the result must hold beforehand, for a sum post-op. */
    dnnl_primitive_desc_t descriptor;
} primitive;

primitive start_primitive(builder *b, const ls_plugin_node *node, bool is_row_major);

/* A parent's value. */
tensor operand(primitive *p, size_t parent);

/* The same with axes of extent 1 in front, since oneDNN broadcasts only between equal ranks. */
tensor raised_operand(primitive *p, size_t parent, int rank);

/* Makes `t` an argument, and returns its layout. */
layout pass(primitive *p, int argument, tensor t);

/* The same, but oneDNN chooses the layout, and `t` is then reordered. */
layout pass_in_any_layout(primitive *p, int argument, tensor t);

dnnl_post_ops_t new_post_ops(builder *b);
void append_binary(primitive *p, dnnl_post_ops_t post_ops, dnnl_alg_kind_t algorithm, tensor other);

/* The layout of the result, with these extents or else the node's. */
layout result_shaped(primitive *p, extents e);
layout result_layout(primitive *p);

/* Runs a described primitive, and returns the value of its last node. The result is written
 * straight into `output`, unless that is NULL or lies in another way. */
tensor run_primitive(primitive *p, const DLTensor *output);

/* Each of these passes the arguments of the node's primitive, and creates its descriptor. */
typedef dnnl_status_t describer(primitive *p);

/* In elementwise.c */
describer describe_eltwise, describe_binary, describe_clip, describe_select, describe_prelu;

/* In moves.c */
describer describe_reorder, describe_cast, describe_slice, describe_concat;
dnnl_status_t describe_copy(primitive *p, tensor from); /* into rows, of the node's type */

/* In scales.c */
describer describe_quantize, describe_dequantize;

/* Gives an argument the scales and any zero points of a quantize or a dequantize. Bit k of `mask`
 * says that they vary along its axis k. */
void pass_scales(primitive *p, int argument, const ls_plugin_node *node, int mask);

/* In products.c */
describer describe_matmul, describe_linear, describe_conv;

/* Declines the result of an integer product that F32 cannot hold, as it is documented to pass
 * through that type. */
void check_integer_sums(builder *b, const ls_plugin_node *node, tensor result);

/* In layers.c */
bool reduces_nothing(const builder *b, const ls_plugin_node *node); /* which oneDNN refuses */
describer describe_reduction, describe_softmax, describe_pool, describe_resize;
describer describe_row_norm, describe_group_norm, describe_batch_norm;
