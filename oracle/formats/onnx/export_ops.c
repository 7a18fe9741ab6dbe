/* Each of our ops in terms of ONNX's. */
#include "oracle/formats/onnx/export.h"
#include "oracle/formats/onnx/exporter.h"

#include "lib/ref/cell.h"
#include "lib/ref/shape_ops.h"

#include <assert.h>

/* ONNX can neither compare bits nor fix an order of additions, so `matches` and `sum` have no form.
 */
bool onnx_can_export(ls_op op) {
    return ls_ops[op].onnx || ls_ops[op].expand || ls_op_is_source(op) || ls_op_moves(op) ||
           op == LS_OP_RELU_BACKWARD || op == LS_OP_PICK_NEGATED;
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
    bool is_mean = node->op == LS_OP_REDUCE_MEAN;
    if (axes.length == 0 && !ls_attrs_omit(&node->attrs, LS_KEY_AXES)) {
        if (is_mean || node->op == LS_OP_REDUCE_SUM)
            EXPORT(ex, "Add", x, export_word(ex, 0));
        else
            EXPORT(ex, "Max", x, x);
        return;
    }
    bool has_no_terms = is_mean && ls_shape_count(from) == 0 && ls_shape_count(&node->shape) > 0;
    ls_op op = has_no_terms ? LS_OP_REDUCE_SUM : node->op;
    const char *result = op == LS_OP_REDUCE_SUM && axes.length > 0
                             ? EXPORT(ex, ls_ops[op].onnx, x, export_integers(ex, axes))
                             : EXPORT(ex, ls_ops[op].onnx, x);
    if (op != LS_OP_REDUCE_SUM && axes.length > 0)
        export_list_attribute(ex, "axes", axes);
    export_integer_attribute(ex, "keepdims", node->attrs.of[LS_KEY_KEEP].integer);
    if (has_no_terms)
        EXPORT(ex, "Div", result, export_word(ex, 0));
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

void export_op(exporter *ex, const ls_node *node, const ls_shape *first,
               const char *const *parents) {
    ls_list extents = ls_shape_as_list(&node->shape);
    switch (ls_ops[node->op].rule) {
    case LS_RULE_ELEMENTWISE:
        if (ls_ops[node->op].onnx)
            export_plain(ex, node, parents);
        else
            export_choice(ex, node->op, parents[0], parents[1]);
        break;
    case LS_RULE_CONCAT:
    case LS_RULE_MATMUL:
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
        EXPORT(ex, "Reshape", parents[0], export_integers(ex, extents));
        if (ls_shape_count(&node->shape) == 0)
            export_integer_attribute(ex, "allowzero", 1);
        break;
    case LS_RULE_SWAP:
    case LS_RULE_PERMUTE:
        export_transpose(ex, node, parents[0]);
        break;
    case LS_RULE_SLICE:
        export_slice(ex, node, first, parents[0]);
        break;
    case LS_RULE_SOURCE:
    case LS_RULE_SCALAR:
    case LS_RULE_COMPOSITE:
        assert(false); // These ops were refused or expanded.
    }
}
