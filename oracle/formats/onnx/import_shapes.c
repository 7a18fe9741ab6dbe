/* The ONNX ops that only move cells. */
#include "oracle/formats/onnx/import_ops.h"

#include "oracle/formats/onnx/shape_rules.h"
#include "oracle/support/status.h"

#include <inttypes.h>

static onnx_value with_shape(importer *im, ls_op op, int64_t parent, const ls_shape *shape) {
    ls_attrs attrs = {.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape)};
    return node_value(import_op(im, op, &parent, 1, &attrs));
}

static onnx_value reshape(importer *im, ls_op op) {
    int64_t parent = input_node(im, 0);
    ls_shape from = import_shape(im, parent);
    ls_shape shape;
    if (parent < 0 || !shape_after_reshaping(im, &from, &shape))
        return node_value(-1);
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

/* Unlike broadcast_to, Expand also broadcasts the given shape to its input's. */
static onnx_value expand(importer *im, ls_op op) {
    ls_list given;
    int64_t parent = input_node(im, 0);
    if (parent < 0 || !input_for_each_axis(im, &given))
        return node_value(-1);
    ls_shape from = import_shape(im, parent);
    ls_shape shape = {from.rank > (int)given.length ? from.rank : (int)given.length};
    for (int place = 1; place <= shape.rank; place++) {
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

static int64_t slice_of(importer *im, int64_t parent, axis_slice bounds) {
    ls_attrs attrs = slice_attributes(&bounds);
    return import_op(im, LS_OP_SLICE, &parent, 1, &attrs);
}

static onnx_value slice(importer *im, ls_op op) {
    int64_t result = input_node(im, 0);
    ls_shape from = import_shape(im, result);
    axis_slices slices;
    if (result < 0 || !input_slices(im, &from, &slices))
        return node_value(-1);
    if (slices.count == 0)
        return node_value(import_op(im, op, &result, 1, NULL));
    for (size_t i = 0; i < slices.count; i++)
        result = slice_of(im, result, slices.items[i]);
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
        onnx_value part = node_value(
            axis < 0 ? -1 : slice_of(im, parent, (axis_slice){axis, start, start + size, 1}));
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
    {"Squeeze", LS_OP_RESHAPE, 2, reshape},
    {"Transpose", LS_OP_PERMUTE, 1, transpose},
    {"Unsqueeze", LS_OP_RESHAPE, 2, reshape},
    {0},
};
