#include "oracle/backends/plugin/view.h"

#include "lib/ref/shape_ops.h"
#include "lib/ref/terms.h"
#include "lib/tensor/error.h"
#include "oracle/case/packed.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <omp.h>

static_assert(LS_TYPE_TOTAL == 10, "ls_plugin_dtype has an entry for each type");

bool view_cells(ls_arena *arena, const ls_shape *shape, const int64_t *strides, void *data,
                DLTensor *view) {
    size_t rank = (size_t)shape->rank;
    int64_t stride = ls_shape_count(shape) > 0;
    *view = (DLTensor){stride ? data : NULL,
                       {kDLCPU, 0},
                       shape->rank,
                       ls_plugin_dtype(shape->type),
                       ls_arena_copy(arena, shape->extents, rank, sizeof(int64_t)),
                       ls_arena_new(arena, rank, sizeof(int64_t))};
    for (size_t axis = rank; view->strides && axis-- > 0;) {
        view->strides[axis] = strides ? strides[axis] : stride;
        stride *= shape->extents[axis];
    }
    return view->shape && view->strides;
}

static bool view_tensor(ls_arena *arena, const ls_tensor *tensor, DLTensor *view) {
    return view_cells(arena, &tensor->shape, tensor->strided ? tensor->strides : NULL,
                      tensor->cells, view);
}

const DLTensor *view_tensors(ls_arena *arena, const ls_tensor *const *tensors, size_t count) {
    DLTensor *views = ls_arena_new(arena, count, sizeof *views);
    for (size_t i = 0; views && i < count; i++)
        if (!view_tensor(arena, tensors[i], &views[i]))
            return NULL;
    return views;
}

static const ls_shape *only_parent(const void *shape, size_t parent) {
    (void)parent;
    return shape;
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
    if (norms_last_axes(node->op) && ls_attrs_omit(attrs, LS_KEY_AXIS))
        view->axis = first->rank - 1;
    if (node->op == LS_OP_ATTENTION && ls_attrs_omit(attrs, LS_KEY_SCALE))
        view->scale = 1 / sqrtf(fmaxf((float)first->extents[first->rank - 1], 1));
    if (ls_op_takes(node->op, LS_KEY_STEP)) {
        ls_shape part;
        ls_infer(&(ls_application){LS_OP_SLICE, attrs, 1, only_parent, first}, &part, NULL);
        ls_ref_resolve_slice(attrs, first, &part, &view->start, &view->step);
        view->length = part.extents[view->axis];
    }
    if (rule == LS_RULE_SWAP || rule == LS_RULE_PERMUTE) {
        ls_ref_resolve_order(node->op, attrs, first->rank, axes);
        view->axis_count = first->rank;
    }
    for (int axis = 0; rule == LS_RULE_REDUCE && axis < first->rank; axis++)
        if (ls_ref_reduces(node->op, attrs, axis, first->rank))
            axes[view->axis_count++] = axis;
    view->axes = axes;
}

/* A const's cells, packed, with the alignment and the slack that every tensor is promised. Only a
 * plugin that runs whole graphs sees them. */
static bool view_const(ls_arena *arena, const support *declared, const ls_node *node,
                       DLTensor *view) {
    ls_type type = node->shape.type;
    int64_t count = ls_shape_count(&node->shape);
    if (node->op != LS_OP_CONST || count == 0 || declared->has_kernels)
        return true;
    size_t alignment = (size_t)declared->alignment;
    view->data = (void *)node->cells;
    if (type == LS_F32 && declared->slack == 0 && (uintptr_t)view->data % alignment == 0)
        return true;
    size_t bytes = packed_size(type, count);
    char *room = ls_arena_new(arena, bytes + alignment + (size_t)declared->slack, 1);
    if (!room)
        return false;
    view->data = room += -(uintptr_t)room % alignment;
    pack_cells(type, node->cells, count, room);
    memset(room + bytes, UCHAR_MAX, (size_t)declared->slack);
    return true;
}

static const ls_plugin_node *view_node(ls_arena *arena, const support *declared,
                                       const ls_graph *graph, const ls_node *node,
                                       ls_list parents) {
    ls_plugin_node *view = ls_arena_new(arena, 1, sizeof *view);
    int64_t *axes = ls_arena_new(arena, LS_MAX_RANK, sizeof *axes);
    ls_attr *attrs = ls_arena_new(arena, LS_KEY_TOTAL, sizeof *attrs);
    if (!view || !axes || !attrs || !view_cells(arena, &node->shape, NULL, NULL, &view->result) ||
        !view_const(arena, declared, node, &view->result))
        return NULL;
    view->size = sizeof *view;
    view->op = node->op;
    view->attrs = attrs;
    view->attr_count = ls_attrs_pack(&node->attrs, node->op, attrs);
    view->parents = parents.items;
    view->parent_count = parents.length;
    if (parents.length > 0)
        resolve_attributes(view, node, &ls_graph_node(graph, parents.items[0])->shape, axes);
    return view;
}

const ls_plugin_graph *view_graph(ls_arena *arena, const support *declared, const test_case *c,
                                  const ls_graph *graph) {
    const ls_plugin_node **nodes = ls_arena_new(arena, c->node_count, sizeof(ls_plugin_node *));
    for (size_t id = 0; nodes && id < c->node_count; id++)
        if (!(nodes[id] = view_node(arena, declared, graph, ls_graph_node(graph, (int64_t)id),
                                    c->nodes[id].parents)))
            return NULL;
    ls_plugin_graph view = {nodes, c->node_count, c->outputs.items, c->outputs.length, sizeof view};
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
