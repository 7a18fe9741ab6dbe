#include "triage/reduce/axes.h"

#include "lib/ref/terms.h"
#include "oracle/support/status.h"

#include <stdlib.h>

static int reduced_parent_axis(const ls_node *node, const ls_shape *parent, int axis) {
    for (int from = 0; from < parent->rank; from++) {
        bool is_reduced = ls_ref_reduces(node->op, &node->attrs, from, parent->rank);
        if ((!is_reduced || node->attrs.of[LS_KEY_KEEP].integer) && axis-- == 0)
            return is_reduced ? -1 : from;
    }
    return -1;
}

static int factor_axis(const ls_shape *shape, const ls_shape *const factors[2], size_t side,
                       int axis) {
    const ls_shape *parent = factors[side != 0];
    int batch = shape->rank - (factors[0]->rank > 1) - (factors[1]->rank > 1);
    if (axis >= batch) {
        bool is_own = parent->rank > 1 && axis == (side == 0 ? batch : shape->rank - 1);
        return is_own ? parent->rank - 2 + (int)side : -1;
    }
    int aligned = axis - batch + parent->rank - 2;
    return aligned >= 0 && parent->extents[aligned] == shape->extents[axis] ? aligned : -1;
}

/* The axis of a parent that becomes `axis` of the node, or -1. */
static int parent_axis(const ls_node_in_graph *at, size_t edge, int axis) {
    const ls_node *node = at->node;
    const ls_shape *shape = &node->shape;
    const ls_shape *parent = ls_operand_shape(at, edge);
    const ls_value *attrs = node->attrs.of;
    switch (ls_ops[node->op].rule) {
    case LS_RULE_ELEMENTWISE:
    case LS_RULE_BROADCAST: {
        int aligned = axis - (shape->rank - parent->rank);
        return aligned >= 0 && parent->extents[aligned] == shape->extents[axis] ? aligned : -1;
    }
    case LS_RULE_SWAP: {
        int64_t depth = attrs[LS_KEY_DEPTH].integer;
        return axis + (axis == depth) - (axis == depth + 1);
    }
    case LS_RULE_PERMUTE:
        return ls_ref_axis(attrs[LS_KEY_AXES].list.items[axis], shape->rank);
    case LS_RULE_CONCAT:
    case LS_RULE_SLICE:
        return axis == ls_ref_axis(attrs[LS_KEY_AXIS].integer, shape->rank) ? -1 : axis;
    case LS_RULE_NORMALISE:
        return axis;
    case LS_RULE_REDUCE:
        return reduced_parent_axis(node, parent, axis);
    case LS_RULE_MATMUL:
        return factor_axis(shape,
                           (const ls_shape *[]){ls_operand_shape(at, 0), ls_operand_shape(at, 1)},
                           edge, axis);
    case LS_RULE_WINDOWS:
    case LS_RULE_PAD:
    case LS_RULE_GATHER:
    case LS_RULE_SCATTER:
    case LS_RULE_LOCATE:
    case LS_RULE_SCAN:
    case LS_RULE_SOURCE:
    case LS_RULE_SCALAR:
    case LS_RULE_RESHAPE:
    case LS_RULE_FLATTEN:
    case LS_RULE_COMPOSITE:
        break;
    }
    return -1;
}

static axis_id root_of(axis_id *groups, axis_id axis) {
    while (groups[axis] != axis)
        axis = groups[axis] = groups[groups[axis]];
    return axis;
}

/* The steps of composites have axes too, which are numbered after those of the case's nodes. */
static axis_id axis_at(const reducer *r, size_t index, int axis) {
    const ls_node *node = &r->built.graph->nodes[index];
    return (ls_node_is_step(node) ? r->sound + index : (size_t)node->id) * LS_MAX_RANK +
           (size_t)axis;
}

static void join(axis_id *groups, axis_id first, axis_id second) {
    axis_id a = root_of(groups, first);
    axis_id b = root_of(groups, second);
    groups[a > b ? a : b] = a < b ? a : b;
}

/* The expansion hides which axes a scale shares with x behind a reshape. The axis of the blocks is
 * not shared, and is left to refit_scales. */
