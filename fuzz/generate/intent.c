#include "fuzz/generate/intent.h"

#include "fuzz/generate/intent_indexing.h"

#include <math.h>
#include <stdlib.h>

#define LIMIT 0x1p40

/*
 * The product of the extents, in doubles, which cannot overflow here and are exact up to the limit.
 */
static double product(const ls_shape *shape) {
    double cells = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        cells *= (double)shape->extents[axis];
    return cells;
}

int64_t cells_in(const ls_shape *shape) {
    return (int64_t)fmin(product(shape), LIMIT + 1);
}

static ls_status within_limits(const ls_shape *shape) {
    bool large = product(shape) > LIMIT;
    for (int axis = 0; axis < shape->rank; axis++)
        large |= (double)shape->extents[axis] > LIMIT;
    return large ? LS_TOO_LARGE : LS_OK;
}

ls_status intended_shape(ls_list extents, ls_shape *shape) {
    if (extents.length > 8)
        return LS_RANK_EXCEEDED;
    for (shape->rank = 0; (size_t)shape->rank < extents.length; shape->rank++)
        shape->extents[shape->rank] = extents.items[shape->rank];
    return within_limits(shape);
}

/* The extent at `place`, counted from the last axis. A missing axis has extent 1. */
static int64_t from_right(const ls_shape *shape, int place) {
    return place < shape->rank ? shape->extents[shape->rank - 1 - place] : 1;
}

static bool same_except(const ls_shape *a, const ls_shape *b, int64_t free_axis) {
    bool same = a->rank == b->rank;
    for (int axis = 0; same && axis < a->rank; axis++)
        same = axis == free_axis || a->extents[axis] == b->extents[axis];
    return same;
}

static ls_status joint_shape(const ls_shape *a, const ls_shape *b, ls_shape *result) {
    result->rank = a->rank > b->rank ? a->rank : b->rank;
    for (int place = 0; place < result->rank; place++) {
        int64_t left = from_right(a, place);
        int64_t right = from_right(b, place);
        if (left != right && left != 1 && right != 1)
            return LS_INCOMPATIBLE_BROADCAST;
        result->extents[result->rank - 1 - place] = left == 1 ? right : left;
    }
    return LS_OK;
}

static ls_status stretches_to(const ls_shape *from, const ls_shape *to) {
    bool fits = from->rank <= to->rank;
    for (int place = 0; place < from->rank; place++)
        fits &= from_right(from, place) == 1 || from_right(from, place) == from_right(to, place);
    return fits ? LS_OK : LS_INCOMPATIBLE_BROADCAST;
}

/* The axis counted from the front, or -1. */
static int axis_of(int64_t written, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (written == axis || written == axis - rank)
            return axis;
    return -1;
}

static ls_status permuted(const ls_shape *from, ls_list axes, ls_shape *result) {
    result->rank = from->rank;
    for (int axis = 0; axis < from->rank; axis++) {
        size_t place = 0;
        while (place < axes.length && axis_of(axes.items[place], from->rank) != axis)
            place++;
        if (place == axes.length || place >= (size_t)from->rank)
            return LS_BAD_AXIS;
        result->extents[place] = from->extents[axis];
    }
    return axes.length == (size_t)from->rank ? LS_OK : LS_BAD_AXIS;
}

static ls_status swapped(const ls_shape *from, int64_t depth, ls_shape *result) {
    if (depth < 0 || depth > from->rank - 2)
        return LS_BAD_AXIS;
    int64_t axes[LS_MAX_RANK] = {0};
    for (int axis = 0; axis < from->rank; axis++)
        axes[axis] = axis + (axis == depth) - (axis == depth + 1);
    return permuted(from, (ls_list){(size_t)from->rank, axes}, result);
}

static ls_status joined(const case_node *node, const ls_shape *shapes, ls_shape *result) {
    *result = shapes[node->parents.items[0]];
    int axis = axis_of(node->attrs.of[LS_KEY_AXIS].integer, result->rank);
    if (axis < 0)
        return LS_BAD_AXIS;
    for (size_t i = 1; i < node->parents.length; i++) {
        const ls_shape *part = &shapes[node->parents.items[i]];
        if (!same_except(result, part, axis))
            return LS_SHAPE_MISMATCH;
        result->extents[axis] += part->extents[axis];
    }
    return LS_OK;
}

