/* Each of our ops in terms of ONNX's. */
#include "oracle/formats/onnx/export.h"
#include "oracle/formats/onnx/export_fused.h"
#include "oracle/formats/onnx/export_indexing.h"
#include "oracle/formats/onnx/exporter.h"
#include "oracle/formats/onnx/opsets.h"

#include "lib/ref/cell.h"
#include "lib/ref/shape_ops.h"

#include <assert.h>

/* ONNX can neither compare bits nor fix an order of additions, so `matches` and `sum` have no form.
 */
bool onnx_can_export(ls_op op) {
    return op != LS_OP_MATCHES && op != LS_OP_SUM;
}

/* ONNX saturates on the way to an 8-bit float, unless it is told not to. */
static const char *export_cast(exporter *ex, const char *x, ls_type type) {
    const char *result = EXPORT(ex, "Cast", x);
    export_integer_attribute(ex, "to", onnx_number_of_type(type));
    if (ls_types_have(ONNX_FLOAT8, type))
        export_integer_attribute(ex, "saturate", 0);
    return result;
}

static void export_choice(exporter *ex, ls_op op, const char *l, const char *r) {
    if (op == LS_OP_RELU_BACKWARD) {
        const char *zero = export_word(ex, 0);
        EXPORT(ex, "Where", EXPORT(ex, "LessOrEqual", l, zero), zero, r);
        return;
    }
    const char *negated = EXPORT(ex, "Neg", l);
    const char *is_one = EXPORT(ex, "Equal", r, export_word(ex, 1));
    EXPORT(ex, "Where", is_one, negated, export_word(ex, 0));
}

/* In ONNX an empty list of axes means all axes, so a reduction over no axes is exported as an
 * equivalent elementwise op. A mean of no terms, which ONNX leaves undefined, is exported as a sum
 * divided by 0. */
static void export_reduction(exporter *ex, const ls_node *node, const ls_shape *from,
                             const char *x) {
    ls_list axes = node->attrs.of[LS_KEY_AXES].list;
    ls_shape scalar = {.type = from->type};
    bool is_mean = node->op == LS_OP_REDUCE_MEAN;
    if (axes.length == 0 && !ls_attrs_omit(&node->attrs, LS_KEY_AXES)) {
        if (is_mean || node->op == LS_OP_REDUCE_SUM)
            EXPORT(ex, "Add", x, export_zeros(ex, &scalar));
        else
            EXPORT(ex, "Max", x, x);
        return;
    }
    bool has_no_terms = is_mean && ls_shape_count(from) == 0 && ls_shape_count(&node->shape) > 0;
    ls_op op = has_no_terms ? LS_OP_REDUCE_SUM : node->op;
    bool takes_input =
        ex->opset >= (op == LS_OP_REDUCE_SUM ? OPSET_AXIS_ALONE : OPSET_AXES_AS_INPUTS);
    const char *result = takes_input && axes.length > 0
                             ? EXPORT(ex, ls_ops[op].onnx, x, export_integers(ex, axes))
                             : EXPORT(ex, ls_ops[op].onnx, x);
    if (!takes_input && axes.length > 0)
        export_list_attribute(ex, "axes", axes);
    export_integer_attribute(ex, "keepdims", node->attrs.of[LS_KEY_KEEP].integer);
    if (has_no_terms)
        EXPORT(ex, "Div", result, export_zeros(ex, &scalar));
}

static void export_transpose(exporter *ex, const ls_node *node, const char *x) {
    int rank = node->shape.rank;
    int64_t order[LS_MAX_RANK];
    ls_ref_resolve_order(node->op, &node->attrs, rank, order);
    EXPORT(ex, "Transpose", x);
    if (rank > 0)
        export_list_attribute(ex, "perm", (ls_list){(size_t)rank, order});
}

/* ONNX, Python and the runtimes differ about bounds past the ends, so none is written. */
static void export_slice(exporter *ex, const ls_node *node, const ls_shape *from, const char *x) {
    const ls_attrs *attrs = &node->attrs;
    int64_t axis = ls_ref_axis(attrs->of[LS_KEY_AXIS].integer, from->rank);
    int64_t count = node->shape.extents[axis];
    int64_t start;
    int64_t step;
    ls_ref_resolve_slice(attrs, from, &node->shape, &start, &step);
    int64_t stop = count > 0 ? start + (count - 1) * step + (step > 0 ? 1 : -1) : 0;
    const int64_t values[] = {start, stop < 0 ? INT64_MIN : stop, axis, step};
    const char *inputs[5] = {x};
    for (size_t i = 0; i < 4; i++)
        inputs[1 + i] = export_integers(ex, (ls_list){1, &values[i]});
    export_node(ex, "Slice", inputs, 5);
}

static void export_plain(exporter *ex, const ls_node *node, const char *const *parents) {
    export_node(ex, ls_ops[node->op].onnx, parents, node->parents.length);
    if (ls_op_takes(node->op, LS_KEY_AXIS))
        export_integer_attribute(ex, "axis", node->attrs.of[LS_KEY_AXIS].integer);
}

/* Before opset 23, x and its scale have one type. F32 holds both exactly. The type of the result is
 * that of the zero point, and u8 if there is none. An 8-bit float is given none, since adding one
 * would lose the sign of a zero. */