static void join_scales(const reducer *r, axis_id *groups, const ls_node *node) {
    const ls_graph *graph = r->built.graph;
    int along = ls_ref_axis(node->attrs.of[LS_KEY_AXIS].integer, node->shape.rank);
    bool has_blocks = !ls_attrs_omit(&node->attrs, LS_KEY_BLOCK);
    for (size_t i = 1; i < node->parents.length; i++)
        for (int axis = 0; axis < node->shape.rank; axis++)
            if (has_blocks != (axis == along))
                join(groups, axis_at(r, ls_graph_operand(graph, node, 0), axis),
                     axis_at(r, ls_graph_operand(graph, node, i), has_blocks ? axis : 0));
}

static void join_axes_of(const reducer *r, axis_id *groups, size_t index) {
    const ls_graph *graph = r->built.graph;
    const ls_node *node = &graph->nodes[index];
    ls_node_in_graph at = {graph, node};
    for (int axis = 0; axis < node->shape.rank; axis++) {
        if (ls_op_is_composite(node->op))
            join(groups, axis_at(r, index, axis), axis_at(r, (size_t)node->result, axis));
        for (size_t i = 0; i < node->parents.length; i++) {
            int from = parent_axis(&at, i, axis);
            if (from >= 0)
                join(groups, axis_at(r, index, axis),
                     axis_at(r, ls_graph_operand(graph, node, i), from));
        }
    }
    if (ls_op_takes(node->op, LS_KEY_BLOCK) && !ls_attrs_omit(&node->attrs, LS_KEY_AXIS))
        join_scales(r, groups, node);
    if (ls_ops[node->op].rule == LS_RULE_MATMUL) {
        int right_rank = ls_operand_shape(&at, 1)->rank;
        join(groups,
             axis_at(r, ls_graph_operand(graph, node, 0), ls_operand_shape(&at, 0)->rank - 1),
             axis_at(r, ls_graph_operand(graph, node, 1), right_rank > 1 ? right_rank - 2 : 0));
    }
}

axis_id *group_axes(const reducer *r) {
    const ls_graph *graph = r->built.graph;
    size_t total = (r->sound + graph->node_count) * LS_MAX_RANK;
    axis_id *groups = required(calloc(total + 1, sizeof *groups));
    for (axis_id axis = 0; axis < total; axis++)
        groups[axis] = axis;
    for (size_t index = 0; index < graph->node_count; index++)
        if (!graph->nodes[index].implicit && (size_t)graph->nodes[index].id < r->sound)
            join_axes_of(r, groups, index);
    for (axis_id axis = 0; axis < total; axis++)
        groups[axis] = root_of(groups, axis);
    return groups;
}

/* The shapes of one node before and after a resizing. */
typedef struct window {
    const ls_shape *old;
    unsigned members;  /* bit k: axis k is in the group */
    ls_shape shape;    /* The new shape, with the dropped axes still in it. */
    ls_shape narrowed; /* The new shape without the dropped axes. */
} window;

static window window_of(const reducer *r, const axis_id *groups, const resizing *change,
                        size_t id) {
    window w = {best_shape(r, id), .shape = *best_shape(r, id),
                .narrowed.type = best_shape(r, id)->type};
    int64_t old = best_shape(r, change->group / LS_MAX_RANK)->extents[change->group % LS_MAX_RANK];
    for (int axis = 0; axis < w.shape.rank; axis++) {
        axis_id group = groups[id * LS_MAX_RANK + (size_t)axis];
        int64_t *extent = &w.shape.extents[axis];
        w.members |= (unsigned)(group == change->group) << axis;
        if (group == change->group)
            *extent = change->extent;
        else if (group == change->absorber && __builtin_mul_overflow(*extent, old, extent))
            *extent = INT64_MAX;
        if (group != change->group || !change->drops)
            w.narrowed.extents[w.narrowed.rank++] = *extent;
    }
    return w;
}

