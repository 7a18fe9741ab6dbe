#include "oracle/formats/onnx/export_fused.h"

#include "oracle/formats/onnx/fused_forms.h"
#include "oracle/formats/onnx/opsets.h"
#include "oracle/formats/onnx/types.h"

static int activation_opset(const fused_node *n) {
    if (n->op == LS_OP_CLIP && (n->parent_shapes[1]->rank > 0 || n->parent_shapes[2]->rank > 0))
        return 0;
    return n->op == LS_OP_GELU ? OPSET_GELU : OPSET_BASE;
}

static void write_activation(exporter *ex, const fused_node *n);

static const fused_form activation_form = {activation_opset, write_activation};

/* PyTorch too exports an x of any other rank as a MatMul and an Add. */
static int gemm_opset(const fused_node *n) {
    return n->shape->rank == 2 ? OPSET_BASE : 0;
}

static void write_gemm(exporter *ex, const fused_node *n) {
    bool has_bias = n->parent_count > 2 && fused_word(n, LS_KEY_BETA, 1) != 0;
    export_node(ex, "Gemm", n->parents, has_bias ? 3 : 2);
    if (!ls_attrs_omit(n->attrs, LS_KEY_ALPHA))
        export_word_attribute(ex, "alpha", n->attrs->of[LS_KEY_ALPHA].word);
    if (has_bias && !ls_attrs_omit(n->attrs, LS_KEY_BETA))
        export_word_attribute(ex, "beta", n->attrs->of[LS_KEY_BETA].word);
    if (fused_flag(n, LS_KEY_TRANS_X))
        export_integer_attribute(ex, "transA", 1);
    if (!fused_flag(n, LS_KEY_TRANS_W))
        export_integer_attribute(ex, "transB", 1);
}

static const fused_form gemm_form = {gemm_opset, write_gemm};

/* A composite that is not listed is always exported as its steps. */
static const struct {
    const fused_form *form;
    bool is_late_for_bf16; /* The op takes bf16 only from OPSET_BF16. */
    const char *activation;
} rows[LS_OP_TOTAL] = {
    [LS_OP_GELU] = {&activation_form, false, "Gelu"},
    [LS_OP_CLIP] = {&activation_form, false, "Clip"},
    [LS_OP_PRELU] = {&activation_form, false, "PRelu"},
    [LS_OP_ELU] = {&activation_form, true, "Elu"},
    [LS_OP_SOFTPLUS] = {&activation_form, true, "Softplus"},
    [LS_OP_HARD_SIGMOID] = {&activation_form, true, "HardSigmoid"},
    [LS_OP_HARD_SWISH] = {&activation_form, true, "HardSwish"},
    [LS_OP_LINEAR] = {&gemm_form},
    [LS_OP_CONV] = {&conv_form, true},
    [LS_OP_MAX_POOL] = {&pool_form, true},
    [LS_OP_AVG_POOL] = {&pool_form, true},
    [LS_OP_RESIZE] = {&resize_form},
    [LS_OP_LAYER_NORM] = {&last_axes_norm_form},
    [LS_OP_RMS_NORM] = {&last_axes_norm_form},
    [LS_OP_BATCH_NORM] = {&batch_norm_form},
    [LS_OP_GROUP_NORM] = {&group_norm_form, true},
    [LS_OP_ATTENTION] = {&attention_form},
    [LS_OP_ROPE] = {&rope_form},
    [LS_OP_CROSS_ENTROPY] = {&cross_entropy_form},
};

static void write_activation(exporter *ex, const fused_node *n) {
    export_node(ex, rows[n->op].activation, n->parents, n->parent_count);
    if (n->op == LS_OP_GELU && fused_flag(n, LS_KEY_APPROXIMATE))
        export_text_attribute(ex, "approximate", "tanh");
    if (n->op == LS_OP_ELU)
        export_word_attribute(ex, "alpha", fused_word(n, LS_KEY_ALPHA, 1));
    if (n->op == LS_OP_HARD_SIGMOID) {
        export_word_attribute(ex, "alpha", fused_word(n, LS_KEY_ALPHA, 0x1.555556p-3F)); // 1 / 6
        export_word_attribute(ex, "beta", fused_word(n, LS_KEY_BETA, 0.5F));
    }
}

static fused_node fused_node_of(const ls_graph *graph, const ls_node *node,
                                const char *const *parents) {
    fused_node n = {node->op, &node->attrs, &node->shape, node->parents.length, .parents = parents};
    for (size_t i = 0; i < n.parent_count; i++)
        n.parent_shapes[i] = &graph->nodes[ls_graph_operand(graph, node, i)].shape;
    return n;
}

/* None of the ops takes an 8-bit float, and ONNX does not say what they make of an empty tensor. */
int fused_opset(const ls_graph *graph, const ls_node *node) {
    if (!rows[node->op].form || ls_types_have(ONNX_FLOAT8, node->shape.type) ||
        ls_shape_count(&node->shape) == 0)
        return 0;
    fused_node n = fused_node_of(graph, node, NULL);
    for (size_t i = 0; i < n.parent_count; i++)
        if (ls_shape_count(n.parent_shapes[i]) == 0)
            return 0;
    int opset = rows[node->op].form->opset(&n);
    bool is_late = node->shape.type == LS_BF16 && rows[node->op].is_late_for_bf16;
    return is_late && opset > 0 && opset < OPSET_BF16 ? OPSET_BF16 : opset;
}

void export_fused(exporter *ex, const ls_graph *graph, const ls_node *node,
                  const char *const *parents) {
    fused_node n = fused_node_of(graph, node, parents);
    rows[node->op].form->write(ex, &n);
}
