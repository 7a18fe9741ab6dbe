/* The arithmetic on shapes that exporters write for a symbolic extent, done at import. Its values
 * are small tensors of integers, of any rank. */
#include "oracle/formats/onnx/import_ops.h"

#include "lib/ir/infer.h"
#include "lib/ref/cell.h"
#include "lib/ref/shape_ops.h"
#include "oracle/formats/onnx/shape_rules.h"
#include "oracle/support/status.h"

enum {
    MOST_INTEGERS = 4 * LS_MAX_RANK,
};

static const onnx_value missing = {VALUE_MISSING, -1};

/* Makes `*result` a tensor of that shape, and returns its cells for the caller to fill, or NULL. */
static int64_t *new_integers(importer *im, const ls_shape *shape, ls_type type,
                             onnx_value *result) {
    int64_t count = ls_shape_count(shape);
    if (count > MOST_INTEGERS) {
        import_unsupported(im, "%s on integers that are no shape", im->op->op_type);
        return NULL;
    }
    int64_t *cells = required(ls_arena_new(&im->scratch, (size_t)count, sizeof *cells));
    *result = integers_value(shape, type, cells);
    return cells;
}

/* The first input, which computes_at_import has found to be known. */
static onnx_value first_integers(importer *im) {
    onnx_value first;
    input_integer_tensor(im, 0, &first);
    return first;
}

static const ls_shape *shape_of_operand(const void *operands, size_t index) {
    return &((const onnx_value *)operands)[index].shape;
}

/* The shape that one of Lockstep's own ops would give. Reports a refusal. */
static bool infer(importer *im, ls_op op, const ls_attrs *attrs, const onnx_value *operands,
                  size_t count, ls_shape *shape) {
    ls_application application = {op, attrs, count, shape_of_operand, operands};
    ls_error refusal;
    if (ls_check_written_shapes(op, attrs, &refusal) == LS_OK &&
        ls_infer(&application, shape, &refusal) == LS_OK)
        return true;
    import_fail(im, CASE_SYNTAX, "%s", refusal.message);
    return false;
}

static int64_t clamped_axis(int64_t axis, int rank) {
    axis += axis < 0 ? rank : 0;
    return axis < 0 ? 0 : axis > rank ? rank : axis;
}

static onnx_value extents(importer *im, ls_op op) {
    (void)op;
    onnx_value from = input_value(im, 0);
    if (from.kind != VALUE_INTEGERS && (from = node_value(input_node(im, 0))).node < 0)
        return missing;
    ls_shape whole = from.kind == VALUE_INTEGERS ? from.shape : import_shape(im, from.node);
    int64_t start = clamped_axis(integer_attribute(im, "start", 0), whole.rank);
    int64_t end = clamped_axis(integer_attribute(im, "end", whole.rank), whole.rank);
    onnx_value result = missing;
    int64_t *cells =
        new_integers(im, &(ls_shape){1, {end > start ? end - start : 0}}, LS_I64, &result);
    for (size_t i = 0; i < result.integers.length; i++)
        cells[i] = whole.extents[start + (int64_t)i];
    return result;
}

static onnx_value cast(importer *im, ls_op op) {
    (void)op;
    onnx_value from = first_integers(im);
    if (integer_attribute(im, "to", 0) == onnx_number_of_type(LS_I64))
        return integers_value(&from.shape, LS_I64, from.integers.items);
    onnx_value result = missing;
    int64_t *cells = new_integers(im, &from.shape, LS_I32, &result);
    for (size_t i = 0; i < result.integers.length; i++)
        cells[i] = (int32_t)from.integers.items[i];
    return result;
}

static onnx_value reshape(importer *im, ls_op op) {
    onnx_value from = first_integers(im);
    ls_shape written;
    if (!shape_after_reshaping(im, &from.shape, &written))
        return missing;
    ls_attrs attrs = {.of[LS_KEY_SHAPE].list = ls_shape_as_list(&written)};
    ls_shape shape;
    return infer(im, op, &attrs, &from, 1, &shape)
               ? integers_value(&shape, from.type, from.integers.items)
               : missing;
}