static ls_status reduced(const ls_shape *from, const ls_attrs *attrs, ls_shape *result) {
    ls_list axes = attrs->of[LS_KEY_AXES].list;
    size_t found = 0;
    for (int axis = 0; axis < from->rank; axis++) {
        bool is_listed = false;
        for (size_t i = 0; i < axes.length; i++)
            is_listed |= axis_of(axes.items[i], from->rank) == axis;
        found += is_listed;
        bool is_reduced = is_listed || ls_attrs_omit(attrs, LS_KEY_AXES);
        if (!is_reduced || attrs->of[LS_KEY_KEEP].integer)
            result->extents[result->rank++] = is_reduced ? 1 : from->extents[axis];
    }
    return found == axes.length ? LS_OK : LS_BAD_AXIS;
}

/* Broadcasts with ones in place of the matrices' axes, and then fills those in. */
static ls_status multiplied(ls_shape a, ls_shape b, ls_shape *result) {
    if (a.rank == 0 || b.rank == 0 || from_right(&a, 0) != from_right(&b, b.rank > 1))
        return LS_SHAPE_MISMATCH;
    int64_t rows = from_right(&a, 1);
    int64_t columns = from_right(&b, 0);
    for (ls_shape *each = &a; each; each = each == &a ? &b : NULL)
        for (int place = 0; place < 2 && place < each->rank; place++)
            each->extents[each->rank - 1 - place] = 1;
    ls_status status = joint_shape(&a, &b, result);
    result->rank -= result->rank < 2 ? result->rank : 2;
    if (a.rank > 1)
        result->extents[result->rank++] = rows;
    if (b.rank > 1)
        result->extents[result->rank++] = columns;
    return status;
}

/* How many cells a slice passes before it gets to a bound. In doubles, so that nothing overflows.
 */
static double cells_before(const ls_attrs *attrs, ls_key bound, double extent, bool backwards) {
    if (ls_attrs_omit(attrs, bound))
        return bound == LS_KEY_START ? 0 : extent;
    double index = (double)attrs->of[bound].integer;
    index += index < 0 ? extent : 0;
    return fmin(fmax(backwards ? extent - 1 - index : index, 0), extent);
}

static ls_status sliced(const ls_shape *from, const ls_attrs *attrs, ls_shape *result) {
    int axis = axis_of(attrs->of[LS_KEY_AXIS].integer, from->rank);
    double step = ls_attrs_omit(attrs, LS_KEY_STEP) ? 1 : (double)attrs->of[LS_KEY_STEP].integer;
    if (axis < 0 || step == 0)
        return LS_BAD_AXIS;
    double extent = (double)from->extents[axis];
    double passed = cells_before(attrs, LS_KEY_STOP, extent, step < 0) -
                    cells_before(attrs, LS_KEY_START, extent, step < 0);
    *result = *from;
    result->extents[axis] = (int64_t)ceil(fmax(passed, 0) / fabs(step));
    return LS_OK;
}

static ls_status located(const ls_shape *from, const ls_attrs *attrs, ls_shape *result) {
    int along = axis_of(attrs->of[LS_KEY_AXIS].integer, from->rank);
    if (along < 0)
        return LS_BAD_AXIS;
    for (int axis = 0; axis < from->rank; axis++)
        if (axis != along || attrs->of[LS_KEY_KEEP].integer)
            result->extents[result->rank++] = axis == along ? 1 : from->extents[axis];
    return from->extents[along] > 0 ? LS_OK : LS_SHAPE_MISMATCH;
}

static ls_status looked_up(const case_node *node, const ls_shape *shapes, ls_shape *result) {
    const int64_t *parents = node->parents.items;
    const ls_shape *x = &shapes[parents[0]];
    int axis = axis_of(node->attrs.of[LS_KEY_AXIS].integer, x->rank);
    if (axis < 0)
        return LS_BAD_AXIS;
    if (ls_ops[node->op].rule == LS_RULE_SCATTER)
        return intend_scatter(x, &shapes[parents[1]], &shapes[parents[2]], axis, result);
    return intend_gather(x, &shapes[parents[1]], axis, node->attrs.of[LS_KEY_ELEMENTS].integer,
                         result);
}

static ls_status broadcast_together(const case_node *node, const ls_shape *shapes,
                                    ls_shape *result) {
    ls_status status = LS_OK;
    for (size_t i = 0; status == LS_OK && i < node->parents.length; i++) {
        ls_shape so_far = *result;
        status = joint_shape(&so_far, &shapes[node->parents.items[i]], result);
    }
    return status;
}

typedef struct node_and_shapes {
    const case_node *node;
    const ls_shape *shapes;
} node_and_shapes;

static const ls_shape *shape_of_parent(const void *context, size_t parent) {
    const node_and_shapes *of = context;
    return &of->shapes[of->node->parents.items[parent]];
}

void expand_node(const case_node *node, const ls_shape *shapes, ls_expansion *e) {
    ls_expand(&(ls_application){node->op, &node->attrs, node->parents.length, shape_of_parent,
                                &(node_and_shapes){node, shapes}},
              NULL, e);
}

