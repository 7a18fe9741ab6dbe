/* The ONNX ops that are each one kind of our shape ops. */
#include "oracle/formats/onnx/import/ops/table.h"

#include <inttypes.h>

static bool is_within_rank(importer *im, size_t rank) {
    return rank <= LS_MAX_RANK ||
           import_fail(im, CASE_LIMIT, "rank %zu is above %d", rank, LS_MAX_RANK) == 0;
}

/* The op is kept even if it changes nothing, since the backend runs it. */
static int64_t with_shape(importer *im, ls_op op, const ls_shape *shape) {
    return import_op(im, op, im->inputs, 1,
                     &(ls_attrs){.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape)});
}

static int64_t reshape(importer *im) {
    ls_shape from = input_shape(im, 0);
    ls_list written;
    if (!input_integers(im, 1, &written) || !is_within_rank(im, written.length))
        return -1;
    ls_shape to = {(int)written.length};
    int inferred = -1;
    for (int axis = 0; axis < to.rank; axis++) {
        int64_t *extent = &to.extents[axis];
        *extent = written.items[axis];
        if (*extent == 0 && axis < from.rank && !integer_attribute(im, "allowzero", 0))
            *extent = from.extents[axis];
        if (*extent == -1 && inferred < 0) {
            inferred = axis;
            *extent = 1;
        }
    }
    int64_t others = ls_shape_check_limits(&to, NULL) == LS_OK ? ls_shape_count(&to) : 1;
    if (inferred >= 0 && others == 0)
        return import_invalid(im, "an extent of -1 beside one of 0 could be any");
    if (inferred >= 0)
        to.extents[inferred] = ls_shape_count(&from) / others;
    return with_shape(im, LS_OP_RESHAPE, &to);
}

static int64_t squeeze(importer *im) {
    ls_shape from = input_shape(im, 0);
    ls_list axes = {0};
    int set = input_or_attribute(im, 1, "axes", &axes) ? checked_axes(im, axes, from.rank) : -1;
    if (set < 0)
        return -1;
    ls_shape to = {0};
    for (int axis = 0; axis < from.rank; axis++) {
        if (set >> axis & 1 && from.extents[axis] != 1)
            return import_invalid(im, "the extent of axis %d is not 1", axis);
        if (has_input(im, 1) || axes.length > 0 ? !(set >> axis & 1) : from.extents[axis] != 1)
            to.extents[to.rank++] = from.extents[axis];
    }
    return with_shape(im, LS_OP_RESHAPE, &to);
}

static int64_t unsqueeze(importer *im) {
    ls_shape from = input_shape(im, 0);
    ls_list axes = list_attribute(im, "axes");
    if ((!attribute_named(im, "axes") && !input_integers(im, 1, &axes)) ||
        !is_within_rank(im, (size_t)from.rank + axes.length))
        return -1;
    ls_shape to = {from.rank + (int)axes.length};
    int set = checked_axes(im, axes, to.rank);
    if (set < 0)
        return -1;
    for (int axis = 0, next = 0; axis < to.rank; axis++)
        to.extents[axis] = set >> axis & 1 ? 1 : from.extents[next++];
    return with_shape(im, LS_OP_RESHAPE, &to);
}

static int64_t flatten(importer *im) {
    ls_shape from = input_shape(im, 0);
    int axis = integer_attribute(im, "axis", 1) == from.rank ? from.rank : axis_attribute(im, 1);
    if (axis < 0)
        return -1;
    return with_shape(
        im, LS_OP_RESHAPE,
        &(ls_shape){2, {count_between(&from, 0, axis), count_between(&from, axis, from.rank)}});
}

/* Unlike broadcast_to, Expand also broadcasts the given shape to its input's. */
static int64_t expand(importer *im) {
    ls_list given;
    if (!input_integers(im, 1, &given) || !is_within_rank(im, given.length))
        return -1;
    ls_shape from = input_shape(im, 0);
    ls_shape shape = {from.rank > (int)given.length ? from.rank : (int)given.length};
    for (int place = 1; place <= shape.rank; place++) {
        int64_t extent = place <= (int)given.length ? given.items[(int)given.length - place] : 1;
        shape.extents[shape.rank - place] =
            extent == 1 && place <= from.rank ? from.extents[from.rank - place] : extent;
    }
    return with_shape(im, LS_OP_BROADCAST_TO, &shape);
}

