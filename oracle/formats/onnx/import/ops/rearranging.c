/* The ops that pad, repeat or shuffle cells, in places that their shapes decide. */
#include "oracle/formats/onnx/import/ops/table.h"

static bool is_a_length(importer *im, const char *what, int64_t number, int64_t least) {
    return (number >= least && number <= LS_MAX_CELLS) ||
           import_invalid(im, "%s cannot be %lld", what, (long long)number) == 0;
}

/* Writes the numbers before and after every axis. */
static bool read_pads(importer *im, int rank, int64_t *pads) {
    ls_list listed = list_attribute(im, "pads");
    ls_list axes = first_axes((size_t)rank);
    if ((!attribute_named(im, "pads") && !input_integers(im, 1, &listed)) ||
        !input_or_attribute(im, 3, "axes", &axes) || checked_axes(im, axes, rank) < 0)
        return false;
    if (listed.length != 2 * axes.length)
        return import_invalid(im, "it needs two pads for each of %zu axes", axes.length) == 0;
    for (size_t i = 0; i < listed.length; i++) {
        if (!is_a_length(im, "a pad", listed.items[i], -LS_MAX_CELLS))
            return false;
        bool is_after = i >= axes.length;
        pads[checked_axis(im, axes.items[is_after ? i - axes.length : i], rank) +
             (is_after ? rank : 0)] = listed.items[i];
    }
    return true;
}

static int64_t pad(importer *im) {
    int rank = input_shape(im, 0).rank;
    int64_t pads[2 * LS_MAX_RANK] = {0};
    int mode = choice_attribute(im, "mode",
                                (const char *const[]){[LS_PAD_CONSTANT] = "constant",
                                                      [LS_PAD_REFLECT] = "reflect",
                                                      [LS_PAD_EDGE] = "edge",
                                                      [LS_PAD_WRAP] = "wrap",
                                                      NULL});
    if (mode < 0 || !read_pads(im, rank, pads))
        return -1;
    int64_t parents[] = {input_node(im, 0), -1};
    ls_attrs attrs = no_attrs();
    set_list(&attrs, LS_KEY_PADS, (ls_list){2 * (size_t)rank, pads});
    if (mode == LS_PAD_CONSTANT && (has_input(im, 2) || attribute_named(im, "value"))) {
        parents[1] = has_input(im, 2) ? input_scalar(im, 2)
                                      : emit_like(im, parents[0], word_attribute(im, "value", 0));
        return import_op(im, LS_OP_PAD, parents, 2, &attrs);
    }
    if (mode != LS_PAD_CONSTANT)
        set_integer(&attrs, LS_KEY_MODE, mode);
    for (int i = 0; mode != LS_PAD_CONSTANT && i < 2 * rank; i++)
        if (pads[i] < 0)
            return import_unsupported(im, "Pad that both crops and copies cells");
    return import_op(im, LS_OP_PAD, parents, 1, &attrs);
}

static int64_t center_crop_pad(importer *im) {
    ls_shape from = input_shape(im, 0);
    ls_list axes =
        attribute_named(im, "axes") ? list_attribute(im, "axes") : first_axes((size_t)from.rank);
    ls_list sizes;
    if (!input_integers(im, 1, &sizes) || checked_axes(im, axes, from.rank) < 0)
        return -1;
    if (sizes.length != axes.length)
        return import_invalid(im, "it needs an extent for each of %zu axes", axes.length);
    int64_t x = input_node(im, 0);
    for (size_t i = 0; i < axes.length; i++) {
        if (!is_a_length(im, "an extent", sizes.items[i], 0))
            return -1;
        int axis = checked_axis(im, axes.items[i], from.rank);
        int64_t more = sizes.items[i] - from.extents[axis];
        x = emit_pad(im, x, axis, more / 2, more - more / 2, 0);
    }
    return x;
}