/*
 * A composite's shape. The expansion is shared with the runtimes, but its steps are checked by the
 * rules in this file.
 */
// NOLINTBEGIN(misc-no-recursion): a step is no composite.
static ls_status expanded(const case_node *node, const ls_shape *shapes, ls_shape *result) {
    ls_expansion e;
    expand_node(node, shapes, &e);
    ls_shape by_name[LS_FIRST_STEP + LS_MOST_EXPANDED_STEPS] = {0};
    for (size_t i = 0; i < e.parent_count; i++)
        by_name[i] = *e.parent_shapes[i];
    for (size_t name = LS_FIRST_STEP; name < LS_FIRST_STEP + (size_t)e.step_count; name++) {
        const ls_expanded_step *step = &e.steps[name - LS_FIRST_STEP];
        int64_t parents[LS_MOST_EXPANDED_PARENTS];
        for (size_t i = 0; i < step->parent_count; i++)
            parents[i] = step->parents[i];
        case_node made = {.op = step->op,
                          .parents = {step->parent_count, parents},
                          .attrs = step->attrs,
                          .values.type = ls_attrs_type(&step->attrs),
                          .data.kind = DATA_IOTA};
        ls_status status = intend(&made, name, by_name, &by_name[name]);
        if (status != LS_OK)
            return status;
    }
    *result = by_name[e.result];
    return e.is_refused_by_op ? e.error.kind : LS_OK;
}

static ls_status differentiated(const case_node *node, const ls_shape *shapes, ls_shape *result) {
    *result = shapes[node->parents.items[0]];
    for (size_t i = 1; i < node->parents.length; i += 2) {
        const ls_shape *y = &shapes[node->parents.items[i]];
        const ls_shape *dy = &shapes[node->parents.items[i + 1]];
        if (!same_except(y, dy, -1))
            return LS_SHAPE_MISMATCH;
        if (y->type != dy->type || !ls_is_float(y->type))
            return LS_TYPE_MISMATCH;
    }
    return LS_OK;
}

/* `result` comes in as the shape attribute, or as rank 0. */
static ls_status follow_rule(const case_node *node, const ls_shape *shapes, ls_shape *result) {
    if (node->parents.length == 0)
        return LS_OK;
    const ls_shape *first = &shapes[node->parents.items[0]];
    switch (ls_ops[node->op].rule) {
    case LS_RULE_ELEMENTWISE:
        return broadcast_together(node, shapes, result);
    case LS_RULE_COMPOSITE:
        return (node->op == LS_OP_GRADIENT ? differentiated : expanded)(node, shapes, result);
    case LS_RULE_RESHAPE:
        return cells_in(first) == cells_in(result) ? LS_OK : LS_SHAPE_MISMATCH;
    case LS_RULE_FLATTEN:
        result->extents[result->rank++] = cells_in(first);
        return LS_OK;
    case LS_RULE_BROADCAST:
        return stretches_to(first, result);
    case LS_RULE_SWAP:
        return swapped(first, node->attrs.of[LS_KEY_DEPTH].integer, result);
    case LS_RULE_PERMUTE:
        return permuted(first, node->attrs.of[LS_KEY_AXES].list, result);
    case LS_RULE_CONCAT:
        return joined(node, shapes, result);
    case LS_RULE_REDUCE:
        return reduced(first, &node->attrs, result);
    case LS_RULE_MATMUL:
        return multiplied(*first, shapes[node->parents.items[1]], result);
    case LS_RULE_SCAN:
    case LS_RULE_NORMALISE:
        *result = *first;
        return axis_of(node->attrs.of[LS_KEY_AXIS].integer, first->rank) < 0 ? LS_BAD_AXIS : LS_OK;
    case LS_RULE_SLICE:
        return sliced(first, &node->attrs, result);
    case LS_RULE_WINDOWS:
        return intend_windows(first, &node->attrs, result);
    case LS_RULE_PAD:
        return intend_pad(first, node->parents.length > 1 ? &shapes[node->parents.items[1]] : NULL,
                          &node->attrs, result);
    case LS_RULE_GATHER:
    case LS_RULE_SCATTER:
        return looked_up(node, shapes, result);
    case LS_RULE_LOCATE:
        return located(first, &node->attrs, result);
    case LS_RULE_SOURCE:
    case LS_RULE_SCALAR:
        break;
    }
    return LS_OK;
}

static bool is_byte(ls_type type) {
    return !ls_is_float(type) && ls_types[type].bytes == 1 && type != LS_BOOL;
}