static onnx_value slice_of(importer *im, const onnx_value *from, const axis_slice *bounds) {
    ls_attrs attrs = slice_attributes(bounds);
    ls_shape shape;
    if (!infer(im, LS_OP_SLICE, &attrs, from, 1, &shape))
        return missing;
    onnx_value result = missing;
    int64_t *cells = new_integers(im, &shape, from->type, &result);
    for (size_t i = 0; i < result.integers.length; i++) {
        int64_t index = ls_ref_source_index(LS_OP_SLICE, &attrs, &from->shape, &shape, (int64_t)i);
        cells[i] = from->integers.items[index];
    }
    return result;
}

static onnx_value slice(importer *im, ls_op op) {
    (void)op;
    onnx_value result = first_integers(im);
    axis_slices slices;
    if (!input_slices(im, &result.shape, &slices))
        return missing;
    for (size_t i = 0; i < slices.count && result.kind == VALUE_INTEGERS; i++)
        result = slice_of(im, &result, &slices.items[i]);
    return result;
}

/* Gather puts all the axes of its indices in the place of one axis of its data. */
static bool gathered_shape(importer *im, const ls_shape *data, int axis, const ls_shape *indices,
                           ls_shape *shape) {
    int64_t all[2 * LS_MAX_RANK];
    size_t rank = 0;
    for (int i = 0; i < axis; i++)
        all[rank++] = data->extents[i];
    for (int i = 0; i < indices->rank; i++)
        all[rank++] = indices->extents[i];
    for (int i = axis + 1; i < data->rank; i++)
        all[rank++] = data->extents[i];
    ls_error refusal;
    if (ls_shape_from_list(shape, (ls_list){rank, all}, &refusal) == LS_OK)
        return true;
    import_fail(im, CASE_LIMIT, "%s", refusal.message);
    return false;
}

static onnx_value gather(importer *im, ls_op op) {
    (void)op;
    onnx_value data = first_integers(im);
    onnx_value indices;
    ls_shape shape;
    int axis = checked_axis(im, integer_attribute(im, "axis", 0), data.shape.rank);
    if (axis < 0 || !input_integer_tensor(im, 1, &indices) ||
        !gathered_shape(im, &data.shape, axis, &indices.shape, &shape))
        return missing;
    int64_t extent = data.shape.extents[axis];
    onnx_value result = missing;
    int64_t *cells = new_integers(im, &shape, data.type, &result);
    for (size_t i = 0; i < result.integers.length; i++) {
        ls_ref_coordinates to = ls_ref_coordinates_of(&shape, (int64_t)i);
        ls_ref_coordinates in_indices = {0};
        for (int k = 0; k < indices.shape.rank; k++)
            in_indices.at[k] = to.at[axis + k];
        int64_t index = indices.integers.items[ls_ref_index_of(&indices.shape, &in_indices)];
        if (index < -extent || index >= extent)
            return node_value(import_fail(im, CASE_SYNTAX, "an index is out of range"));
        ls_ref_coordinates from = to;
        from.at[axis] = index < 0 ? index + extent : index;
        for (int k = axis + 1; k < data.shape.rank; k++)
            from.at[k] = to.at[k + indices.shape.rank - 1];
        cells[i] = data.integers.items[ls_ref_index_of(&data.shape, &from)];
    }
    return result;
}

