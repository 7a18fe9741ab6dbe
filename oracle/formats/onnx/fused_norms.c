/* The norms as ONNX's own ops. Those need a weight, and some a bias, where ours can do without. */
#include "lib/ir/op.h"
#include "lib/ref/cell.h"
#include "oracle/formats/onnx/fused_forms.h"
#include "oracle/formats/onnx/opsets.h"

/* A parent, or `usual` in every cell of `shape` if it is left out. */
static const char *parent_or(exporter *ex, const fused_node *n, size_t parent, float usual,
                             const ls_shape *shape) {
    if (parent < n->parent_count)
        return n->parents[parent];
    const char *cell = export_cell(ex, n->shape->type, usual);
    return EXPORT(ex, "Expand", cell, export_integers(ex, ls_shape_as_list(shape)));
}

static void export_eps(exporter *ex, const fused_node *n) {
    export_word_attribute(ex, "epsilon", fused_word(n, LS_KEY_EPS, LS_USUAL_EPS));
}

static int last_axes_norm_opset(const fused_node *n) {
    return n->op == LS_OP_RMS_NORM ? OPSET_TRANSFORMERS : OPSET_BASE;
}

static void write_last_axes_norm(exporter *ex, const fused_node *n) {
    int64_t axis = ls_attrs_omit(n->attrs, LS_KEY_AXIS) ? -1 : n->attrs->of[LS_KEY_AXIS].integer;
    ls_shape row = {0};
    for (int each = ls_ref_axis(axis, n->shape->rank); each < n->shape->rank; each++)
        row.extents[row.rank++] = n->shape->extents[each];
    bool has_bias = n->parent_count > 2;
    const char *inputs[] = {n->parents[0], parent_or(ex, n, 1, 1, &row),
                            has_bias ? n->parents[2] : NULL};
    export_node(ex, n->op == LS_OP_RMS_NORM ? "RMSNormalization" : "LayerNormalization", inputs,
                has_bias ? 3 : 2);
    export_integer_attribute(ex, "axis", axis);
    export_eps(ex, n);
}

const fused_form last_axes_norm_form = {last_axes_norm_opset, write_last_axes_norm};

static int batch_norm_opset(const fused_node *n) {
    (void)n;
    return OPSET_BASE;
}

static void write_batch_norm(exporter *ex, const fused_node *n) {
    const char *weight = parent_or(ex, n, 3, 1, n->parent_shapes[1]);
    const char *bias = parent_or(ex, n, 4, 0, n->parent_shapes[1]);
    EXPORT(ex, "BatchNormalization", n->parents[0], weight, bias, n->parents[1], n->parents[2]);
    export_eps(ex, n);
}

const fused_form batch_norm_form = {batch_norm_opset, write_batch_norm};

static bool is_instance_norm(const fused_node *n) {
    return n->shape->rank > 2 && n->attrs->of[LS_KEY_GROUPS].integer == n->shape->extents[1];
}

static int group_norm_opset(const fused_node *n) {
    return is_instance_norm(n) ? OPSET_BASE : OPSET_GROUP_NORM;
}

static void write_group_norm(exporter *ex, const fused_node *n) {
    ls_shape channels = {1, {n->shape->extents[1]}};
    const char *weight = parent_or(ex, n, 1, 1, &channels);
    const char *bias = parent_or(ex, n, 2, 0, &channels);
    EXPORT(ex, is_instance_norm(n) ? "InstanceNormalization" : "GroupNormalization", n->parents[0],
           weight, bias);
    if (!is_instance_norm(n))
        export_integer_attribute(ex, "num_groups", n->attrs->of[LS_KEY_GROUPS].integer);
    export_eps(ex, n);
}

const fused_form group_norm_form = {group_norm_opset, write_group_norm};
