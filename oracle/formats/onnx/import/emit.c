#include "oracle/formats/onnx/import/emit.h"

#include "lib/ref/convert.h"
#include "oracle/case/edit.h"

#include <math.h>

int64_t count_between(const ls_shape *shape, int first, int end) {
    ls_shape part = {0};
    for (int axis = first; axis < end; axis++)
        part.extents[part.rank++] = shape->extents[axis];
    return ls_shape_count(&part);
}

int64_t emit_const(importer *im, const ls_shape *shape, const float *cells) {
    size_t count = (size_t)ls_shape_count(shape);
    return import_source(
        im, LS_OP_CONST, shape,
        (case_data){.words = {count, case_keep(im->c, cells, count, sizeof *cells)}});
}

int64_t emit_scalar(importer *im, ls_type type, double number) {
    bool is_float = ls_is_float(type);
    if (!is_float &&
        (number != trunc(number) || number < ls_types[type].least || number > ls_types[type].most))
        return import_unsupported(im, "%s with a number that %s cannot hold", im->op->op_type,
                                  ls_types[type].name);
    float cell = is_float ? ls_ref_round(type, number) : ls_integer_cell((int64_t)number);
    return emit_const(im, &(ls_shape){.type = type}, &cell);
}

static int64_t refuse_rank(importer *im) {
    return import_fail(im, CASE_LIMIT, "it needs a rank above %d", LS_MAX_RANK);
}

int64_t emit_positions(importer *im, int64_t extent, int later_axes) {
    if (extent > INT32_MAX)
        return import_fail(im, CASE_LIMIT, "it counts positions past 32 bits");
    if (later_axes >= LS_MAX_RANK)
        return refuse_rank(im);
    ls_shape shape = {1 + later_axes, {extent, 1, 1, 1, 1, 1, 1, 1}, LS_I64};
    return import_source(im, LS_OP_CONST, &shape, (case_data){DATA_IOTA});
}

int64_t emit_unary(importer *im, ls_op op, int64_t x) {
    return import_op(im, op, &x, 1, NULL);
}

int64_t emit_binary(importer *im, ls_op op, int64_t left, int64_t right) {
    return import_op(im, op, (int64_t[]){left, right}, 2, NULL);
}

int64_t emit_where(importer *im, int64_t condition, int64_t chosen, int64_t otherwise) {
    return import_op(im, LS_OP_WHERE, (int64_t[]){condition, chosen, otherwise}, 3, NULL);
}

int64_t emit_not(importer *im, int64_t x) {
    return emit_binary(im, LS_OP_EQUAL, x, emit_scalar(im, LS_BOOL, 0));
}

int64_t emit_and(importer *im, int64_t left, int64_t right) {
    return emit_where(im, left, right, emit_scalar(im, LS_BOOL, 0));
}

int64_t emit_like(importer *im, int64_t x, double number) {
    return x < 0 ? -1 : emit_scalar(im, import_shape(im, x).type, number);
}

int64_t emit_with_number(importer *im, ls_op op, int64_t x, double number) {
    return emit_binary(im, op, x, emit_like(im, x, number));
}

int64_t emit_as_type(importer *im, int64_t x, ls_type type) {
    if (import_shape(im, x).type == type)
        return x;
    return import_op(im, LS_OP_CAST, &x, 1, &(ls_attrs){.of[LS_KEY_TYPE].integer = type});
}

int64_t emit_widened(importer *im, int64_t x) {
    return ls_is_float(import_shape(im, x).type) ? emit_as_type(im, x, LS_F32) : x;
}

int64_t emit_along(importer *im, ls_op op, const int64_t *parents, size_t count, int64_t axis) {
    ls_attrs attrs = no_attrs();
    set_integer(&attrs, LS_KEY_AXIS, axis);
    return import_op(im, op, parents, count, &attrs);
}

int64_t emit_reduction(importer *im, ls_op op, int64_t x, int first, int end, bool keeps) {
    static const int64_t in_order[LS_MAX_RANK + 1] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    ls_attrs attrs = no_attrs();
    set_list(&attrs, LS_KEY_AXES, (ls_list){(size_t)(end - first), in_order + first});
    set_flag(&attrs, LS_KEY_KEEP, keeps);
    return import_op(im, op, &x, 1, &attrs);
}

