/* The ops that fetch or place cells by indices which are data. */
#include "oracle/formats/onnx/import/input_ranges.h"
#include "oracle/formats/onnx/import/ops/division.h"
#include "oracle/formats/onnx/import/ops/table.h"

static int64_t gather(importer *im) {
    return emit_along(im, LS_OP_GATHER, im->inputs, 2, integer_attribute(im, "axis", 0));
}

static int64_t gather_elements(importer *im) {
    int axis = axis_attribute(im, 0);
    return axis < 0 ? -1 : emit_gather_elements(im, input_node(im, 0), input_node(im, 1), axis);
}

static int64_t scattered(importer *im, int64_t x, int64_t indices, int64_t updates, int64_t axis) {
    int reduction = choice_attribute(im, "reduction", (const char *const[]){"none", "add", NULL});
    ls_attrs attrs = no_attrs();
    set_integer(&attrs, LS_KEY_AXIS, axis);
    set_flag(&attrs, LS_KEY_ADD, reduction == 1);
    return import_op(im, LS_OP_SCATTER, (int64_t[]){x, indices, updates}, 3, &attrs);
}

static int64_t scatter_elements(importer *im) {
    return scattered(im, input_node(im, 0), input_node(im, 1), input_node(im, 2),
                     integer_attribute(im, "axis", 0));
}

/* The tuples of a GatherND or a ScatterND each pick a row of x, once x is seen as a matrix. */
typedef struct picked_rows {
    ls_shape matrix;
    ls_shape result; /* The tuples' shape, and then a row's. */
    int64_t rows;    /* [batches,tuples,1] */
} picked_rows;

static bool pick_rows(importer *im, int64_t batch_axes, picked_rows *picked) {
    ls_shape x = input_shape(im, 0);
    ls_shape tuples = input_shape(im, 1);
    if (!input_has_rank(im, 1, 1, LS_MAX_RANK))
        return false;
    int64_t length = tuples.extents[--tuples.rank];
    bool fits = batch_axes >= 0 && batch_axes <= tuples.rank && batch_axes + length <= x.rank;
    for (int axis = 0; fits && axis < batch_axes; axis++)
        fits = tuples.extents[axis] == x.extents[axis];
    if (!fits)
        return import_invalid(im, "its indices do not fit the shape %s",
                              ls_shape_format(&x).text) == 0;
    int first = (int)batch_axes;
    int end = first + (int)length;
    if (tuples.rank + x.rank - end > LS_MAX_RANK)
        return import_fail(im, CASE_LIMIT, "its rank is above %d", LS_MAX_RANK) == 0;
    *picked =
        (picked_rows){{2, {count_between(&x, 0, end), count_between(&x, end, x.rank)}}, tuples};
    for (int axis = end; axis < x.rank; axis++)
        picked->result.extents[picked->result.rank++] = x.extents[axis];

    ls_shape listed = {
        3, {count_between(&x, 0, first), count_between(&tuples, first, tuples.rank), length}};
    int64_t indices = emit_reshape(im, input_node(im, 1), &listed);
    listed.extents[2] = 1;
    int64_t rows = emit_broadcast(im, emit_positions(im, listed.extents[0], 2), &listed);
    for (int axis = first; axis < end; axis++) {
        // This gather counts an index below zero from the end, and refuses one outside its axis.
        int64_t index = emit_slice(im, indices, 2, axis - first, axis - first + 1);
        index = emit_gather(im, emit_positions(im, x.extents[axis], 0), index, 0);
        rows = emit_with_number(im, LS_OP_MUL, rows, (double)x.extents[axis]);
        rows = emit_binary(im, LS_OP_ADD, rows, index);
    }
    picked->rows = rows;
    return rows >= 0;
}

static int64_t gather_nd(importer *im) {
    picked_rows picked = {0};
    if (!pick_rows(im, integer_attribute(im, "batch_dims", 0), &picked))
        return -1;
    int64_t matrix = emit_reshape(im, input_node(im, 0), &picked.matrix);
    return emit_reshape(im, emit_gather(im, matrix, picked.rows, 0), &picked.result);
}

static int64_t scatter_nd(importer *im) {
    ls_shape shape = input_shape(im, 0);
    picked_rows picked = {0};
    if (!pick_rows(im, 0, &picked) || !input_has_shape(im, 2, &picked.result))
        return -1;
    ls_shape written = {2, {import_shape(im, picked.rows).extents[1], 1}};
    int64_t rows = emit_reshape(im, picked.rows, &written);
    written.extents[1] = picked.matrix.extents[1];
    rows = emit_broadcast(im, rows, &written);
    int64_t updates = emit_reshape(im, input_node(im, 2), &written);
    int64_t matrix = emit_reshape(im, input_node(im, 0), &picked.matrix);
    return emit_reshape(im, scattered(im, matrix, rows, updates, 0), &shape);
}