static int64_t tile(importer *im) {
    ls_shape shape = input_shape(im, 0);
    ls_list repeats;
    if (!input_integers(im, 1, &repeats))
        return -1;
    if (repeats.length != (size_t)shape.rank)
        return import_invalid(im, "it needs a count for each of %d axes", shape.rank);
    int64_t x = input_node(im, 0);
    for (int axis = 0; x >= 0 && axis < shape.rank; axis++) {
        if (!is_a_length(im, "a count", repeats.items[axis], 0))
            return -1;
        if (repeats.items[axis] == 1)
            continue;
        ls_shape copies = {
            3, {count_between(&shape, 0, axis), 1, count_between(&shape, axis, shape.rank)}};
        x = emit_reshape(im, x, &copies);
        copies.extents[1] = repeats.items[axis];
        shape.extents[axis] =
            ls_shape_count(&(ls_shape){2, {shape.extents[axis], repeats.items[axis]}});
        x = emit_reshape(im, emit_broadcast(im, x, &copies), &shape);
    }
    return x;
}

static int64_t block_size(importer *im) {
    int64_t size = integer_attribute(im, "blocksize", 0);
    if (!input_has_rank(im, 0, 4, 4))
        return -1;
    return size >= 1 && size <= 1 << 20 ? size
                                        : import_invalid(im, "`blocksize` must be from 1 to 2^20");
}

static int64_t depth_to_space(importer *im) {
    ls_shape from = input_shape(im, 0);
    const int64_t *n = from.extents;
    int64_t b = block_size(im);
    int mode = choice_attribute(im, "mode", (const char *const[]){"DCR", "CRD", NULL});
    if (b < 0 || mode < 0)
        return -1;
    if (n[1] % (b * b) != 0)
        return import_invalid(im, "its channels do not make whole blocks");
    int64_t depth = n[1] / (b * b);
    ls_shape split = {6, {n[0], mode ? depth : b, b, mode ? b : depth, n[2], n[3]}};
    static const int64_t orders[2][6] = {{0, 3, 4, 1, 5, 2}, {0, 1, 4, 2, 5, 3}};
    int64_t x = emit_permute(im, emit_reshape(im, input_node(im, 0), &split), orders[mode]);
    return emit_reshape(im, x, &(ls_shape){4, {n[0], depth, n[2] * b, n[3] * b}});
}

static int64_t space_to_depth(importer *im) {
    ls_shape from = input_shape(im, 0);
    const int64_t *n = from.extents;
    int64_t b = block_size(im);
    if (b < 0)
        return -1;
    if (n[2] % b != 0 || n[3] % b != 0)
        return import_invalid(im, "its rows and columns do not make whole blocks");
    int64_t x =
        emit_reshape(im, input_node(im, 0), &(ls_shape){6, {n[0], n[1], n[2] / b, b, n[3] / b, b}});
    x = emit_permute(im, x, (const int64_t[]){0, 3, 5, 1, 2, 4});
    int64_t depth = ls_shape_count(&(ls_shape){3, {n[1], b, b}});
    return emit_reshape(im, x, &(ls_shape){4, {n[0], depth, n[2] / b, n[3] / b}});
}

static int64_t triangle(importer *im) {
    ls_shape shape = input_shape(im, 0);
    if (!input_has_rank(im, 0, 2, LS_MAX_RANK))
        return -1;
    int64_t rows = emit_positions(im, shape.extents[shape.rank - 2], 1);
    int64_t columns = emit_positions(im, shape.extents[shape.rank - 1], 0);
    int64_t diagonal =
        has_input(im, 1) ? emit_binary(im, LS_OP_ADD, rows, input_scalar(im, 1)) : rows;
    int64_t is_kept = integer_attribute(im, "upper", 1)
                          ? emit_binary(im, LS_OP_LESS_EQUAL, diagonal, columns)
                          : emit_binary(im, LS_OP_LESS_EQUAL, columns, diagonal);
    return emit_where(im, is_kept, input_node(im, 0), emit_scalar(im, shape.type, 0));
}

const op_import rearranging_imports[] = {
    {"CenterCropPad", center_crop_pad, 2, 2, "axes"},
    {"DepthToSpace", depth_to_space, 1, 1, "blocksize mode"},
    {"Pad", pad, 1, 4, "mode pads<11 value<11"},
    {"SpaceToDepth", space_to_depth, 1, 1, "blocksize"},
    {"Tile", tile, 2, 2},
    {"Trilu", triangle, 1, 2, "upper"},
    {0},
};
