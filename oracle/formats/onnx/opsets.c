#include "oracle/formats/onnx/opsets.h"

#include "oracle/formats/onnx/export_fused.h"
#include "oracle/formats/onnx/types.h"
#include "oracle/support/status.h"

#include <stdlib.h>

static bool is_float8(ls_type type) {
    return ls_types_have(ONNX_FLOAT8, type);
}

static bool has_scales(ls_op op) {
    return op == LS_OP_QUANTIZE || op == LS_OP_DEQUANTIZE;
}

/* Opset 19 has a Reshape of 8-bit floats too, but ONNX Runtime runs it only from 21. */
static bool is_reshape_or_transpose(ls_op op) {
    return op == LS_OP_RESHAPE || op == LS_OP_FLATTEN || op == LS_OP_SWAP || op == LS_OP_PERMUTE;
}

static const ls_node *parent_of(const ls_graph *graph, const ls_node *node, size_t index) {
    return &graph->nodes[ls_graph_operand(graph, node, index)];
}

/* Most ops got their types other than F32 late, and a Reshape its empty shapes. */
static int opset_up_to_base(const ls_graph *graph, const ls_node *node) {
    ls_op op = node->op;
    ls_type type = ls_op_is_source(op) ? node->shape.type : ls_operand_type(graph, node);
    bool only_moves =
        ls_op_is_source(op) || ls_op_moves(op) || op == LS_OP_CAST || op == LS_OP_DETACH;
    if ((type != LS_F32 && !only_moves) || type == LS_BF16 || node->shape.type == LS_BF16 ||
        ls_shape_count(&node->shape) == 0 || has_scales(op) || op == LS_OP_LAYER_NORM ||
        op == LS_OP_HARD_SWISH || (op == LS_OP_SCATTER && node->attrs.of[LS_KEY_ADD].integer))
        return OPSET_BASE;
    bool is_inner_softmax = ls_ops[op].rule == LS_RULE_NORMALISE &&
                            (node->attrs.of[LS_KEY_AXIS].integer + 1) % node->shape.rank != 0;
    return is_inner_softmax || op == LS_OP_LESS_EQUAL || op == LS_OP_RELU_BACKWARD ||
                   op == LS_OP_RESIZE || op == LS_OP_CROSS_ENTROPY
               ? OPSET_AXIS_ALONE
               : OPSET_OLDEST;
}

int opset_for_node(const ls_graph *graph, const ls_node *node) {
    ls_op op = node->op;
    ls_type type = node->shape.type;
    int fused = fused_opset(graph, node);
    if (fused > 0)
        return fused > OPSET_BASE ? fused : opset_up_to_base(graph, node);
    if ((op == LS_OP_ROUND || op == LS_OP_SIN || op == LS_OP_COS) && type == LS_BF16)
        return OPSET_BF16;
    if (op == LS_OP_PAD && node->attrs.of[LS_KEY_MODE].integer == LS_PAD_WRAP)
        return OPSET_WRAP;
    if (has_scales(op) && !ls_attrs_omit(&node->attrs, LS_KEY_BLOCK))
        return OPSET_BLOCKS;
    if (is_float8(type) &&
        (is_reshape_or_transpose(op) || (op == LS_OP_QUANTIZE && node->parents.length < 3)))
        return OPSET_BLOCKS;
    bool has_narrow_scale = has_scales(op) && parent_of(graph, node, 1)->shape.type != LS_F32;
    // A quantize whose x and scale differ in type is exported in F32.
    if (op == LS_OP_QUANTIZE)
        has_narrow_scale &=
            parent_of(graph, node, 0)->shape.type == parent_of(graph, node, 1)->shape.type;
    return is_float8(type) || has_narrow_scale ? OPSET_FLOAT8 : opset_up_to_base(graph, node);
}

int ir_version_for_opset(int opset) {
    if (opset >= OPSET_TRANSFORMERS)
        return opset >= OPSET_CAUSAL_MASK ? 12 : 11;
    return opset >= OPSET_BLOCKS ? 10 : opset >= OPSET_FLOAT8 ? 9 : 8;
}

ls_type exported_type(ls_op op, ls_type type) {
    bool takes_float8 =
        op == LS_OP_CAST || op == LS_OP_DETACH || is_reshape_or_transpose(op) || has_scales(op);
    if (is_float8(type) && !takes_float8)
        return LS_F32;
    if ((type == LS_U8 && (op == LS_OP_NEG || op == LS_OP_RELU)) ||
        ((type == LS_U8 || type == LS_I8) && (op == LS_OP_REDUCE_SUM || op == LS_OP_CUMSUM)))
        return LS_I32;
    return type;
}

static bool is_const_of_zeros(const case_node *node) {
    if (node->op != LS_OP_CONST)
        return false;
    ls_shape shape = source_shape(node);
    int64_t count = ls_shape_count(&shape);
    if (count > CASE_MAX_LISTED)
        return false;
    float *cells = required(calloc((size_t)count + 1, sizeof *cells));
    source_fill(node, count, 0, cells);
    int64_t zeros = 0;
    while (zeros < count && ls_word_of(cells[zeros]) == 0)
        zeros++;
    free(cells);
    return zeros == count;
}

/* ONNX expects the zero point of an i32 or of an 8-bit float to be 0, and runtimes rely on that. */
static bool has_unusual_zero_point(const case_node *node, const instance *built) {
    if (!has_scales(node->op) || node->parents.length < 3)
        return false;
    int64_t zero = node->parents.items[2];
    ls_type type = ls_graph_node(built->graph, zero)->shape.type;
    return type != LS_I8 && type != LS_U8 && !is_const_of_zeros(&built->c->nodes[zero]);
}

bool is_exported_as_steps(const instance *built, size_t id) {
    const case_node *node = &built->c->nodes[id];
    if (node->op == LS_OP_GRADIENT)
        return true;
    if (has_scales(node->op))
        return has_unusual_zero_point(node, built);
    return ls_ops[node->op].expand &&
           fused_opset(built->graph, ls_graph_node(built->graph, (int64_t)id)) == 0;
}