int64_t emit_location(importer *im, ls_op op, int64_t x, int axis) {
    return import_op(im, op, &x, 1,
                     &(ls_attrs){.of[LS_KEY_AXIS].integer = axis, .of[LS_KEY_KEEP].integer = 1});
}

static int64_t with_shape(importer *im, ls_op op, int64_t x, const ls_shape *shape) {
    ls_shape from = import_shape(im, x);
    if (ls_shape_equal(&from, shape))
        return x;
    return import_op(im, op, &x, 1, &(ls_attrs){.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape)});
}

int64_t emit_reshape(importer *im, int64_t x, const ls_shape *shape) {
    return with_shape(im, LS_OP_RESHAPE, x, shape);
}

int64_t emit_broadcast(importer *im, int64_t x, const ls_shape *shape) {
    return with_shape(im, LS_OP_BROADCAST_TO, x, shape);
}

int64_t emit_unsqueeze(importer *im, int64_t x, int axis) {
    ls_shape shape = import_shape(im, x);
    if (shape.rank == LS_MAX_RANK)
        return refuse_rank(im);
    for (int each = shape.rank++; each >= axis; each--)
        shape.extents[each] = each == axis ? 1 : shape.extents[each - 1];
    return emit_reshape(im, x, &shape);
}

int64_t emit_per_channel(importer *im, int64_t x, int rank) {
    ls_shape shape = import_shape(im, x);
    return emit_reshape(
        im, x, &(ls_shape){rank > 1 ? rank - 1 : 1, {ls_shape_count(&shape), 1, 1, 1, 1, 1, 1}});
}

int64_t emit_permute(importer *im, int64_t x, const int64_t *order) {
    ls_list axes = {(size_t)import_shape(im, x).rank, order};
    return import_op(im, LS_OP_PERMUTE, &x, 1, &(ls_attrs){.of[LS_KEY_AXES].list = axes});
}

int64_t emit_slice(importer *im, int64_t x, int axis, int64_t start, int64_t stop) {
    if (start == 0 && stop == import_shape(im, x).extents[axis])
        return x;
    ls_attrs attrs = no_attrs();
    set_integer(&attrs, LS_KEY_AXIS, axis);
    set_integer(&attrs, LS_KEY_START, start);
    set_integer(&attrs, LS_KEY_STOP, stop);
    return import_op(im, LS_OP_SLICE, &x, 1, &attrs);
}

int64_t emit_reverse(importer *im, int64_t x, int axis) {
    ls_attrs attrs = no_attrs();
    set_integer(&attrs, LS_KEY_AXIS, axis);
    set_integer(&attrs, LS_KEY_STEP, -1);
    return import_op(im, LS_OP_SLICE, &x, 1, &attrs);
}

int64_t emit_gather(importer *im, int64_t x, int64_t indices, int axis) {
    return emit_along(im, LS_OP_GATHER, (int64_t[]){x, indices}, 2, axis);
}

int64_t emit_gather_elements(importer *im, int64_t x, int64_t indices, int axis) {
    ls_attrs attrs = {.of[LS_KEY_AXIS].integer = axis, .of[LS_KEY_ELEMENTS].integer = 1};
    return import_op(im, LS_OP_GATHER, (int64_t[]){x, indices}, 2, &attrs);
}

int64_t emit_pad(importer *im, int64_t x, int axis, int64_t before, int64_t after, double number) {
    if (before == 0 && after == 0)
        return x;
    int rank = import_shape(im, x).rank;
    int64_t pads[2 * LS_MAX_RANK] = {0};
    pads[axis] = before;
    pads[rank + axis] = after;
    ls_attrs attrs = no_attrs();
    set_list(&attrs, LS_KEY_PADS, (ls_list){2 * (size_t)rank, pads});
    return import_op(im, LS_OP_PAD, (int64_t[]){x, emit_like(im, x, number)}, 2, &attrs);
}

int64_t emit_mixed(importer *im, ls_op op, int64_t *parents, size_t count, const ls_attrs *attrs) {
    ls_type type = import_shape(im, parents[0]).type;
    bool differs = false;
    for (size_t i = 1; i < count; i++) {
        ls_type other = import_shape(im, parents[i]).type;
        differs |= ls_is_float(other) && other != type;
    }
    for (size_t i = 0; differs && i < count; i++)
        parents[i] = emit_widened(im, parents[i]);
    return emit_as_type(im, import_op(im, op, parents, count, attrs), type);
}