/* Where a cell of `from` lies in `to`, when the group's axes are moved by `shift`; or -1. */
static int64_t moved_index(const ls_shape *from, const ls_shape *to, unsigned members,
                           int64_t shift, int64_t index) {
    ls_ref_coordinates cell = ls_ref_coordinates_of(from, index);
    for (int axis = 0; axis < from->rank; axis++) {
        cell.at[axis] += members >> axis & 1 ? shift : 0;
        if (cell.at[axis] < 0 || cell.at[axis] >= to->extents[axis])
            return -1;
    }
    return ls_ref_index_of(to, &cell);
}

static case_data resized_data(reducer *r, test_case *c, size_t id, const window *w,
                              const resizing *change) {
    case_data data = c->nodes[id].data;
    int64_t count = ls_shape_count(&w->shape);
    int64_t old_count = ls_shape_count(w->old);
    if (count == old_count)
        return data;
    if (count == 0 || old_count == 0)
        return (case_data){DATA_UNIFORM, .seed = id};

    const ls_tensor *value = change->lists_cells ? best_value(r, id) : NULL;
    if (value) {
        float *cells = case_keep(c, value->cells, (size_t)count, sizeof *cells);
        for (int64_t i = 0; i < count; i++)
            cells[i] = value->cells[moved_index(&w->shape, w->old, w->members, change->offset, i)];
        return (case_data){.words = {(size_t)count, cells}};
    }
    if (data.kind == DATA_LISTED)
        data.kind = DATA_CYCLE;
    if (data.words.length > (size_t)count)
        data.words.length = (size_t)count;
    patch *patches = case_keep(c, data.patches, data.patch_count, sizeof *patches);
    size_t kept = 0;
    for (size_t i = 0; i < data.patch_count; i++) {
        int64_t index =
            moved_index(w->old, &w->shape, w->members, -change->offset, patches[i].index);
        if (index >= 0)
            patches[kept++] = (patch){index, patches[i].word};
    }
    data.patches = patches;
    data.patch_count = kept;
    return data;
}

/* The number of an axis once those in `dropped` are gone, counted from the same end. */
static int64_t renumbered(int64_t axis, int rank, unsigned dropped) {
    int front = ls_ref_axis(axis, rank);
    int behind = axis < 0 ? rank - __builtin_popcount(dropped) : 0;
    int64_t number = front - __builtin_popcount(dropped & ((1U << front) - 1));
    return number < behind ? number - behind : number;
}

static void drop_from_attributes(test_case *c, case_node *node, int rank, unsigned dropped) {
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++) {
        ls_value *value = &node->attrs.of[key];
        if (!ls_attrs_hold(&node->attrs, node->op, key))
            continue;
        if (ls_keys[key].kind == LS_KIND_AXIS)
            value->integer = renumbered(value->integer, rank, dropped);
        if (ls_keys[key].kind != LS_KIND_AXES)
            continue;
        int64_t axes[LS_MAX_RANK];
        size_t count = 0;
        for (size_t i = 0; i < value->list.length; i++)
            if (!(dropped >> ls_ref_axis(value->list.items[i], rank) & 1))
                axes[count++] = renumbered(value->list.items[i], rank, dropped);
        value->list = case_keep_list(c, (ls_list){count, axes});
    }
}

test_case *resized(reducer *r, const axis_id *groups, resizing change) {
    test_case *c = case_copy(r->best);
    for (size_t id = 0; id < r->sound; id++) {
        case_node *node = &c->nodes[id];
        window w = window_of(r, groups, &change, id);
        if (ls_op_is_source(node->op)) {
            if (change.drops)
                node->layout = layout_without_axes(&node->layout, w.members);
            case_set_source(c, id, &w.narrowed, resized_data(r, c, id, &w, &change));
            continue;
        }
        if (ls_op_takes(node->op, LS_KEY_SHAPE))
            node->attrs.of[LS_KEY_SHAPE].list = case_keep_list(c, ls_shape_as_list(&w.narrowed));
        window parent = window_of(r, groups, &change, (size_t)node->parents.items[0]);
        if (change.drops && parent.members)
            drop_from_attributes(c, node, parent.old->rank, parent.members);
    }
    return c;
}
