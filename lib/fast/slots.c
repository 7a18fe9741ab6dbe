#include "lib/fast/slots.h"

enum {
    MOST_VIEWS = 16,
};

static bool may_be_a_view(ls_op op) {
    return op == LS_OP_DETACH || (ls_op_moves(op) && op != LS_OP_CONCAT);
}

ls_slot ls_slot_of_parent(const ls_graph *graph, const ls_node *node, size_t parent) {
    const ls_node *views[MOST_VIEWS];
    int count = 0;
    const ls_node *base = &graph->nodes[node->parents.items[parent]];
    for (; may_be_a_view(base->op) && count < MOST_VIEWS;
         base = &graph->nodes[base->parents.items[0]])
        views[count++] = base;
    if (count == MOST_VIEWS || ls_shape_count(&node->shape) == 0)
        return LS_SLOTS;
    ls_view view = ls_view_dense(&base->shape);
    while (count-- > 0)
        if (!ls_view_apply(&view, views[count]->op, &views[count]->attrs, &views[count]->shape))
            view = ls_view_dense(&views[count]->shape);
    ls_view out = ls_view_dense(&node->shape);
    return ls_plan_for(&out, &view, NULL).slots[LS_LEFT];
}
