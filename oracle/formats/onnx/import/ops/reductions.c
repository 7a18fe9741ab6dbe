/* The ops that fold a tensor along some axes. */
#include "oracle/formats/onnx/import/ops/table.h"

#include <float.h>

#define REDUCING "axes keepdims noop_with_empty_axes"

/* With no axes, either all are reduced or each cell is by itself. */
typedef struct reducing {
    ls_list axes;
    bool keeps, is_by_cell;
} reducing;

static bool read_reducing(importer *im, reducing *r) {
    *r = (reducing){.keeps = integer_attribute(im, "keepdims", 1)};
    if (!input_or_attribute(im, 1, "axes", &r->axes))
        return false;
    r->is_by_cell = r->axes.length == 0 && integer_attribute(im, "noop_with_empty_axes", 0);
    return true;
}

static int64_t reduced(importer *im, ls_op op, int64_t x, const reducing *r) {
    ls_attrs attrs = no_attrs();
    if (r->axes.length > 0)
        set_list(&attrs, LS_KEY_AXES, r->axes);
    set_flag(&attrs, LS_KEY_KEEP, r->keeps);
    return r->is_by_cell ? x : import_op(im, op, &x, 1, &attrs);
}

static int64_t reduced_as_written(importer *im, ls_op op, int64_t x) {
    reducing r;
    return read_reducing(im, &r) ? reduced(im, op, x, &r) : -1;
}

static int64_t plain(importer *im) {
    return reduced_as_written(im, im->row->op, input_node(im, 0));
}

/* The least of no bytes is 255, and so true. */
static int64_t extreme(importer *im) {
    if (input_shape(im, 0).type != LS_BOOL)
        return plain(im);
    int64_t bytes = emit_as_type(im, input_node(im, 0), LS_U8);
    return emit_as_type(im, reduced_as_written(im, im->row->op, bytes), LS_BOOL);
}

static int64_t sum_of_sizes(importer *im) {
    return reduced_as_written(im, LS_OP_REDUCE_SUM, emit_unary(im, LS_OP_ABS, input_node(im, 0)));
}

static int64_t sum_of_squares(importer *im) {
    int64_t x = input_node(im, 0);
    return reduced_as_written(im, LS_OP_REDUCE_SUM, emit_binary(im, LS_OP_MUL, x, x));
}

static int64_t length(importer *im) {
    return emit_unary(im, LS_OP_SQRT, sum_of_squares(im));
}

static int64_t log_of_sum(importer *im) {
    return emit_unary(im, LS_OP_LOG, reduced_as_written(im, LS_OP_REDUCE_SUM, input_node(im, 0)));
}

/* The greatest term is taken out first. It is held finite, so that infinities do not cancel. */
static int64_t log_sum_exp(importer *im) {
    reducing r;
    if (!read_reducing(im, &r))
        return -1;
    if (!ls_is_float(input_shape(im, 0).type))
        return import_unsupported(im, "ReduceLogSumExp on integers");
    int64_t x = input_node(im, 0);
    int64_t peak = reduced(im, LS_OP_REDUCE_MAX, x, &(reducing){r.axes, true, r.is_by_cell});
    peak =
        emit_with_number(im, LS_OP_MIN, emit_with_number(im, LS_OP_MAX, peak, -FLT_MAX), FLT_MAX);
    int64_t powers = emit_unary(im, LS_OP_EXP, emit_binary(im, LS_OP_SUB, x, peak));
    int64_t rest = emit_unary(im, LS_OP_LOG, reduced(im, LS_OP_REDUCE_SUM, powers, &r));
    ls_shape shape = import_shape(im, rest);
    return rest < 0 ? -1 : emit_binary(im, LS_OP_ADD, rest, emit_reshape(im, peak, &shape));
}

