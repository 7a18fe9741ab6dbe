#include "plugins/onednn/elementwise.h"

#include "plugins/onednn/primitive.h"

#include <math.h>

static const eltwise eltwises[] = {
    [LS_OP_NEG] = {dnnl_eltwise_linear, -1, -0.0F},
    [LS_OP_RELU] = {dnnl_eltwise_relu},
    [LS_OP_ABS] = {dnnl_eltwise_abs},
    [LS_OP_SQRT] = {dnnl_eltwise_sqrt},
    [LS_OP_EXP] = {dnnl_eltwise_exp},
    [LS_OP_LOG] = {dnnl_eltwise_log},
    [LS_OP_TANH] = {dnnl_eltwise_tanh},
    [LS_OP_SIGMOID] = {dnnl_eltwise_logistic},
    [LS_OP_ROUND] = {dnnl_eltwise_round},
    [LS_OP_POW] = {dnnl_eltwise_pow, 1},
    [LS_OP_CLIP] = {dnnl_eltwise_clip},
    [LS_OP_SILU] = {dnnl_eltwise_swish, 1},
    [LS_OP_GELU] = {dnnl_eltwise_gelu_erf},
    [LS_OP_ELU] = {dnnl_eltwise_elu, 1},
    [LS_OP_SOFTPLUS] = {dnnl_eltwise_soft_relu, 1},
    [LS_OP_HARD_SIGMOID] = {dnnl_eltwise_hardsigmoid, 1.0F / 6, 0.5F},
    [LS_OP_HARD_SWISH] = {dnnl_eltwise_hardswish, 1.0F / 6, 0.5F},
};

static const dnnl_alg_kind_t binaries[] = {
    [LS_OP_ADD] = dnnl_binary_add,       [LS_OP_SUB] = dnnl_binary_sub,
    [LS_OP_MUL] = dnnl_binary_mul,       [LS_OP_DIV] = dnnl_binary_div,
    [LS_OP_MAX] = dnnl_binary_max,       [LS_OP_MIN] = dnnl_binary_min,
    [LS_OP_EQUAL] = dnnl_binary_eq,      [LS_OP_LESS] = dnnl_binary_lt,
    [LS_OP_LESS_EQUAL] = dnnl_binary_le,
};

static bool is_number(const builder *b, const ls_plugin_node *node, size_t parent) {
    return ls_plugin_count(&parent_node(b, node, parent)->result) == 1;
}

bool is_eltwise(const builder *b, const ls_plugin_node *node) {
    if (node->op == LS_OP_CLIP)
        return is_number(b, node, 1) && is_number(b, node, 2);
    return node->op < sizeof eltwises / sizeof *eltwises && eltwises[node->op].algorithm;
}

dnnl_alg_kind_t binary_algorithm(ls_op op) {
    return op < sizeof binaries / sizeof *binaries ? binaries[op] : dnnl_alg_kind_undef;
}

static float number_in(builder *b, const ls_plugin_node *node, size_t parent) {
    if (!is_number(b, node, parent))
        decline(b, "an exponent is one number");
    return *(float *)cells_of(converted(b, parent_state(b, node, parent)->value, dnnl_f32));
}

eltwise eltwise_of(builder *b, const ls_plugin_node *node) {
    eltwise e = eltwises[node->op];
    e.alpha = ls_plugin_word(node, LS_KEY_ALPHA, e.alpha);
    e.beta = ls_plugin_word(node, LS_KEY_BETA, e.beta);
    if (ls_plugin_integer(node, LS_KEY_APPROXIMATE, 0, false))
        e.algorithm = dnnl_eltwise_gelu_tanh;
    if (node->parent_count > 1)
        e.beta = number_in(b, node, node->parent_count - 1);
    if (node->op == LS_OP_CLIP)
        e.alpha = number_in(b, node, 1);
    if (node->op == LS_OP_CLIP && !islessequal(e.alpha, e.beta))
        decline(b, "the limits of a clip are in order");
    // oneDNN's elu is defined with a product at 0, where ours has none.
    if (node->op == LS_OP_ELU && !isfinite(e.alpha))
        decline(b, "the alpha of an elu is finite");
    return e;
}

dnnl_status_t describe_eltwise(primitive *p) {
    eltwise e = eltwise_of(p->b, p->node);
    layout x = pass(p, DNNL_ARG_SRC, raised_operand(p, 0, extents_of(&p->node->result).rank));
    return dnnl_eltwise_forward_primitive_desc_create(
        &p->descriptor, p->b->engine, dnnl_forward_inference, e.algorithm, x, result_layout(p),
        e.alpha, e.beta, p->attributes);
}

static dnnl_status_t describe_pair(primitive *p, dnnl_alg_kind_t algorithm) {
    int rank = extents_of(&p->node->result).rank;
    layout left = pass(p, DNNL_ARG_SRC_0, raised_operand(p, 0, rank));
    layout right = pass(p, DNNL_ARG_SRC_1, raised_operand(p, 1, rank));
    return dnnl_binary_primitive_desc_create(&p->descriptor, p->b->engine, algorithm, left, right,
                                             result_layout(p), p->attributes);
}

dnnl_status_t describe_binary(primitive *p) {
    return describe_pair(p, binary_algorithm(p->node->op));
}

/* A maximum, with the minimum as its post-op. */
dnnl_status_t describe_clip(primitive *p) {
    dnnl_post_ops_t post_ops = new_post_ops(p->b);
    append_binary(p, post_ops, dnnl_binary_min, operand(p, 2));
    check(p->b, dnnl_primitive_attr_set_post_ops(p->attributes, post_ops), "post-ops");
    return describe_pair(p, dnnl_binary_max);
}

/* The condition must lie as the first branch does. */
dnnl_status_t describe_select(primitive *p) {
    p->is_row_major = true;
    layout condition = pass(p, DNNL_ARG_SRC_2, operand(p, 0));
    layout left = pass(p, DNNL_ARG_SRC_0, operand(p, 1));
    layout right = pass(p, DNNL_ARG_SRC_1, operand(p, 2));
    return dnnl_binary_primitive_desc_create_v2(&p->descriptor, p->b->engine, dnnl_binary_select,
                                                left, right, condition, result_layout(p),
                                                p->attributes);
}

dnnl_status_t describe_prelu(primitive *p) {
    layout x = pass(p, DNNL_ARG_SRC, operand(p, 0));
    tensor slopes = raised_operand(p, 1, extents_in(x).rank);
    return dnnl_prelu_forward_primitive_desc_create(
        &p->descriptor, p->b->engine, dnnl_forward_inference, x,
        pass_in_any_layout(p, DNNL_ARG_WEIGHTS, slopes), result_layout(p), p->attributes);
}