static int64_t transpose(importer *im) {
    static const int64_t reversed[LS_MAX_RANK] = {7, 6, 5, 4, 3, 2, 1, 0};
    if (!attribute_named(im, "perm"))
        return emit_permute(im, input_node(im, 0),
                            reversed + LS_MAX_RANK - input_shape(im, 0).rank);
    return import_op(im, LS_OP_PERMUTE, im->inputs, 1,
                     &(ls_attrs){.of[LS_KEY_AXES].list = list_attribute(im, "perm")});
}

static int64_t concat(importer *im) {
    if (!needs_attribute(im, "axis"))
        return -1;
    return emit_along(im, LS_OP_CONCAT, im->inputs, im->op->n_input,
                      integer_attribute(im, "axis", 0));
}

static int64_t slice_along(importer *im, int64_t x, int axis, int64_t start, int64_t stop,
                           int64_t step) {
    ls_attrs attrs = no_attrs();
    set_integer(&attrs, LS_KEY_AXIS, axis);
    // Going backwards from before the first cell, Python takes nothing, and ONNX that cell.
    set_integer(&attrs, LS_KEY_START, start < -import_shape(im, x).extents[axis] ? 0 : start);
    if (stop != (step > 0 ? INT64_MAX : INT64_MIN))
        set_integer(&attrs, LS_KEY_STOP, stop);
    if (step != 1)
        set_integer(&attrs, LS_KEY_STEP, step);
    return import_op(im, LS_OP_SLICE, &x, 1, &attrs);
}

static int64_t slice(importer *im) {
    static const int64_t ones[LS_MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    int rank = input_shape(im, 0).rank;
    ls_list starts = list_attribute(im, "starts");
    ls_list stops = list_attribute(im, "ends");
    if (!attribute_named(im, "starts") &&
        (!input_integers(im, 1, &starts) || !input_integers(im, 2, &stops)))
        return -1;
    ls_list axes = first_axes(starts.length);
    ls_list steps = {axes.length, ones};
    if (!input_or_attribute(im, 3, "axes", &axes) || !input_or_attribute(im, 4, "steps", &steps))
        return -1;
    if (stops.length != starts.length || axes.length != starts.length ||
        steps.length != starts.length)
        return import_invalid(im, "its lists differ in length");
    int64_t x = checked_axes(im, axes, rank) < 0 ? -1 : input_node(im, 0);
    for (size_t i = 0; x >= 0 && i < starts.length; i++)
        x = slice_along(im, x, checked_axis(im, axes.items[i], rank), starts.items[i],
                        stops.items[i], steps.items[i]);
    return x;
}

static int64_t split(importer *im) {
    int64_t parts = (int64_t)im->op->n_output;
    bool has_sizes = has_input(im, 1) || attribute_named(im, "split");
    ls_list sizes = {0};
    int axis = axis_attribute(im, 0);
    if (axis < 0 || !input_or_attribute(im, 1, "split", &sizes))
        return -1;
    if ((has_sizes ? (int64_t)sizes.length : integer_attribute(im, "num_outputs", parts)) != parts)
        return import_invalid(im, "its parts are not as many as its outputs");
    int64_t extent = input_shape(im, 0).extents[axis];
    int64_t even = (extent + parts - 1) / parts;
    for (int64_t i = 0, start = 0; i < parts; i++) {
        int64_t rest = extent - start;
        int64_t size = sizes.length > 0 ? sizes.items[i] : even < rest ? even : rest;
        if (size < 0 || size > rest || (i + 1 == parts && size < rest))
            return import_invalid(im, "its parts do not add up to %" PRId64, extent);
        set_output(im, (size_t)i, slice_along(im, input_node(im, 0), axis, start, start + size, 1));
        start += size;
    }
    return im->outputs[0];
}

const op_import shape_imports[] = {
    {"Concat", concat, 1, ANY_NUMBER, "axis"},
    {"Expand", expand, 2, 2},
    {"Flatten", flatten, 1, 1, "axis"},
    {"Reshape", reshape, 2, 2, "allowzero"},
    {"Slice", slice, 1, 5, "starts<10 ends<10 axes<10"},
    {"Split", split, 1, 2, "axis num_outputs split<13", .more_outputs = ANY_NUMBER},
    {"Squeeze", squeeze, 1, 2, "axes<13"},
    {"Transpose", transpose, 1, 1, "perm"},
    {"Unsqueeze", unsqueeze, 1, 2, "axes<13"},
    {0},
};
