#include "oracle/backends/plugin/view.h"

#include "lib/ref/shape_ops.h"
#include "lib/ref/terms.h"
#include "lib/tensor/error.h"

#include <omp.h>

static bool view_tensor(ls_arena *arena, const ls_tensor *tensor, DLTensor *view) {
    size_t rank = (size_t)tensor->shape.rank;
    *view = (DLTensor){tensor->count > 0 ? tensor->cells : NULL,
                       {kDLCPU, 0},
                       tensor->shape.rank,
                       {kDLFloat, 32, 1},
                       ls_arena_copy(arena, tensor->shape.extents, rank, sizeof(int64_t)),
                       ls_arena_copy(arena, tensor->strides, rank, sizeof(int64_t))};
    int64_t stride = tensor->count > 0;
    for (size_t axis = rank; view->strides && !tensor->strided && axis-- > 0;) {
        view->strides[axis] = stride;
        stride *= tensor->shape.extents[axis];
    }
    return view->shape && view->strides;
}

const DLTensor *view_tensors(ls_arena *arena, const ls_tensor *const *tensors, size_t count) {
    DLTensor *views = ls_arena_new(arena, count, sizeof *views);
    for (size_t i = 0; views && i < count; i++)
        if (!view_tensor(arena, tensors[i], &views[i]))
            return NULL;
    return views;
}

static void resolve_attributes(ls_plugin_node *view, const ls_node *node, const ls_shape *first,
                               int64_t *axes) {
    const ls_attrs *attrs = &node->attrs;
    ls_rule rule = ls_ops[node->op].rule;
    view->keep = attrs->of[LS_KEY_KEEP].integer;
    view->single = attrs->of[LS_KEY_SINGLE].integer;
    view->scale = attrs->of[LS_KEY_SCALE].word;
    view->count = attrs->of[LS_KEY_COUNT].word;
    view->lr = attrs->of[LS_KEY_LR].word;
    if (ls_op_takes(node->op, LS_KEY_AXIS))
        view->axis = ls_ref_axis(attrs->of[LS_KEY_AXIS].integer, first->rank);
    if (rule == LS_RULE_SLICE)
        ls_ref_resolve_slice(attrs, first, &node->shape, &view->start, &view->step);
    if (rule == LS_RULE_SWAP || rule == LS_RULE_PERMUTE) {
        ls_ref_resolve_order(node->op, attrs, first->rank, axes);
        view->axis_count = first->rank;
    }
    for (int axis = 0; rule == LS_RULE_REDUCE && axis < first->rank; axis++)
        if (ls_ref_reduces(node->op, attrs, axis, first->rank))
            axes[view->axis_count++] = axis;
    view->axes = axes;
}

static const ls_plugin_node *view_node(ls_arena *arena, const ls_graph *graph, const ls_node *node,
                                       ls_list parents) {
    ls_plugin_node *view = ls_arena_new(arena, 1, sizeof *view);
    int64_t *axes = ls_arena_new(arena, LS_MAX_RANK, sizeof *axes);
    ls_tensor result = ls_tensor_over(&node->shape, (float *)node->cells);
    ls_attr *attrs = ls_arena_new(arena, LS_KEY_TOTAL, sizeof *attrs);
    if (!view || !axes || !attrs || !view_tensor(arena, &result, &view->result))
        return NULL;
    view->op = node->op;
    view->attrs = attrs;
    view->attr_count = ls_attrs_pack(&node->attrs, node->op, attrs);
    view->parents = parents.items;
    view->parent_count = parents.length;
    if (parents.length > 0)
        resolve_attributes(view, node, &ls_graph_node(graph, parents.items[0])->shape, axes);
    return view;
}

const ls_plugin_graph *view_graph(ls_arena *arena, const test_case *c, const ls_graph *graph) {
    const ls_plugin_node **nodes = ls_arena_new(arena, c->node_count, sizeof(ls_plugin_node *));
    for (size_t id = 0; nodes && id < c->node_count; id++)
        if (!(nodes[id] =
                  view_node(arena, graph, ls_graph_node(graph, (int64_t)id), c->nodes[id].parents)))
            return NULL;
    ls_plugin_graph view = {nodes, c->node_count, c->outputs.items, c->outputs.length};
    return nodes ? ls_arena_copy(arena, &view, 1, sizeof view) : NULL;
}

backend_status view_status(ls_plugin_status status, const ls_plugin_call *made, ls_error *error) {
    if (status == LS_PLUGIN_DONE)
        return BACKEND_DONE;
    return backend_fail(error, status == LS_PLUGIN_DECLINED ? BACKEND_DECLINED : BACKEND_FAILED,
                        "%s", made->reason ? made->reason : "it gives no reason");
}

int view_threads(const test_case *c, unsigned takes) {
    int threads = (int)c->settings[SETTING_THREADS];
    if (!(takes & LS_TAKES_THREADS))
        return 1;
    return threads > 0 ? threads : omp_get_max_threads();
}
