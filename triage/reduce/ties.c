#include "triage/reduce/ties.h"

#include "lib/ref/terms.h"
#include "oracle/support/status.h"
#include "triage/reduce/hidden_ties.h"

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

/* The axis of a parent that becomes `axis` of the node, or -1. hidden_ties has the rules
 * that this cannot state. */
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
    case LS_RULE_SCAN:
        return axis;
    case LS_RULE_REDUCE:
        return reduced_parent_axis(node, parent, axis);
    case LS_RULE_LOCATE: {
        int along = ls_ref_axis(attrs[LS_KEY_AXIS].integer, parent->rank);
        if (attrs[LS_KEY_KEEP].integer)
            return axis == along ? -1 : axis;
        return axis + (axis >= along);
    }
    case LS_RULE_MATMUL:
        return factor_axis(shape,
                           (const ls_shape *[]){ls_operand_shape(at, 0), ls_operand_shape(at, 1)},
                           edge, axis);
    case LS_RULE_SOURCE:
    case LS_RULE_SCALAR:
    case LS_RULE_RESHAPE:
    case LS_RULE_FLATTEN:
    case LS_RULE_WINDOWS:
    case LS_RULE_PAD:
    case LS_RULE_GATHER:
    case LS_RULE_SCATTER:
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

static void join_hidden_axes(const reducer *r, axis_id *groups, size_t index, tie_kind kind) {
    const ls_graph *graph = r->built.graph;
    tie_list ties = hidden_ties(graph, &graph->nodes[index], kind);
    for (size_t i = 0; i < ties.count; i++) {
        axis_id ends[2];
        for (int side = 0; side < 2; side++) {
            tie_end end = ties.items[i][side];
            ends[side] =
                axis_at(r,
                        end.tensor == RESULT
                            ? index
                            : ls_graph_operand(graph, &graph->nodes[index], (size_t)end.tensor),
                        end.axis);
        }
        join(groups, ends[0], ends[1]);
    }
}

static void join_alike(const reducer *r, axis_id *groups, size_t first, size_t second) {
    for (int axis = 0; axis < r->built.graph->nodes[first].shape.rank; axis++)
        join(groups, axis_at(r, first, axis), axis_at(r, second, axis));
}

/* Its steps tie nothing that the forward graph does not. */
static void join_gradient(const reducer *r, axis_id *groups, size_t index) {
    ls_list parents = r->built.graph->nodes[index].parents;
    join_alike(r, groups, index, (size_t)parents.items[0]);
    for (size_t i = 1; i < parents.length; i += 2)
        join_alike(r, groups, (size_t)parents.items[i], (size_t)parents.items[i + 1]);
}

static void join_axes_of(const reducer *r, axis_id *groups, size_t index, tie_kind kind) {
    const ls_graph *graph = r->built.graph;
    const ls_node *node = &graph->nodes[index];
    ls_node_in_graph at = {graph, node};
    if (node->op == LS_OP_GRADIENT)
        join_gradient(r, groups, index);
    else if (ls_op_is_composite(node->op))
        join_alike(r, groups, index, (size_t)node->result);
    for (int axis = 0; axis < node->shape.rank; axis++) {
        for (size_t i = 0; i < node->parents.length; i++) {
            int from = parent_axis(&at, i, axis);
            if (from >= 0)
                join(groups, axis_at(r, index, axis),
                     axis_at(r, ls_graph_operand(graph, node, i), from));
        }
    }
    join_hidden_axes(r, groups, index, kind);
    if (ls_op_takes(node->op, LS_KEY_BLOCK) && !ls_attrs_omit(&node->attrs, LS_KEY_AXIS))
        join_scales(r, groups, node);
    if (ls_ops[node->op].rule == LS_RULE_MATMUL) {
        int right_rank = ls_operand_shape(&at, 1)->rank;
        join(groups,
             axis_at(r, ls_graph_operand(graph, node, 0), ls_operand_shape(&at, 0)->rank - 1),
             axis_at(r, ls_graph_operand(graph, node, 1), right_rank > 1 ? right_rank - 2 : 0));
    }
}

static size_t axis_total(const reducer *r) {
    return (r->sound + r->built.graph->node_count) * LS_MAX_RANK;
}

axis_id *group_axes(const reducer *r, tie_kind kind) {
    const ls_graph *graph = r->built.graph;
    size_t total = axis_total(r);
    axis_id *groups = required(calloc(total + 1, sizeof *groups));
    for (axis_id axis = 0; axis < total; axis++)
        groups[axis] = axis;
    for (size_t index = 0; index < graph->node_count; index++)
        if (!graph->nodes[index].implicit && !ls_node_is_backward(&graph->nodes[index]) &&
            (size_t)graph->nodes[index].id < r->sound)
            join_axes_of(r, groups, index, kind);
    for (axis_id axis = 0; axis < total; axis++)
        groups[axis] = root_of(groups, axis);
    return groups;
}

void merge_groups(const reducer *r, axis_id *groups, axis_id first, axis_id second) {
    join(groups, first, second);
    for (axis_id axis = 0; axis < axis_total(r); axis++)
        groups[axis] = root_of(groups, axis);
}

int64_t unit_of_group(const reducer *r, const axis_id *groups, axis_id group) {
    int64_t unit = INT64_MAX;
    for (size_t id = group / LS_MAX_RANK; id < r->sound; id++) {
        const ls_shape *shape = best_shape(r, id);
        for (int axis = 0; axis < shape->rank; axis++)
            if (groups[axis_of_node(id, axis)] == group && shape->extents[axis] < unit)
                unit = shape->extents[axis];
    }
    return unit;
}