/* A composite's result comes in with the type of its last step. */
static ls_status follow_typing(const case_node *node, const ls_shape *shapes, ls_shape *result) {
    if (ls_op_is_source(node->op)) {
        result->type = node->values.type;
        return LS_OK;
    }
    ls_typing typing = ls_ops[node->op].typing;
    ls_type_set seen = 0;
    ls_type_set indices = 0;
    for (size_t i = typing == LS_TYPING_SELECTED; i < node->parents.length; i++) {
        ls_type type = shapes[node->parents.items[i]].type;
        if (ls_op_has_indices_in(node->op, i))
            indices |= LS_ONLY(type);
        else if (type != LS_BOOL || !ls_op_has_mask_in(node->op, i))
            seen |= LS_ONLY(type);
    }
    ls_type first = shapes[node->parents.items[0]].type;
    ls_type lead = shapes[node->parents.items[typing == LS_TYPING_SELECTED]].type;
    if (typing == LS_TYPING_EXPANDED)
        return ls_op_takes_type(node->op, first) ? LS_OK : LS_TYPE_MISMATCH;
    if (typing == LS_TYPING_WIDENED && is_byte(first) &&
        is_byte(shapes[node->parents.items[1]].type)) {
        result->type = LS_I32;
        return LS_OK;
    }
    result->type = typing == LS_TYPING_COMPARED ? LS_BOOL : lead;
    if (typing == LS_TYPING_LOCATED)
        result->type = LS_I64;
    if (typing == LS_TYPING_GIVEN)
        result->type = ls_attrs_type(&node->attrs);
    bool adds_bools =
        lead == LS_BOOL && ls_op_takes(node->op, LS_KEY_ADD) && node->attrs.of[LS_KEY_ADD].integer;
    bool fits = seen == LS_ONLY(lead) && ls_op_takes_type(node->op, lead) && !adds_bools &&
                !(indices & ~(LS_ONLY(LS_I32) | LS_ONLY(LS_I64))) &&
                (typing != LS_TYPING_SELECTED || first == LS_BOOL);
    return fits ? LS_OK : LS_TYPE_MISMATCH;
}

static ls_status check_wiring(const case_node *node, size_t id) {
    int64_t extra = (int64_t)node->parents.length - ls_ops[node->op].arity;
    if ((node->op == LS_OP_INPUT) != (id == 0))
        return LS_MISPLACED_INPUT;
    if (extra < 0 || extra > ls_ops[node->op].optional_parents ||
        (node->op == LS_OP_GRADIENT && extra % 2 != 0))
        return LS_BAD_ARITY;
    for (size_t i = 0; i < node->parents.length; i++)
        if (node->parents.items[i] < 0 || node->parents.items[i] >= (int64_t)id)
            return LS_BAD_PARENT;
    return LS_OK;
}

static bool data_fits(const case_data *data, int64_t cells) {
    for (size_t i = 0; i < data->patch_count; i++)
        if (data->patches[i].index >= cells)
            return false;
    if (data->kind == DATA_LISTED)
        return (int64_t)data->words.length == cells;
    return data->kind != DATA_CYCLE || data->words.length > 0 || cells == 0;
}

ls_status intend(const case_node *node, size_t id, const ls_shape *shapes, ls_shape *result) {
    ls_shape declared = {0};
    *result = (ls_shape){0};
    ls_status status = check_wiring(node, id);
    if (!status && ls_op_takes(node->op, LS_KEY_SHAPE))
        status = intended_shape(node->attrs.of[LS_KEY_SHAPE].list, result);
    if (!status && node->has_declared)
        status = intended_shape(node->declared, &declared);
    if (!status)
        status = follow_rule(node, shapes, result);
    if (!status)
        status = within_limits(result);
    if (!status)
        status = follow_typing(node, shapes, result);
    if (!status && ls_op_is_source(node->op) && !data_fits(&node->data, cells_in(result)))
        status = LS_VALUE_COUNT;
    if (!status && node->has_declared && !same_except(&declared, result, -1))
        status = LS_SHAPE_MISMATCH;
    return status;
}

// NOLINTEND(misc-no-recursion)

bool states_its_intent(const test_case *c) {
    ls_shape *shapes = calloc(c->node_count, sizeof *shapes);
    ls_status intended = shapes ? LS_OK : LS_OUT_OF_MEMORY;
    for (size_t id = 0; intended == LS_OK && id < c->node_count; id++)
        intended = intend(&c->nodes[id], id, shapes, &shapes[id]);
    free(shapes);
    bool states = intended == LS_OK || c->expectation_count > 0;
    for (size_t i = 0; i < c->expectation_count; i++)
        states &= c->expectations[i].refusal == intended ||
                  (c->expectations[i].refusal == LS_BAD_INDEX && intended == LS_OK);
    return states;
}
