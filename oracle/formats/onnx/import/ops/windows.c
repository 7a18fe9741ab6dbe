/* Convolutions and pools. */
#include "oracle/formats/onnx/import/ops/sliding.h"
#include "oracle/formats/onnx/import/ops/table.h"

static int64_t convolved(importer *im, bool is_transposed) {
    ls_shape weight = input_shape(im, 1);
    sliding s;
    if (!input_has_type(im, 0, LS_FLOATS) || !read_conv(im, &weight, is_transposed, &s))
        return -1;
    return import_op(im, LS_OP_CONV, im->inputs, has_input(im, 2) ? 3 : 2, &s.attrs);
}

static int64_t conv(importer *im) {
    return convolved(im, false);
}

static int64_t conv_transpose(importer *im) {
    return convolved(im, true);
}

/* The windows that a pool with the result `pooled` looks at, each as one line on a last axis. */
static int64_t window_lines(importer *im, const sliding *s, int64_t x, double padding,
                            ls_shape pooled) {
    ls_shape from = import_shape(im, x);
    for (int axis = 0; axis < s->axes; axis++) {
        int64_t reach = (pooled.extents[2 + axis] - 1) * s->stride[axis] +
                        (s->window[axis] - 1) * s->dilation[axis] + 1;
        x = emit_pad(im, x, 2 + axis, s->pads[axis], reach - s->pads[axis] - from.extents[2 + axis],
                     padding);
    }
    x = import_op(im, LS_OP_WINDOWS, &x, 1, &s->attrs);
    ls_shape windows = import_shape(im, x);
    pooled.extents[pooled.rank++] = count_between(&windows, from.rank, windows.rank);
    return emit_reshape(im, x, &pooled);
}

/* Each cell's position in x. With storage_order=1, the first spatial axis counts fastest. */
static int64_t cell_positions(importer *im, const ls_shape *x) {
    int64_t positions = emit_positions(im, ls_shape_count(x), 0);
    if (!integer_attribute(im, "storage_order", 0))
        return emit_reshape(im, positions, x);
    ls_shape reversed = *x;
    int64_t order[LS_MAX_RANK] = {0, 1};
    for (int axis = 2; axis < x->rank; axis++) {
        order[axis] = x->rank + 1 - axis;
        reversed.extents[axis] = x->extents[order[axis]];
    }
    return emit_permute(im, emit_reshape(im, positions, &reversed), order);
}

/* The position of the first cell of each window that equals its maximum, and is no padding. */
static int64_t positions_of_maxima(importer *im, const sliding *s, int64_t maxima) {
    ls_shape x = input_shape(im, 0);
    ls_shape pooled = import_shape(im, maxima);
    int64_t positions = window_lines(im, s, cell_positions(im, &x), -1, pooled);
    int64_t cells = window_lines(im, s, input_node(im, 0), 0, pooled);
    int64_t is_maximum = emit_binary(im, LS_OP_EQUAL, cells, emit_unsqueeze(im, maxima, x.rank));
    int64_t is_inside = emit_not(im, emit_with_number(im, LS_OP_LESS, positions, 0));
    int64_t first = emit_location(
        im, LS_OP_ARGMAX, emit_as_type(im, emit_and(im, is_inside, is_maximum), LS_I32), x.rank);
    return emit_reshape(im, emit_gather_elements(im, positions, first, x.rank), &pooled);
}

static int64_t pool(importer *im) {
    sliding s;
    int64_t pooled = read_pool(im, &s) ? import_op(im, im->row->op, im->inputs, 1, &s.attrs) : -1;
    if (pooled >= 0 && wants_output(im, 1))
        set_output(im, 1, positions_of_maxima(im, &s, pooled));
    return pooled;
}

/* The p-norm over the axes from `first` on. */
static int64_t norm_from(importer *im, int64_t x, int first, bool keeps) {
    double p = (double)integer_attribute(im, "p", 2);
    if (x >= 0 && p < 1)
        return import_invalid(im, "`p` must be 1 or more");
    int64_t powers = emit_with_number(im, LS_OP_POW, emit_unary(im, LS_OP_ABS, x), p);
    int64_t sum = emit_reduction(im, LS_OP_REDUCE_SUM, powers, first,
                                 x < 0 ? first : import_shape(im, x).rank, keeps);
    return emit_with_number(im, LS_OP_POW, sum, 1 / p);
}

/* A max_pool that nothing reads checks the windows, and gives their number. */
static int64_t lp_pool(importer *im) {
    sliding s;
    int64_t like = read_pool(im, &s) ? import_op(im, LS_OP_MAX_POOL, im->inputs, 1, &s.attrs) : -1;
    if (like < 0)
        return -1;
    return norm_from(im, window_lines(im, &s, input_node(im, 0), 0, import_shape(im, like)),
                     2 + s.axes, false);
}

static int64_t global_pool(importer *im) {
    if (!input_has_rank(im, 0, 2, LS_MAX_RANK))
        return -1;
    return emit_reduction(im, im->row->op, input_node(im, 0), 2, input_shape(im, 0).rank, true);
}

static int64_t global_lp_pool(importer *im) {
    return input_has_rank(im, 0, 2, LS_MAX_RANK) ? norm_from(im, input_node(im, 0), 2, true) : -1;
}

/* Each cell goes back to the position that a MaxPool gave for it. */
static int64_t unpool(importer *im) {
    ls_shape pooled = input_shape(im, 0);
    sliding s;
    if (has_input(im, 2))
        return import_unsupported(im, "MaxUnpool with an output_shape");
    if (!read_pool(im, &s) || !input_has_shape(im, 1, &pooled))
        return -1;
    ls_shape shape = pooled;
    for (int axis = 0; axis < s.axes; axis++)
        shape.extents[2 + axis] = (pooled.extents[2 + axis] - 1) * s.stride[axis] + s.window[axis] -
                                  s.pads[axis] - s.pads[s.axes + axis];
    int64_t parents[] = {emit_broadcast(im, emit_scalar(im, shape.type, 0), &shape),
                         input_node(im, 1), input_node(im, 0)};
    for (size_t i = 0; i < 3; i++)
        parents[i] = emit_unary(im, LS_OP_FLATTEN, parents[i]);
    return emit_reshape(im, emit_along(im, LS_OP_SCATTER, parents, 3, 0), &shape);
}

const op_import window_imports[] = {
    {"AveragePool", pool, 1, 1, SLIDING " ceil_mode count_include_pad", .op = LS_OP_AVG_POOL},
    {"Conv", conv, 2, 3, SLIDING " group"},
    {"ConvTranspose", conv_transpose, 2, 3, SLIDING " group output_padding output_shape"},
    {"GlobalAveragePool", global_pool, 1, 1, .op = LS_OP_REDUCE_MEAN},
    {"GlobalLpPool", global_lp_pool, 1, 1, "p", .widens = true},
    {"GlobalMaxPool", global_pool, 1, 1, .op = LS_OP_REDUCE_MAX},
    {"LpPool", lp_pool, 1, 1, SLIDING " ceil_mode p", .widens = true},
    {"MaxPool", pool, 1, 1, SLIDING " ceil_mode storage_order", 1, LS_OP_MAX_POOL},
    {"MaxUnpool", unpool, 2, 3, "kernel_shape pads strides"},
    {0},
};
