/* The ops that make a tensor from attributes and shapes. */
#include "oracle/formats/onnx/import/ops/table.h"

#include <math.h>

static int64_t listed_integers(importer *im, const ls_shape *shape, const int64_t *items) {
    Onnx__TensorProto tensor = onnx_tensor_message("", LS_I64, ls_shape_as_list(shape), items,
                                                   (size_t)ls_shape_count(shape) * sizeof *items);
    return import_tensor(im, LS_OP_CONST, &tensor);
}

static int64_t tensor_attribute(importer *im) {
    const Onnx__TensorProto *value = attribute_named(im, "value")->t;
    return value ? import_tensor(im, LS_OP_CONST, value)
                 : import_invalid(im, "`value` must be a tensor");
}

static int64_t constant(importer *im) {
    if (im->op->n_attribute != 1)
        return import_invalid(im, "it must have one attribute");
    if (attribute_named(im, "value"))
        return tensor_attribute(im);
    if (attribute_named(im, "value_float"))
        return emit_const(im, &(ls_shape){0}, &(float){word_attribute(im, "value_float", 0)});
    if (attribute_named(im, "value_int"))
        return listed_integers(im, &(ls_shape){0},
                               &(int64_t){integer_attribute(im, "value_int", 0)});
    word_list words = words_attribute(im, "value_floats");
    if (attribute_named(im, "value_floats"))
        return emit_const(im, &(ls_shape){1, {(int64_t)words.length}}, words.items);
    ls_list integers = list_attribute(im, "value_ints");
    return listed_integers(im, &(ls_shape){1, {(int64_t)integers.length}}, integers.items);
}

static int64_t constant_of_shape(importer *im) {
    ls_list extents;
    if (!input_integers(im, 0, &extents))
        return -1;
    int64_t cell = attribute_named(im, "value") ? tensor_attribute(im) : emit_scalar(im, LS_F32, 0);
    cell = emit_reshape(im, cell, &(ls_shape){0});
    return import_op(im, LS_OP_BROADCAST_TO, &cell, 1,
                     &(ls_attrs){.of[LS_KEY_SHAPE].list = extents});
}

static int64_t measured(importer *im, const ls_shape *shape, const int64_t *items) {
    int64_t made = listed_integers(im, shape, items);
    im->drafts[input_node(im, 0)].is_measured = true;
    if (made >= 0)
        im->drafts[made].is_shape = true;
    return made;
}

static int64_t clamped_axis(int64_t axis, int rank) {
    axis += axis < 0 ? rank : 0;
    return axis < 0 ? 0 : axis > rank ? rank : axis;
}

static int64_t extents(importer *im) {
    ls_shape shape = input_shape(im, 0);
    int64_t start = clamped_axis(integer_attribute(im, "start", 0), shape.rank);
    int64_t end = clamped_axis(integer_attribute(im, "end", shape.rank), shape.rank);
    return measured(im, &(ls_shape){1, {end > start ? end - start : 0}}, shape.extents + start);
}

static int64_t size(importer *im) {
    ls_shape shape = input_shape(im, 0);
    return measured(im, &(ls_shape){0}, &(int64_t){ls_shape_count(&shape)});
}

static int64_t range(importer *im) {
    double start;
    double limit;
    double delta;
    if (!input_number(im, 0, &start) || !input_number(im, 1, &limit) ||
        !input_number(im, 2, &delta))
        return -1;
    double count = ceil((limit - start) / delta);
    if (!isfinite(count))
        return import_invalid(im, "it has no end");
    int64_t positions = emit_positions(im, (int64_t)fmin(fmax(count, 0), 0x1p40), 0);
    int64_t steps = emit_as_type(im, positions, input_shape(im, 0).type);
    steps = emit_binary(im, LS_OP_MUL, steps, input_scalar(im, 2));
    return emit_binary(im, LS_OP_ADD, input_scalar(im, 0), steps);
}

static int64_t eye_like(importer *im) {
    ls_shape shape = input_shape(im, 0);
    if (!input_has_rank(im, 0, 2, 2) ||
        !import_type(im, integer_attribute(im, "dtype", onnx_number_of_type(shape.type)),
                     &shape.type))
        return -1;
    int64_t diagonal = emit_with_number(im, LS_OP_ADD, emit_positions(im, shape.extents[0], 1),
                                        (double)integer_attribute(im, "k", 0));
    int64_t columns = emit_positions(im, shape.extents[1], 0);
    return emit_as_type(im, emit_binary(im, LS_OP_EQUAL, diagonal, columns), shape.type);
}

const op_import constant_imports[] = {
    {"Constant", constant, 0, 0, "value value_float value_floats value_int value_ints"},
    {"ConstantOfShape", constant_of_shape, 1, 1, "value"},
    {"EyeLike", eye_like, 1, 1, "dtype k"},
    {"Range", range, 3, 3},
    {"Shape", extents, 1, 1, "start end"},
    {"Size", size, 1, 1},
    {0},
};
