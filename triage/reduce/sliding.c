/* Edits of an attribute that extents must follow: the groups of a conv or a norm, and the padding
 * that lets a window fit. */
#include "triage/reduce/axes.h"

#include <stdlib.h>

/* Keeps some of the groups. With `keeps_rows`, the weight keeps all its rows, and so each group
 * gets more of them. */
static bool try_groups(reducer *r, size_t id, int64_t count, bool keeps_rows) {
    const case_node *node = &r->best->nodes[id];
    axis_id inputs = axis_of_node((size_t)node->parents.items[0], 1);
    axis_id outputs = axis_of_node(id, 1);
    axis_id *groups = group_axes(r, TIE_EQUAL_EXTENTS);
    if (!keeps_rows)
        merge_groups(r, groups, inputs, outputs);
    bool is_transposed = node->attrs.of[LS_KEY_TRANSPOSED].integer;
    resizing change = {groups[is_transposed ? outputs : inputs], ls_groups_of(&node->attrs), count,
                       .absorber = NO_AXIS, .lists_cells = r->cells <= FEW_CELLS};
    test_case *c =
        keeps_rows && node->op != LS_OP_CONV ? case_copy(r->best) : resized(r, groups, change);
    free(groups);
    c->nodes[id].attrs.of[LS_KEY_GROUPS].integer = count;
    return propose(r, c, SAME_KIND);
}

static bool try_fewer_groups(reducer *r, size_t id) {
    const case_node *node = &r->best->nodes[id];
    int64_t old = ls_op_takes(node->op, LS_KEY_GROUPS) ? ls_groups_of(&node->attrs) : 1;
    const int64_t fewer[] = {1, 2, 3, old / 2, old - 1};
    for (size_t i = 0; i < sizeof fewer / sizeof *fewer; i++)
        if (fewer[i] > 0 && fewer[i] < old &&
            (try_groups(r, id, fewer[i], false) || try_groups(r, id, fewer[i], true)))
            return true;
    return false;
}

void reduce_groups(reducer *r) {
    for (size_t id = 0; id < r->sound && reducer_has_time(r); id++)
        while (id < r->sound && try_fewer_groups(r, id)) {
        }
}

bool try_wider_without(reducer *r, size_t id, ls_key key) {
    const case_node *node = &r->best->nodes[id];
    size_t source = (size_t)node->parents.items[0];
    if (!ls_op_takes(node->op, LS_KEY_STRIDE) || !ls_op_is_source(r->best->nodes[source].op) ||
        (key != LS_KEY_PADS && key != LS_KEY_CEIL && key != LS_KEY_TRANSPOSED))
        return false;
    // Gives x as many places for the window as the result has cells.
    ls_shape x = *best_shape(r, source);
    ls_attrs attrs = node->attrs;
    ls_attrs_drop(&attrs, key);
    for (int axis = 0; axis < x.rank - 2; axis++) {
        int64_t window = node->op == LS_OP_CONV
                             ? best_shape(r, (size_t)node->parents.items[1])->extents[2 + axis]
                             : attrs.of[LS_KEY_WINDOW].list.items[axis];
        ls_slide slide = ls_slide_of(&attrs, &x, axis, window);
        int64_t extent = (best_shape(r, id)->extents[2 + axis] - 1) * slide.stride +
                         ls_span_of(slide) - slide.before - slide.after;
        x.extents[2 + axis] = extent > 0 ? extent : 1;
    }
    test_case *c = case_copy(r->best);
    c->nodes[id].attrs = attrs;
    reshape_source(c, source, x);
    return propose(r, c, SAME_KIND);
}

/* As many taps lie in the padding as before. */
static bool try_undilated(reducer *r, size_t id) {
    const case_node *node = &r->best->nodes[id];
    ls_list old = node->attrs.of[LS_KEY_PADS].list;
    ls_list dilation = node->attrs.of[LS_KEY_DILATION].list;
    int64_t pads[2 * LS_MAX_RANK];
    for (size_t i = 0; i < old.length; i++) {
        int64_t step = dilation.items[i % dilation.length];
        pads[i] = (old.items[i] + step - 1) / step;
    }
    test_case *c = case_copy(r->best);
    c->nodes[id].attrs.of[LS_KEY_PADS].list = (ls_list){old.length, pads};
    ls_attrs_drop(&c->nodes[id].attrs, LS_KEY_DILATION);
    return propose(r, c, SAME_KIND);
}

/* The window loses a tap for each cell of padding, and so keeps its places. */
static bool try_unpadded(reducer *r, size_t id) {
    const ls_attrs *attrs = &r->best->nodes[id].attrs;
    ls_list old = attrs->of[LS_KEY_WINDOW].list;
    const int64_t *pads = attrs->of[LS_KEY_PADS].list.items;
    int64_t window[LS_MAX_RANK];
    for (size_t i = 0; i < old.length; i++) {
        int64_t left = old.items[i] - pads[i] - pads[old.length + i];
        window[i] = left > 1 ? left : 1;
    }
    test_case *c = case_copy(r->best);
    c->nodes[id].attrs.of[LS_KEY_WINDOW].list = (ls_list){old.length, window};
    ls_attrs_drop(&c->nodes[id].attrs, LS_KEY_PADS);
    return propose(r, c, SAME_KIND);
}

bool try_narrower_without(reducer *r, size_t id, ls_key key) {
    const case_node *node = &r->best->nodes[id];
    if (!ls_attrs_hold(&node->attrs, node->op, LS_KEY_PADS))
        return false;
    if (key == LS_KEY_DILATION)
        return try_undilated(r, id);
    return key == LS_KEY_PADS && ls_op_takes(node->op, LS_KEY_WINDOW) && try_unpadded(r, id);
}
