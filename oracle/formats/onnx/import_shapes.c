/* The ONNX ops that only move cells. */
#include "oracle/formats/onnx/import_ops.h"

#include "oracle/support/status.h"

#include <inttypes.h>

static onnx_value with_shape(importer *im, ls_op op, int64_t parent, const ls_shape *shape) {
    ls_attrs attrs = {.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape)};
    return node_value(import_op(im, op, &parent, 1, &attrs));
}

/* The first input and the second's integers, of which there may be as many as a shape has axes. */
static int64_t parent_and_list(importer *im, ls_list *list) {
    int64_t parent = input_node(im, 0);
    if (!input_integers(im, 1, list))
        return -1;
    return list->length <= LS_MAX_RANK
               ? parent
               : import_fail(im, CASE_LIMIT, "rank %zu is above %d", list->length, LS_MAX_RANK);
}

static onnx_value reshape(importer *im, ls_op op) {
    ls_list written;
    int64_t parent = parent_and_list(im, &written);
    if (parent < 0)
        return node_value(-1);
    ls_shape from = import_shape(im, parent);
    ls_shape shape = {(int)written.length};
    int inferred = -1;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t *extent = &shape.extents[axis];
        *extent = written.items[axis];
        if (*extent == 0 && axis < from.rank && !integer_attribute(im, "allowzero", 0))
            *extent = from.extents[axis];
        if (*extent == -1 && inferred < 0) {
            inferred = axis;
            *extent = 1;
        }
    }
    int64_t others = ls_shape_check_limits(&shape, NULL) == LS_OK ? ls_shape_count(&shape) : 1;
    if (inferred >= 0 && others == 0)
        return node_value(
            import_fail(im, CASE_SYNTAX, "an extent of -1 beside one of 0 could be any"));
    if (inferred >= 0)
        shape.extents[inferred] = ls_shape_count(&from) / others;
    return with_shape(im, op, parent, &shape);
}

static onnx_value flatten(importer *im, ls_op op) {
    int64_t parent = input_node(im, 0);
    ls_shape outer = import_shape(im, parent);
    int64_t axis = integer_attribute(im, "axis", 1);
    if (parent < 0 || (axis != outer.rank && (axis = checked_axis(im, axis, outer.rank)) < 0))
        return node_value(-1);
    ls_shape inner = outer;
    outer.rank = (int)axis;
    while (axis-- > 0)
        inner.extents[axis] = 1;
    return with_shape(im, op, parent,
                      &(ls_shape){2, {ls_shape_count(&outer), ls_shape_count(&inner)}});
}

/* A bit for each axis, or -1. */
static int axis_set(importer *im, ls_list axes, int rank) {
    int set = 0;
    for (size_t i = 0; i < axes.length; i++) {
        int axis = checked_axis(im, axes.items[i], rank);
        if (axis < 0 || set >> axis & 1)
            return (int)import_fail(im, CASE_SYNTAX, "axis %d is repeated", axis);
        set |= 1 << axis;
    }
    return set;
}

static onnx_value squeeze(importer *im, ls_op op) {
    ls_list axes = {0};
    int64_t parent = has_input(im, 1) ? parent_and_list(im, &axes) : input_node(im, 0);
    ls_shape from = import_shape(im, parent);
    int set = parent < 0 ? -1 : axis_set(im, axes, from.rank);
    ls_shape shape = {0};
    for (int axis = 0; set >= 0 && axis < from.rank; axis++) {
        if (set >> axis & 1 && from.extents[axis] != 1)
            set = (int)import_fail(im, CASE_SYNTAX, "the extent of axis %d is not 1", axis);
        else if (has_input(im, 1) ? !(set >> axis & 1) : from.extents[axis] != 1)
            shape.extents[shape.rank++] = from.extents[axis];
    }
    return with_shape(im, op, set < 0 ? -1 : parent, &shape);
}

static onnx_value unsqueeze(importer *im, ls_op op) {
    ls_list axes;
    int64_t parent = parent_and_list(im, &axes);
    if (parent < 0)
        return node_value(-1);
    ls_shape from = import_shape(im, parent);
    ls_shape shape = {from.rank + (int)axes.length};
    if (shape.rank > LS_MAX_RANK)
        return node_value(
            import_fail(im, CASE_LIMIT, "rank %d is above %d", shape.rank, LS_MAX_RANK));
    int set = axis_set(im, axes, shape.rank);
    for (int axis = 0, next = 0; set >= 0 && axis < shape.rank; axis++)
        shape.extents[axis] = set >> axis & 1 ? 1 : from.extents[next++];
    return with_shape(im, op, set < 0 ? -1 : parent, &shape);
}

/* Unlike broadcast_to, it also broadcasts the given shape to its input's. */
static onnx_value expand(importer *im, ls_op op) {
    ls_list given;
    int64_t parent = parent_and_list(im, &given);
    ls_shape from = import_shape(im, parent);
    ls_shape shape = {from.rank > (int)given.length ? from.rank : (int)given.length};
    for (int place = 1; parent >= 0 && place <= shape.rank; place++) {
        int64_t extent = place <= (int)given.length ? given.items[(int)given.length - place] : 1;
        shape.extents[shape.rank - place] =
            extent == 1 && place <= from.rank ? from.extents[from.rank - place] : extent;
    }
    return with_shape(im, op, parent, &shape);
}

