/* The ops that fetch, place or find cells by index. */
#include "plugins/ggml/builder.h"

#include <string.h>

/* ggml_get_rows takes rows of a batch of matrices, with indices for each matrix. Only a source
 * is i32, so the indices can be read here. */
tensor build_gather(builder *b, const ls_plugin_node *node) {
    const DLTensor *x = &b->graph->nodes[node->parents[0]]->result;
    tensor indices = parent_of(b, node, 1);
    int64_t count = ggml_nelements(indices);
    for (int64_t i = 0; i < count; i++)
        if (((const int32_t *)indices->data)[i] < 0)
            return decline(b, "an index is not below zero");
    int64_t batch = cells_between(x, 0, node->axis);
    extents matrices = {
        {cells_between(x, node->axis + 1, x->ndim), x->shape[node->axis], batch, 1}};
    indices = stretched(b, shaped(b, indices, (extents){{count, 1, 1, 1}}),
                        (extents){{count, batch, 1, 1}});
    return as_result(
        b, ggml_get_rows(b->context, shaped(b, parent_of(b, node, 0), matrices), indices), node);
}

tensor build_argmax(builder *b, const ls_plugin_node *node) {
    tensor x = parent_of(b, node, 0);
    return as_result(
        b, ggml_argmax(b->context, shaped(b, x, (extents){{x->ne[0], ggml_nrows(x), 1, 1}})), node);
}

tensor build_update(builder *b, const ls_plugin_node *node) {
    int axis = node->result.ndim - 1 - node->axis;
    if (node->step < 0 || (axis == 0 && node->step > 1) || node->length == 0)
        return decline(b, "a view cannot be empty, go backwards, or go in steps along a row");
    tensor x = packed(b, parent_of(b, node, 0));
    extents part = extents_of(&node->result);
    part.ne[axis] = node->length;
    size_t nb[AXES];
    memcpy(nb, x->nb, sizeof nb);
    nb[axis] *= (size_t)node->step;
    return ggml_set(b->context, x, in_rows(b, stretched(b, parent_of(b, node, 1), part)), nb[1],
                    nb[2], nb[3], (size_t)node->start * x->nb[axis]);
}

tensor build_pad(builder *b, const ls_plugin_node *node) {
    size_t rank = (size_t)node->result.ndim;
    int before[AXES] = {0};
    int after[AXES] = {0};
    bool is_along_rows = true;
    for (size_t axis = 0; axis < rank; axis++) {
        before[axis] = (int)ls_plugin_integer(node, LS_KEY_PADS, rank - 1 - axis, 0);
        after[axis] = (int)ls_plugin_integer(node, LS_KEY_PADS, 2 * rank - 1 - axis, 0);
        if (before[axis] < 0 || after[axis] < 0)
            return decline(b, "a pad is not below zero");
        is_along_rows &= axis == 0 || before[axis] + after[axis] == 0;
    }
    tensor x = packed(b, parent_of(b, node, 0));
    int64_t mode = ls_plugin_integer(node, LS_KEY_MODE, 0, LS_PAD_CONSTANT);
    if (mode == LS_PAD_REFLECT && is_along_rows && before[0] < x->ne[0] && after[0] < x->ne[0])
        return ggml_pad_reflect_1d(b->context, x, before[0], after[0]);
    if (mode == LS_PAD_REFLECT || mode == LS_PAD_EDGE || node->parent_count > 1)
        return decline(b, "it pads with zeros, by wrapping, or by reflecting a row once");
    return (mode == LS_PAD_WRAP ? ggml_pad_ext_circular
                                : ggml_pad_ext)(b->context, x, before[0], after[0], before[1],
                                                after[1], before[2], after[2], before[3], after[3]);
}