/* Multiplies the two halves of an axis until one cell is left. */
static int64_t product_along(importer *im, int64_t x, int axis) {
    int64_t extent = import_shape(im, x).extents[axis];
    x = emit_pad(im, x, axis, 0, extent == 0, 1);
    for (; extent > 1; extent = (extent + 1) / 2) {
        int64_t half = (extent + 1) / 2;
        int64_t second =
            emit_pad(im, emit_slice(im, x, axis, half, extent), axis, 0, extent % 2, 1);
        x = emit_binary(im, LS_OP_MUL, emit_slice(im, x, axis, 0, half), second);
    }
    return x;
}

/* A product of floats depends on its order, and no contract could leave that open. */
static int64_t product(importer *im) {
    ls_shape from = input_shape(im, 0);
    reducing r;
    if (ls_is_float(from.type))
        return import_unsupported(im, "ReduceProd on floats");
    if (!read_reducing(im, &r))
        return -1;
    int set = checked_axes(
        im, r.axes.length > 0 || r.is_by_cell ? r.axes : first_axes((size_t)from.rank), from.rank);
    int64_t x = set < 0 ? -1 : input_node(im, 0);
    ls_shape shape = {0};
    for (int axis = 0; x >= 0 && axis < from.rank; axis++) {
        if (set >> axis & 1)
            x = product_along(im, x, axis);
        if (r.keeps || !(set >> axis & 1))
            shape.extents[shape.rank++] = import_shape(im, x).extents[axis];
    }
    return emit_reshape(im, x, &shape);
}

static int64_t location(importer *im) {
    int axis = axis_attribute(im, 0);
    if (axis < 0)
        return -1;
    bool takes_last = integer_attribute(im, "select_last_index", 0);
    int64_t x = takes_last ? emit_reverse(im, input_node(im, 0), axis) : input_node(im, 0);
    ls_attrs attrs = no_attrs();
    set_integer(&attrs, LS_KEY_AXIS, axis);
    set_flag(&attrs, LS_KEY_KEEP, integer_attribute(im, "keepdims", 1));
    int64_t found = import_op(im, im->row->op, &x, 1, &attrs);
    if (!takes_last)
        return found;
    int64_t last = emit_like(im, found, (double)input_shape(im, 0).extents[axis] - 1);
    return emit_binary(im, LS_OP_SUB, last, found);
}

static int64_t cumulative_sum(importer *im) {
    int64_t written;
    int axis =
        input_integer(im, 1, &written) ? checked_axis(im, written, input_shape(im, 0).rank) : -1;
    if (axis < 0)
        return -1;
    bool reverses = integer_attribute(im, "reverse", 0);
    int64_t x = reverses ? emit_reverse(im, input_node(im, 0), axis) : input_node(im, 0);
    x = emit_along(im, LS_OP_CUMSUM, &x, 1, axis);
    if (integer_attribute(im, "exclusive", 0))
        x = emit_pad(im, x, axis, 1, -1, 0);
    return reverses ? emit_reverse(im, x, axis) : x;
}

const op_import reduction_imports[] = {
    {"ArgMax", location, 1, 1, "axis keepdims select_last_index", .op = LS_OP_ARGMAX},
    {"ArgMin", location, 1, 1, "axis keepdims select_last_index", .op = LS_OP_ARGMIN},
    {"CumSum", cumulative_sum, 2, 2, "exclusive reverse"},
    {"ReduceL1", sum_of_sizes, 1, 2, REDUCING},
    {"ReduceL2", length, 1, 2, REDUCING, .widens = true},
    {"ReduceLogSum", log_of_sum, 1, 2, REDUCING, .widens = true},
    {"ReduceLogSumExp", log_sum_exp, 1, 2, REDUCING, .widens = true},
    {"ReduceMax", extreme, 1, 2, REDUCING, .op = LS_OP_REDUCE_MAX},
    {"ReduceMean", plain, 1, 2, REDUCING, .op = LS_OP_REDUCE_MEAN},
    {"ReduceMin", extreme, 1, 2, REDUCING, .op = LS_OP_REDUCE_MIN},
    {"ReduceProd", product, 1, 2, REDUCING},
    {"ReduceSum", plain, 1, 2, REDUCING, .op = LS_OP_REDUCE_SUM},
    {"ReduceSumSquare", sum_of_squares, 1, 2, REDUCING, .widens = true},
    {0},
};
