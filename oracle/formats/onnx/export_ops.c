/* Each of our ops in terms of ONNX's. */
#include "oracle/formats/onnx/export.h"
#include "oracle/formats/onnx/exporter.h"

#include "lib/ref/cell.h"
#include "lib/ref/shape_ops.h"

/* For the ops that are one ONNX node. */
static const char *const types[LS_OP_TOTAL] = {
    [LS_OP_DETACH] = "Identity",
    [LS_OP_NEG] = "Neg",
    [LS_OP_RELU] = "Relu",
    [LS_OP_EXP] = "Exp",
    [LS_OP_LOG] = "Log",
    [LS_OP_ADD] = "Add",
    [LS_OP_SUB] = "Sub",
    [LS_OP_MUL] = "Mul",
    [LS_OP_DIV] = "Div",
    [LS_OP_MAX] = "Max",
    [LS_OP_MIN] = "Min",
    [LS_OP_CONCAT] = "Concat",
    [LS_OP_ABS] = "Abs",
    [LS_OP_SQRT] = "Sqrt",
    [LS_OP_TANH] = "Tanh",
    [LS_OP_SIGMOID] = "Sigmoid",
    [LS_OP_REDUCE_SUM] = "ReduceSum",
    [LS_OP_REDUCE_MEAN] = "ReduceMean",
    [LS_OP_REDUCE_MAX] = "ReduceMax",
    [LS_OP_REDUCE_MIN] = "ReduceMin",
    [LS_OP_MATMUL] = "MatMul",
    [LS_OP_SOFTMAX] = "Softmax",
    [LS_OP_LOG_SOFTMAX] = "LogSoftmax",
};

/* ONNX can neither compare bits nor fix an order of additions. */
bool onnx_can_export(ls_op op) {
    return op != LS_OP_MATCHES && op != LS_OP_SUM;
}

static const char *word_of(exporter *ex, const ls_node *node, ls_key key) {
    return export_word(ex, node->attrs.of[key].word);
}

static const char *target_gradient(exporter *ex, const ls_node *node, const char *l) {
    return EXPORT(ex, "Neg", EXPORT(ex, "Div", l, word_of(ex, node, LS_KEY_COUNT)));
}

static void where_one(exporter *ex, const char *r, const char *chosen) {
    const char *is_one = EXPORT(ex, "Equal", r, export_word(ex, 1));
    EXPORT(ex, "Where", is_one, chosen, export_word(ex, 0));
}

static void export_formula(exporter *ex, const ls_node *node, const char *l, const char *r) {
    if (node->op == LS_OP_RELU_BACKWARD) {
        const char *zero = export_word(ex, 0);
        EXPORT(ex, "Where", EXPORT(ex, "LessOrEqual", l, zero), zero, r);
    } else if (node->op == LS_OP_PICK_NEGATED) {
        where_one(ex, r, EXPORT(ex, "Neg", l));
    } else if (node->op == LS_OP_ONE_HOT_GRAD) {
        where_one(ex, r, target_gradient(ex, node, l));
    } else if (node->op == LS_OP_MSE_GRAD) {
        EXPORT(ex, "Mul", EXPORT(ex, "Mul", word_of(ex, node, LS_KEY_SCALE), r), l);
    } else if (node->op == LS_OP_DESCEND) {
        EXPORT(ex, "Sub", l, EXPORT(ex, "Mul", word_of(ex, node, LS_KEY_LR), r));
    } else {
        const char *s = target_gradient(ex, node, l);
        if (!node->attrs.of[LS_KEY_SINGLE].integer)
            s = EXPORT(ex, "Add", s, export_word(ex, 0));
        EXPORT(ex, "Neg", EXPORT(ex, "Mul", EXPORT(ex, "Exp", r), s));
    }
}

/* To ONNX no axes mean all, so a reduction of each cell alone is written as what it comes to. So is
 * a mean of nothing, which ONNX leaves undefined. */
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
                             ? EXPORT(ex, types[op], x, export_integers(ex, axes))
                             : EXPORT(ex, types[op], x);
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

void export_op(exporter *ex, const ls_node *node, const ls_shape *first,
               const char *const *parents) {
    ls_rule rule = ls_ops[node->op].rule;
    ls_list extents = ls_shape_as_list(&node->shape);
    if (rule == LS_RULE_REDUCE) {
        export_reduction(ex, node, first, parents[0]);
    } else if (types[node->op]) {
        export_node(ex, types[node->op], parents, node->parents.length);
        if (ls_op_takes(node->op, LS_KEY_AXIS))
            export_integer_attribute(ex, "axis", node->attrs.of[LS_KEY_AXIS].integer);
    } else if (rule == LS_RULE_BROADCAST || node->op == LS_OP_KEEP_LEFT) {
        EXPORT(ex, "Expand", parents[0], export_integers(ex, extents));
    } else if (rule == LS_RULE_RESHAPE || rule == LS_RULE_FLATTEN) {
        EXPORT(ex, "Reshape", parents[0], export_integers(ex, extents));
        if (ls_shape_count(&node->shape) == 0)
            export_integer_attribute(ex, "allowzero", 1);
    } else if (rule == LS_RULE_SWAP || rule == LS_RULE_PERMUTE) {
        export_transpose(ex, node, parents[0]);
    } else if (rule == LS_RULE_SLICE) {
        export_slice(ex, node, first, parents[0]);
    } else {
        export_formula(ex, node, parents[0], parents[1]);
    }
}