static onnx_value concat(importer *im, ls_op op) {
    size_t count = im->op->n_input;
    onnx_value *parts = required(ls_arena_new(&im->scratch, count, sizeof *parts));
    for (size_t i = 0; i < count; i++)
        if (!input_integer_tensor(im, i, &parts[i]))
            return missing;
    if (!attribute_named(im, "axis"))
        return node_value(import_fail(im, CASE_SYNTAX, "it has no axis"));
    ls_attrs attrs = {.of[LS_KEY_AXIS].integer = integer_attribute(im, "axis", 0)};
    ls_shape shape;
    if (!infer(im, op, &attrs, parts, count, &shape))
        return missing;
    int axis = ls_ref_axis(attrs.of[LS_KEY_AXIS].integer, shape.rank);
    onnx_value result = missing;
    int64_t *cells = new_integers(im, &shape, parts->type, &result);
    for (size_t i = 0; i < result.integers.length; i++) {
        ls_ref_coordinates from = ls_ref_coordinates_of(&shape, (int64_t)i);
        const onnx_value *part = parts;
        for (; from.at[axis] >= part->shape.extents[axis]; part++)
            from.at[axis] -= part->shape.extents[axis];
        cells[i] = part->integers.items[ls_ref_index_of(&part->shape, &from)];
    }
    return result;
}

static bool overflows(ls_op op, int64_t a, int64_t b, int64_t *result) {
    if (op == LS_OP_MUL)
        return __builtin_mul_overflow(a, b, result);
    if (op != LS_OP_DIV)
        return op == LS_OP_ADD ? __builtin_add_overflow(a, b, result)
                               : __builtin_sub_overflow(a, b, result);
    if (b == 0 || a == INT64_MIN)
        return true;
    *result = a / b;
    return false;
}

static int64_t broadcast_cell(const onnx_value *from, const ls_shape *to, size_t index) {
    ls_ref_coordinates at = ls_ref_coordinates_of(to, (int64_t)index);
    return from->integers.items[ls_ref_broadcast_index(&from->shape, to, &at)];
}

static onnx_value arithmetic(importer *im, ls_op op) {
    onnx_value sides[2] = {first_integers(im)};
    ls_shape shape;
    if (!input_integer_tensor(im, 1, &sides[1]) || !infer(im, op, &(ls_attrs){0}, sides, 2, &shape))
        return missing;
    onnx_value result = missing;
    int64_t *cells = new_integers(im, &shape, sides->type, &result);
    for (size_t i = 0; i < result.integers.length; i++)
        if (overflows(op, broadcast_cell(&sides[0], &shape, i),
                      broadcast_cell(&sides[1], &shape, i), &cells[i]))
            return node_value(import_fail(im, CASE_SYNTAX, "it overflows, or divides by zero"));
    return result;
}

bool computes_at_import(importer *im, const op_import *found) {
    if (!has_input(im, 0) || found->import == extents)
        return has_input(im, 0);
    ls_type to = LS_F32;
    if (found->import == cast &&
        !(onnx_find_type(integer_attribute(im, "to", 0), &to) && onnx_is_index(to)))
        return false;
    // These two read their other inputs as a shape or as bounds, whatever the first is.
    size_t count = found->import == reshape || found->import == slice ? 1 : im->op->n_input;
    bool has_integers = false;
    for (size_t i = 0; i < count; i++) {
        value_kind kind = input_value(im, i).kind;
        if (!input_is_known(im, i) && (i == 0 || kind == VALUE_NODE))
            return false;
        has_integers |= kind == VALUE_INTEGERS;
    }
    return has_integers || !import_is_data(im, im->subject);
}

const op_import integer_imports[] = {
    {"Add", LS_OP_ADD, 2, arithmetic},
    {"Cast", LS_OP_DETACH, 1, cast},
    {"Concat", LS_OP_CONCAT, ANY_INPUTS, concat},
    {"Div", LS_OP_DIV, 2, arithmetic},
    {"Gather", LS_OP_DETACH, 2, gather},
    {"Mul", LS_OP_MUL, 2, arithmetic},
    {"Reshape", LS_OP_RESHAPE, 2, reshape},
    {"Shape", LS_OP_INPUT, 1, extents},
    {"Slice", LS_OP_DETACH, 5, slice},
    {"Squeeze", LS_OP_RESHAPE, 2, reshape},
    {"Sub", LS_OP_SUB, 2, arithmetic},
    {"Unsqueeze", LS_OP_RESHAPE, 2, reshape},
    {0},
};
