#include "oracle/formats/onnx/export_indexing.h"

/* Gives the node's shape to copies of one cell, which is zero if `cell` is NULL. */
static void export_filled(exporter *ex, const ls_node *node, ls_type type, const char *cell) {
    cell = cell ? cell : export_zeros(ex, &(ls_shape){.type = type});
    EXPORT(ex, "Expand", cell, export_integers(ex, ls_shape_as_list(&node->shape)));
}

static const char *export_multiples(exporter *ex, int64_t count, int64_t step) {
    const char *start = export_integer(ex, 0);
    const char *limit = export_integer(ex, count * step);
    return EXPORT(ex, "Range", start, limit, export_integer(ex, step));
}

/* ONNX has no such op. A Gather turns each axis into two, its places and its window, and a
 * Transpose moves the windows' axes to the end. */
void export_windows(exporter *ex, const ls_node *node, const ls_shape *from, const char *x) {
    if (ls_shape_count(&node->shape) == 0) {
        export_reshape(ex, x, &node->shape);
        return;
    }
    int axes = node->shape.rank - from->rank;
    int first = from->rank - axes;
    int64_t order[LS_MAX_RANK];
    for (int axis = 0; axis < first; axis++)
        order[axis] = axis;
    for (int i = 0; i < axes; i++) {
        int64_t places = node->shape.extents[first + i];
        const char *starts =
            export_multiples(ex, places, ls_attrs_item(&node->attrs, LS_KEY_STRIDE, i, 1));
        starts = export_reshape(ex, starts, &(ls_shape){2, {places, 1}});
        const char *offsets = export_multiples(ex, node->shape.extents[from->rank + i],
                                               ls_attrs_item(&node->attrs, LS_KEY_DILATION, i, 1));
        x = EXPORT(ex, "Gather", x, EXPORT(ex, "Add", starts, offsets));
        order[first + i] = first + 2 * i;
        order[from->rank + i] = first + 2 * i + 1;
        export_integer_attribute(ex, "axis", order[first + i]);
    }
    if (axes == 1)
        return;
    EXPORT(ex, axes > 0 ? "Transpose" : "Identity", x);
    if (axes > 0)
        export_list_attribute(ex, "perm", (ls_list){(size_t)node->shape.rank, order});
}

static bool keeps_a_cell(const ls_shape *from, ls_list pads) {
    for (int axis = 0; axis < from->rank; axis++) {
        int64_t before = pads.items[axis];
        int64_t after = pads.items[from->rank + axis];
        if (from->extents[axis] + (before < 0 ? before : 0) + (after < 0 ? after : 0) <= 0)
            return false;
    }
    return true;
}

/* ONNX does not say what it means to take off more cells than there are. */
void export_pad(exporter *ex, const ls_node *node, const ls_shape *from,
                const char *const *parents) {
    ls_list pads = node->attrs.of[LS_KEY_PADS].list;
    const char *value = node->parents.length > 1 ? parents[1] : NULL;
    int64_t mode = node->attrs.of[LS_KEY_MODE].integer;
    if (from->rank == 0) {
        EXPORT(ex, "Identity", parents[0]);
    } else if (!keeps_a_cell(from, pads)) {
        export_filled(ex, node, from->type, value);
    } else {
        export_node(ex, "Pad", (const char *[]){parents[0], export_integers(ex, pads), value},
                    value ? 3 : 2);
        if (mode != LS_PAD_CONSTANT)
            export_text_attribute(ex, "mode", ls_keys[LS_KEY_MODE].choices[mode]);
    }
}

/* If the result is empty, the indices need not be in range as ONNX has them. */
void export_gather(exporter *ex, const ls_node *node, const ls_shape *from,
                   const char *const *parents) {
    if (ls_shape_count(&node->shape) == 0) {
        export_filled(ex, node, from->type, NULL);
        return;
    }
    export_node(ex, node->attrs.of[LS_KEY_ELEMENTS].integer ? "GatherElements" : "Gather", parents,
                2);
    export_integer_attribute(ex, "axis", node->attrs.of[LS_KEY_AXIS].integer);
}

void export_scatter(exporter *ex, const ls_node *node, const char *const *parents) {
    if (ls_shape_count(&node->shape) == 0) {
        EXPORT(ex, "Identity", parents[0]);
        return;
    }
    export_node(ex, "ScatterElements", parents, 3);
    export_integer_attribute(ex, "axis", node->attrs.of[LS_KEY_AXIS].integer);
    if (node->attrs.of[LS_KEY_ADD].integer)
        export_text_attribute(ex, "reduction", "add");
}