static onnx_value transpose(importer *im, ls_op op) {
    static const int64_t reversed[LS_MAX_RANK] = {7, 6, 5, 4, 3, 2, 1, 0};
    int64_t parent = input_node(im, 0);
    size_t rank = (size_t)import_shape(im, parent).rank;
    const Onnx__AttributeProto *order = attribute_named(im, "perm");
    ls_attrs attrs = {.of[LS_KEY_AXES].list = order
                                                  ? (ls_list){order->n_ints, order->ints}
                                                  : (ls_list){rank, reversed + LS_MAX_RANK - rank}};
    return node_value(import_op(im, op, &parent, 1, &attrs));
}

static onnx_value concat(importer *im, ls_op op) {
    int64_t *parts = required(ls_arena_new(&im->scratch, im->op->n_input, sizeof *parts));
    for (size_t i = 0; i < im->op->n_input; i++)
        parts[i] = input_node(im, i);
    if (!attribute_named(im, "axis"))
        return node_value(import_fail(im, CASE_SYNTAX, "it has no axis"));
    ls_attrs attrs = {.of[LS_KEY_AXIS].integer = integer_attribute(im, "axis", 0)};
    return node_value(import_op(im, op, parts, im->op->n_input, &attrs));
}

static int64_t slice_of(importer *im, int64_t parent, int axis, int64_t start, int64_t stop,
                        int64_t step) {
    ls_attrs attrs = {.of = {[LS_KEY_AXIS].integer = axis,
                             [LS_KEY_START].integer = start,
                             [LS_KEY_STOP].integer = stop,
                             [LS_KEY_STEP].integer = step}};
    if (step == 1)
        ls_attrs_drop(&attrs, LS_KEY_STEP);
    if (stop == (step > 0 ? INT64_MAX : INT64_MIN))
        ls_attrs_drop(&attrs, LS_KEY_STOP);
    return import_op(im, LS_OP_SLICE, &parent, 1, &attrs);
}

static onnx_value slice(importer *im, ls_op op) {
    static const int64_t in_order[LS_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    static const int64_t ones[LS_MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    ls_list starts;
    ls_list stops;
    int64_t result = parent_and_list(im, &starts);
    ls_list axes = {starts.length, in_order};
    ls_list steps = {starts.length, ones};
    if (result < 0 || !input_integers(im, 2, &stops) ||
        (has_input(im, 3) && !input_integers(im, 3, &axes)) ||
        (has_input(im, 4) && !input_integers(im, 4, &steps)))
        return node_value(-1);
    if (stops.length != starts.length || axes.length != starts.length ||
        steps.length != starts.length)
        return node_value(import_fail(im, CASE_SYNTAX, "its lists differ in length"));
    ls_shape from = import_shape(im, result);
    if (axis_set(im, axes, from.rank) < 0)
        return node_value(-1);
    if (starts.length == 0)
        return node_value(import_op(im, op, &result, 1, NULL));
    for (size_t i = 0; i < starts.length; i++) {
        int axis = checked_axis(im, axes.items[i], from.rank);
        // Going backwards from before the first cell, Python takes nothing, and ONNX that cell.
        int64_t start = starts.items[i] < -from.extents[axis] ? 0 : starts.items[i];
        result = slice_of(im, result, axis, start, stops.items[i], steps.items[i]);
    }
    return node_value(result);
}

static onnx_value split(importer *im, ls_op op) {
    (void)op;
    size_t parts = im->op->n_output;
    ls_list sizes = {0};
    int64_t parent = input_node(im, 0);
    bool has_sizes = has_input(im, 1);
    if (has_sizes && !input_integers(im, 1, &sizes))
        parent = -1;
    ls_shape from = import_shape(im, parent);
    int axis = parent < 0 ? -1 : checked_axis(im, integer_attribute(im, "axis", 0), from.rank);
    if (axis >= 0 &&
        (has_sizes ? sizes.length : (size_t)integer_attribute(im, "num_outputs", (int64_t)parts)) !=
            parts)
        axis = (int)import_fail(im, CASE_SYNTAX, "its parts are not as many as its outputs");

    onnx_value first = node_value(-1);
    int64_t extent = axis < 0 ? 0 : from.extents[axis];
    int64_t even = parts > 0 ? (extent + (int64_t)parts - 1) / (int64_t)parts : 0;
    for (int64_t i = 0, start = 0; i < (int64_t)parts; i++) {
        int64_t rest = extent - start;
        int64_t size = even < rest ? even : rest;
        size = axis >= 0 && has_sizes ? sizes.items[i] : size;
        if (axis >= 0 && (size < 0 || size > rest || (i + 1 == (int64_t)parts && size < rest)))
            axis = (int)import_fail(im, CASE_SYNTAX, "its parts do not add up to %" PRId64, extent);
        onnx_value part =
            node_value(axis < 0 ? -1 : slice_of(im, parent, axis, start, start + size, 1));
        start += axis < 0 ? 0 : size;
        if (i == 0)
            first = part;
        else
            import_define(im, im->op->output[i], part);
    }
    return first;
}

const op_import shape_imports[] = {
    {"Concat", LS_OP_CONCAT, ANY_INPUTS, concat},
    {"Expand", LS_OP_BROADCAST_TO, 2, expand},
    {"Flatten", LS_OP_RESHAPE, 1, flatten},
    {"Reshape", LS_OP_RESHAPE, 2, reshape},
    {"Slice", LS_OP_DETACH, 5, slice},
    {"Split", LS_OP_SLICE, 2, split},
    {"Squeeze", LS_OP_RESHAPE, 2, squeeze},
    {"Transpose", LS_OP_PERMUTE, 1, transpose},
    {"Unsqueeze", LS_OP_RESHAPE, 2, unsqueeze},
    {0},
};
