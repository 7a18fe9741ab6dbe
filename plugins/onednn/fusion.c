#include "plugins/onednn/fusion.h"

#include "plugins/onednn/cpu.h"
#include "plugins/onednn/elementwise.h"

static bool is_wide_float(const DLTensor *t) {
    return ls_plugin_is(t, LS_F32) || ls_plugin_is(t, LS_F16) || ls_plugin_is(t, LS_BF16);
}

static int parent_rank(const builder *b, const ls_plugin_node *node, size_t parent) {
    return parent_node(b, node, parent)->result.ndim;
}

/* A post-op's operand lines up with the primitive's result, so that must have the node's extents.
 */
static bool takes_post_ops(const builder *b, const ls_plugin_node *node) {
    switch (node->op) {
    case LS_OP_MATMUL:
    case LS_OP_LINEAR:
        return parent_rank(b, node, 0) > 1 && parent_rank(b, node, 1) > 1;
    case LS_OP_CONV:
        return true;
    case LS_OP_REDUCE_SUM:
    case LS_OP_REDUCE_MEAN:
    case LS_OP_REDUCE_MAX:
    case LS_OP_REDUCE_MIN:
        return node->keep && !reduces_nothing(b, node) && is_wide_float(&node->result);
    case LS_OP_LAYER_NORM:
    case LS_OP_RMS_NORM:
        return node->axis == node->result.ndim - 1 && node->axis > 0;
    case LS_OP_GROUP_NORM:
    case LS_OP_SOFTMAX:
    case LS_OP_LOG_SOFTMAX:
    case LS_OP_MAX_POOL:
    case LS_OP_AVG_POOL:
    case LS_OP_RESIZE:
        return is_wide_float(&node->result);
    default:
        return (is_eltwise(b, node) || binary_algorithm(node->op)) && is_wide_float(&node->result);
    }
}

/* Post-ops work in F32, so only the last node of a chain may convert to anything else. */
static bool ends_chain(const ls_plugin_node *node) {
    return node->op == LS_OP_QUANTIZE ||
           (node->op == LS_OP_CAST && !ls_plugin_is(&node->result, LS_F32));
}

static bool may_be_post_op(const builder *b, const ls_plugin_node *node, size_t parent) {
    if (node->op == LS_OP_QUANTIZE)
        return parent == 0 && node->parent_count == 2 && !ls_plugin_attr(node, LS_KEY_AXIS);
    bool commutes = node->op != LS_OP_SUB && node->op != LS_OP_DIV;
    return is_wide_float(&node->result) &&
           (binary_algorithm(node->op)
                ? parent == 0 || commutes
                : parent == 0 && (is_eltwise(b, node) || node->op == LS_OP_CAST));
}

static void plan_post_op(builder *b, size_t id) {
    const ls_plugin_node *node = b->call->graph->nodes[id];
    for (size_t i = 0; i < node->parent_count; i++) {
        const ls_plugin_node *parent = parent_node(b, node, i);
        node_state *before = parent_state(b, node, i);
        bool is_open = before->post_ops > 0
                           ? before->post_ops < MOST_POST_OPS && !ends_chain(parent)
                           : takes_post_ops(b, parent);
        if (is_open && before->readers == 1 && may_be_post_op(b, node, i) &&
            are_equal(extents_of(&parent->result), extents_of(&node->result))) {
            before->fused_into = node;
            b->states[id].post_ops = before->post_ops + 1;
            return;
        }
    }
}

/* Whether a factor is a dequantize with one scale, or one for each place on `axis`. */
static bool has_scales_along(const builder *b, const ls_plugin_node *node, size_t parent,
                             int axis) {
    const ls_plugin_node *factor = parent_node(b, node, parent);
    return factor->op == LS_OP_DEQUANTIZE && parent_state(b, node, parent)->readers == 1 &&
           ls_plugin_is(&factor->result, LS_F32) && factor->result.ndim > 1 &&
           (!ls_plugin_attr(factor, LS_KEY_AXIS) || factor->axis == axis);
}

static void plan_scales(builder *b, const ls_plugin_node *node) {
    bool is_conv = node->op == LS_OP_CONV;
    if (node->op != LS_OP_MATMUL && node->op != LS_OP_LINEAR && !is_conv)
        return;
    if (ls_plugin_integer(node, LS_KEY_TRANSPOSED, 0, false))
        return;
    bool are_last = node->op == LS_OP_MATMUL || ls_plugin_integer(node, LS_KEY_TRANS_W, 0, false);
    if (!has_scales_along(b, node, 1, are_last ? parent_rank(b, node, 1) - 1 : 0))
        return;
    bool has_integer_x = cpu_has_vnni() && has_scales_along(b, node, 0, -1);
    if (has_integer_x)
        parent_state(b, node, 0)->fused_into = node;
    if (has_integer_x || !is_conv)
        parent_state(b, node, 1)->fused_into = node;
}

void plan_fusions(builder *b) {
    for (size_t id = 0; id < b->call->graph->node_count; id++) {
        if (b->states[id].readers == 0)
            continue;
        plan_scales(b, b->call->graph->nodes[id]);
        plan_post_op(b, id);
    }
}

int list_chain(const builder *b, int64_t last, int64_t chain[MOST_POST_OPS + 1]) {
    int length = b->states[last].post_ops + 1;
    chain[length - 1] = last;
    for (int i = length - 1; i > 0; i--) {
        const ls_plugin_node *node = b->call->graph->nodes[chain[i]];
        chain[i - 1] = node->parents[parent_state(b, node, 0)->fused_into != node];
    }
    return length;
}

/* `y + f(x)` accumulates into a copy of y, as a residual connection does, and `f(x) + y` is a
 * binary post-op. */
static void append_pair(primitive *p, dnnl_post_ops_t post_ops, const ls_plugin_node *node) {
    size_t parent = parent_state(p->b, node, 0)->fused_into == node;
    tensor other = parent_state(p->b, node, parent)->value;
    if (node->op == LS_OP_ADD && parent == 0 && !p->addend &&
        type_of(&node->result) == type_of(&p->last->result) &&
        are_equal(extents_in(layout_of(other)), extents_of(&node->result))) {
        p->addend = other;
        check(p->b, dnnl_post_ops_append_sum(post_ops, 1, 0, dnnl_data_type_undef),
              "a sum post-op");
    } else {
        append_binary(p, post_ops, binary_algorithm(node->op), other);
    }
}

void add_post_ops(primitive *p, const int64_t *chain, int length) {
    builder *b = p->b;
    dnnl_post_ops_t post_ops = new_post_ops(b);
    p->last = b->call->graph->nodes[chain[length - 1]];
    for (int i = 1; i < length; i++) {
        const ls_plugin_node *node = b->call->graph->nodes[chain[i]];
        if (node->op == LS_OP_QUANTIZE) {
            pass_scales(p, DNNL_ARG_DST, node, 0);
        } else if (binary_algorithm(node->op)) {
            append_pair(p, post_ops, node);
        } else if (is_eltwise(b, node)) {
            eltwise e = eltwise_of(b, node);
            check(b, dnnl_post_ops_append_eltwise(post_ops, e.algorithm, e.alpha, e.beta),
                  "an eltwise post-op");
        }
    }
    check(b, dnnl_primitive_attr_set_post_ops(p->attributes, post_ops), "post-ops");
}