static void export_quantize(exporter *ex, const ls_node *node, const ls_shape *x,
                            const ls_shape *scale, const char *const *parents) {
    ls_type type = node->shape.type;
    size_t count = node->parents.length;
    const char *inputs[] = {parents[0], parents[1], count > 2 ? parents[2] : NULL};
    if (x->type != scale->type && x->type != LS_F32)
        inputs[0] = export_cast(ex, inputs[0], LS_F32);
    if (x->type != scale->type && scale->type != LS_F32)
        inputs[1] = export_cast(ex, inputs[1], LS_F32);
    if (count == 2 && type == LS_I8) {
        ls_shape zero = *scale;
        zero.type = type;
        inputs[count++] = export_zeros(ex, &zero);
    }
    export_node(ex, "QuantizeLinear", inputs, count);
    if (count == 2 && type != LS_U8)
        export_integer_attribute(ex, "output_dtype", onnx_number_of_type(type));
}

static void export_scaled(exporter *ex, const ls_node *node, const ls_shape *x,
                          const ls_shape *scale, const char *const *parents) {
    if (node->op == LS_OP_QUANTIZE)
        export_quantize(ex, node, x, scale, parents);
    else
        export_node(ex, "DequantizeLinear", parents, node->parents.length);
    if (!ls_attrs_omit(&node->attrs, LS_KEY_AXIS))
        export_integer_attribute(ex, "axis", node->attrs.of[LS_KEY_AXIS].integer);
    if (!ls_attrs_omit(&node->attrs, LS_KEY_BLOCK))
        export_integer_attribute(ex, "block_size", node->attrs.of[LS_KEY_BLOCK].integer);
}

/* `first` is the first parent's shape, with the type that the op is exported in. */
static void export_primitive(exporter *ex, const ls_node *node, const ls_shape *first,
                             const char *const *parents) {
    ls_list extents = ls_shape_as_list(&node->shape);
    switch (ls_ops[node->op].rule) {
    case LS_RULE_ELEMENTWISE:
        if (ls_ops[node->op].onnx)
            export_plain(ex, node, parents);
        else if (node->op == LS_OP_CAST)
            export_cast(ex, parents[0], node->shape.type);
        else
            export_choice(ex, node->op, parents[0], parents[1]);
        break;
    case LS_RULE_MATMUL:
        if (first->type == LS_I8 || first->type == LS_U8)
            EXPORT(ex, "MatMulInteger", parents[0], parents[1]);
        else
            export_plain(ex, node, parents);
        break;
    case LS_RULE_CONCAT:
    case LS_RULE_NORMALISE:
        export_plain(ex, node, parents);
        break;
    case LS_RULE_REDUCE:
        export_reduction(ex, node, first, parents[0]);
        break;
    case LS_RULE_BROADCAST:
        EXPORT(ex, "Expand", parents[0], export_integers(ex, extents));
        break;
    case LS_RULE_RESHAPE:
    case LS_RULE_FLATTEN:
        export_reshape(ex, parents[0], &node->shape);
        break;
    case LS_RULE_SWAP:
    case LS_RULE_PERMUTE:
        export_transpose(ex, node, parents[0]);
        break;
    case LS_RULE_SLICE:
        export_slice(ex, node, first, parents[0]);
        break;
    case LS_RULE_WINDOWS:
        export_windows(ex, node, first, parents[0]);
        break;
    case LS_RULE_PAD:
        export_pad(ex, node, first, parents);
        break;
    case LS_RULE_GATHER:
        export_gather(ex, node, first, parents);
        break;
    case LS_RULE_SCATTER:
        export_scatter(ex, node, parents);
        break;
    case LS_RULE_LOCATE:
        EXPORT(ex, node->op == LS_OP_ARGMAX ? "ArgMax" : "ArgMin", parents[0]);
        export_integer_attribute(ex, "axis", node->attrs.of[LS_KEY_AXIS].integer);
        export_integer_attribute(ex, "keepdims", node->attrs.of[LS_KEY_KEEP].integer);
        break;
    case LS_RULE_SCAN:
        EXPORT(ex, "CumSum", parents[0], export_integer(ex, node->attrs.of[LS_KEY_AXIS].integer));
        break;
    case LS_RULE_SOURCE:
    case LS_RULE_SCALAR:
    case LS_RULE_COMPOSITE:
        assert(false); // These ops were refused or expanded.
    }
}

void export_op(exporter *ex, const ls_graph *graph, const ls_node *node, const char **parents) {
    size_t typed = ls_op_typed_parent(node->op);
    ls_shape first = graph->nodes[ls_graph_operand(graph, node, typed)].shape;
    if (fused_opset(graph, node) > 0) {
        export_fused(ex, graph, node, parents);
        return;
    }
    if (ls_op_is_composite(node->op)) {
        export_scaled(ex, node, &first, &graph->nodes[ls_graph_operand(graph, node, 1)].shape,
                      parents);
        return;
    }
    ls_type written = first.type;
    first.type = exported_type(node->op, written);
    for (size_t i = typed; first.type != written && i < node->parents.length; i++)
        if (!ls_op_has_indices_in(node->op, i))
            parents[i] = export_cast(ex, parents[i], first.type);
    export_primitive(ex, node, &first, parents);
    if (first.type != written && node->shape.type == written)
        export_cast(ex, export_last_name(ex), written);
}