/* Writes new keys or values into a cache, from a position that each batch has for itself. */
static int64_t tensor_scatter(importer *im) {
    ls_shape cache = input_shape(im, 0);
    ls_shape update = input_shape(im, 1);
    int axis = axis_attribute(im, -2);
    int wraps = choice_attribute(im, "mode", (const char *const[]){"linear", "circular", NULL});
    if (axis < 0 || wraps < 0)
        return -1;
    int64_t room = cache.extents[axis];
    cache.extents[axis] = update.extents[axis];
    if (axis == 0 || update.extents[axis] > room)
        return import_invalid(im, "its update does not fit along axis %d", axis);
    if (!input_has_shape(im, 1, &cache))
        return -1;
    int64_t places = emit_positions(im, update.extents[axis], cache.rank - 1 - axis);
    if (has_input(im, 2)) {
        prefer_range(im, input_node(im, 2), 0, (double)(room - update.extents[axis]));
        ls_shape column = {cache.rank, {cache.extents[0], 1, 1, 1, 1, 1, 1, 1}};
        places = emit_binary(im, LS_OP_ADD, places, emit_reshape(im, input_node(im, 2), &column));
    }
    if (wraps)
        places = emit_integer_modulus(im, places, emit_like(im, places, (double)room));
    return scattered(im, input_node(im, 0), emit_broadcast(im, places, &update), input_node(im, 1),
                     axis);
}

/* An index outside the depth leaves its whole line off. */
static int64_t one_hot(importer *im) {
    int rank = input_shape(im, 0).rank;
    int axis = checked_axis(im, integer_attribute(im, "axis", -1), rank + 1);
    double depth;
    if (axis < 0 || !input_number(im, 1, &depth) || !input_has_shape(im, 2, &(ls_shape){1, {2}}))
        return -1;
    if (!(depth >= 1 && depth <= INT32_MAX))
        return import_invalid(im, "its depth must be from 1 to 2^31 - 1");
    int64_t classes = (int64_t)depth;
    prefer_range(im, input_node(im, 0), 0, (double)classes - 1);
    int64_t index = emit_unsqueeze(im, emit_as_type(im, input_node(im, 0), LS_I64), axis);
    if (im->scope->opset >= 11) {
        int64_t is_from_end = emit_with_number(im, LS_OP_LESS, index, 0);
        int64_t from_end = emit_with_number(im, LS_OP_MIN, index, 0);
        index = emit_where(im, is_from_end,
                           emit_with_number(im, LS_OP_ADD, from_end, (double)classes), index);
    }
    int64_t is_on = emit_binary(im, LS_OP_EQUAL, index, emit_positions(im, classes, rank - axis));
    int64_t off = emit_slice(im, input_node(im, 2), 0, 0, 1);
    return emit_where(im, is_on, emit_slice(im, input_node(im, 2), 0, 1, 2), off);
}

static int64_t reverse_sequence(importer *im) {
    ls_shape shape = input_shape(im, 0);
    int64_t time = integer_attribute(im, "time_axis", 0);
    if (!input_has_rank(im, 0, 2, LS_MAX_RANK))
        return -1;
    if ((time != 0 && time != 1) || integer_attribute(im, "batch_axis", 1) != 1 - time)
        return import_invalid(im, "its axes must be 0 and 1");
    if (!input_has_shape(im, 1, &(ls_shape){1, {shape.extents[1 - time]}}))
        return -1;
    prefer_range(im, input_node(im, 1), 1, (double)shape.extents[time]);
    int64_t steps = emit_positions(im, shape.extents[time], shape.rank - 1 - (int)time);
    int64_t lengths = emit_per_channel(im, input_node(im, 1), shape.rank + (int)time);
    int64_t mirrored =
        emit_binary(im, LS_OP_SUB, emit_with_number(im, LS_OP_SUB, lengths, 1), steps);
    int64_t sources = emit_where(im, emit_binary(im, LS_OP_LESS, steps, lengths), mirrored, steps);
    return emit_gather_elements(im, input_node(im, 0), emit_broadcast(im, sources, &shape),
                                (int)time);
}

const op_import indexing_imports[] = {
    {"Gather", gather, 2, 2, "axis"},
    {"GatherElements", gather_elements, 2, 2, "axis"},
    {"GatherND", gather_nd, 2, 2, "batch_dims"},
    {"OneHot", one_hot, 3, 3, "axis"},
    {"ReverseSequence", reverse_sequence, 2, 2, "batch_axis time_axis"},
    {"Scatter", scatter_elements, 3, 3, "axis"},
    {"ScatterElements", scatter_elements, 3, 3, "axis reduction"},
    {"ScatterND", scatter_nd, 3, 3, "reduction"},
    {"TensorScatter", tensor_scatter, 2, 3, "axis mode"},
    {0},
};
