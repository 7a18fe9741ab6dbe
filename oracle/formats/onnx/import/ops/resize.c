/* Resize and Upsample. Each is our `resize` if that means the same, and otherwise takes its cells
 * and weights from tables, an axis at a time. */
#include "oracle/formats/onnx/import/fold.h"
#include "oracle/formats/onnx/import/ops/resampling.h"
#include "oracle/formats/onnx/import/ops/table.h"

#include "lib/ir/sliding.h"

#include <math.h>

enum {
    IN_CROP = 1,
    IN_SCALES,
    IN_SIZES
};
enum {
    MOST_TAPS = 1 << 20
}; /* of all the cells of an axis */

typedef struct resizing {
    resampling how;
    int rank;
    resampled_axis axes[LS_MAX_RANK];
    ls_list listed; /* the axes that the node's lists speak of */
} resizing;

static bool read_resampling(importer *im, resampling *r) {
    static const char *const modes[] = {"nearest", "linear", "cubic", NULL};
    static const char *const roundings[] = {"round_prefer_floor", "round_prefer_ceil", "floor",
                                            "ceil", NULL};
    static const char *const transformations[] = {
        "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
        "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize", NULL};
    int mode = choice_attribute(im, "mode", modes);
    int nearest = choice_attribute(im, "nearest_mode", roundings);
    int coordinates = choice_attribute(im, "coordinate_transformation_mode", transformations);
    if (mode < 0 || nearest < 0 || coordinates < 0)
        return false;
    *r = (resampling){(interpolation)mode,
                      (rounding)nearest,
                      (transformation)coordinates,
                      integer_attribute(im, "antialias", 0),
                      integer_attribute(im, "exclude_outside", 0),
                      word_attribute(im, "cubic_coeff_a", -0.75F)};
    return true;
}

static bool read_resizing(importer *im, resizing *z) {
    ls_shape x = input_shape(im, 0);
    z->rank = x.rank;
    for (int axis = 0; axis < x.rank; axis++)
        z->axes[axis] = (resampled_axis){x.extents[axis], x.extents[axis], 1, 1, 0, 1};
    z->listed =
        attribute_named(im, "axes") ? list_attribute(im, "axes") : first_axes((size_t)x.rank);
    return checked_axes(im, z->listed, x.rank) >= 0 && read_resampling(im, &z->how);
}

static resampled_axis *listed_axis(importer *im, resizing *z, size_t i) {
    return &z->axes[checked_axis(im, z->listed.items[i], z->rank)];
}

static bool input_words(importer *im, size_t input, word_list *words) {
    const ls_tensor *value =
        input_has_type(im, input, LS_FLOATS) ? fold_value(im, input_node(im, input)) : NULL;
    if (value)
        *words = (word_list){(size_t)value->count, value->cells};
    return value != NULL;
}

static bool has_length(importer *im, const char *what, size_t length, size_t wanted) {
    return length == wanted || import_invalid(im, "it needs %zu %s", wanted, what) == 0;
}

static bool set_size(importer *im, resampled_axis *axis, double size, double top, double bottom) {
    if (!(top > 0 && size >= 1 && axis->extent > 0))
        return import_unsupported(im, "%s from or to no cells", im->op->op_type) == 0;
    if (size > MOST_TAPS || axis->extent > MOST_TAPS)
        return import_fail(im, CASE_LIMIT, "a resized axis has at most %d cells", MOST_TAPS) == 0;
    axis->size = (int64_t)size;
    axis->scale_top = top;
    axis->scale_bottom = bottom;
    return true;
}

/* As in ONNX's shape inference, the size is a product in F32. */
static bool apply_scales(importer *im, resizing *z, word_list scales) {
    bool fits = has_length(im, "scales", scales.length, z->listed.length);
    for (size_t i = 0; fits && i < scales.length; i++) {
        resampled_axis *axis = listed_axis(im, z, i);
        float scale = scales.items[i];
        fits = scale == 1 || set_size(im, axis, floorf((float)axis->extent * scale), scale, 1);
    }
    return fits;
}

/* To keep the aspect ratio, all the axes take the least or the greatest of their scales. */
static bool apply_sizes(importer *im, resizing *z) {
    enum {
        STRETCH,
        NOT_LARGER
    };
    int policy =
        choice_attribute(im, "keep_aspect_ratio_policy",
                         (const char *const[]){"stretch", "not_larger", "not_smaller", NULL});
    ls_list sizes;
    if (policy < 0 || !input_integers(im, IN_SIZES, &sizes) ||
        !has_length(im, "sizes", sizes.length, z->listed.length))
        return false;
    double top = 0;
    double bottom = 0;
    for (size_t i = 0; i < sizes.length; i++) {
        double size = (double)sizes.items[i];
        double extent = (double)listed_axis(im, z, i)->extent;
        if (i == 0 || (size * bottom < top * extent) == (policy == NOT_LARGER)) {
            top = size;
            bottom = extent;
        }
    }
    bool fits = true;
    for (size_t i = 0; fits && i < sizes.length; i++) {
        resampled_axis *axis = listed_axis(im, z, i);
        double size = (double)sizes.items[i];
        double extent = (double)axis->extent;
        fits = policy == STRETCH
                   ? size == extent || set_size(im, axis, size, size, extent)
                   : set_size(im, axis, floor(extent * top / bottom + 0.5), top, bottom);
    }
    return fits;
}

static bool apply_crop(importer *im, resizing *z) {
    word_list crop;
    size_t count = z->listed.length;
    if (!input_words(im, IN_CROP, &crop) ||
        !has_length(im, "numbers in `roi`", crop.length, 2 * count))
        return false;
    for (size_t i = 0; i < count; i++) {
        listed_axis(im, z, i)->crop_start = crop.items[i];
        listed_axis(im, z, i)->crop_end = crop.items[count + i];
    }
    return true;
}

static bool fits_our_resize(const resizing *z, ls_coordinates coordinates) {
    bool fits = z->rank > 2 && z->rank <= 2 + LS_MOST_SPATIAL_AXES;
    for (int axis = 0; fits && axis < z->rank; axis++)
        fits = axis < 2 ? leaves_axis_alone(&z->how, &z->axes[axis])
                        : is_our_resize(&z->how, &z->axes[axis], coordinates);
    return fits;
}

static int64_t our_resize(importer *im, const resizing *z, ls_coordinates coordinates) {
    int64_t sizes[LS_MOST_SPATIAL_AXES];
    for (int axis = 2; axis < z->rank; axis++)
        sizes[axis - 2] = z->axes[axis].size;
    ls_attrs attrs = no_attrs();
    set_list(&attrs, LS_KEY_SIZES, (ls_list){(size_t)z->rank - 2, sizes});
    set_flag(&attrs, LS_KEY_LINEAR, z->how.mode == LINEAR);
    if (coordinates != LS_HALF_PIXEL)
        set_integer(&attrs, LS_KEY_COORDINATES, coordinates);
    return import_op(im, LS_OP_RESIZE, im->inputs, 1, &attrs);
}

static int64_t resampled(importer *im, const resizing *z, int64_t x, int along) {
    const resampled_axis *axis = &z->axes[along];
    int64_t taps = tap_count(&z->how, axis);
    if (taps > MOST_TAPS / axis->size)
        return import_fail(im, CASE_LIMIT, "an axis takes over %d weights to resize", MOST_TAPS);
    if (im->around->is_for_own_nodes && !has_exact_taps(&z->how, axis))
        return import_unsupported(im, "%s whose places or weights a kernel must round",
                                  im->op->op_type);
    size_t count = (size_t)(axis->size * taps);
    float *positions = import_scratch(im, count, sizeof *positions);
    float *weights = import_scratch(im, count, sizeof *weights);
    for (int64_t cell = 0; cell < axis->size; cell++)
        find_taps(&z->how, axis, cell, positions + cell * taps, weights + cell * taps);
    ls_shape table = {z->how.mode == NEAREST ? 1 : 2, {axis->size, taps, 1, 1, 1, 1, 1, 1}, LS_I64};
    x = emit_gather(im, x, emit_const(im, &table, positions), along);
    if (x < 0 || z->how.mode == NEAREST)
        return x;
    table.rank = z->rank + 1 - along;
    table.type = LS_F32;
    x = emit_binary(im, LS_OP_MUL, x, emit_const(im, &table, weights));
    return emit_reduction(im, LS_OP_REDUCE_SUM, x, along + 1, along + 2, false);
}

/* A crop may reach past x. */
static int64_t extrapolated(importer *im, const resizing *z, int64_t y, int along) {
    const resampled_axis *axis = &z->axes[along];
    float *is_inside = import_scratch(im, (size_t)axis->size, sizeof *is_inside);
    for (int64_t cell = 0; cell < axis->size; cell++) {
        double place = resampled_place(&z->how, axis, cell);
        is_inside[cell] = ls_integer_cell(place >= 0 && place <= (double)axis->extent - 1);
    }
    ls_shape column = {z->rank - along, {axis->size, 1, 1, 1, 1, 1, 1, 1}, LS_BOOL};
    int64_t filling = emit_like(im, y, word_attribute(im, "extrapolation_value", 0));
    return emit_where(im, emit_const(im, &column, is_inside), y, filling);
}

static int64_t resized(importer *im, const resizing *z) {
    static const ls_coordinates ours[] = {LS_HALF_PIXEL, LS_ASYMMETRIC, LS_ALIGN_CORNERS};
    ls_type type = input_shape(im, 0).type;
    if (z->how.mode != NEAREST && !ls_is_float(type))
        return import_unsupported(im, "%s that mixes integers", im->op->op_type);
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        if (fits_our_resize(z, ours[i]))
            return our_resize(im, z, ours[i]);
    int64_t y = z->how.mode == NEAREST ? input_node(im, 0) : emit_widened(im, input_node(im, 0));
    for (int axis = 0; axis < z->rank; axis++)
        if (z->axes[axis].size > 0 && !leaves_axis_alone(&z->how, &z->axes[axis]))
            y = resampled(im, z, y, axis);
    for (int axis = 0; y >= 0 && z->how.coordinates == TF_CROP && axis < z->rank; axis++)
        if (!leaves_axis_alone(&z->how, &z->axes[axis]))
            y = extrapolated(im, z, y, axis);
    return emit_as_type(im, y, type);
}

/* Also a Resize of opset 10. That does not say which cell is nearest when an axis shrinks. */
static int64_t upsample(importer *im) {
    resizing z;
    word_list scales = words_attribute(im, "scales");
    if (!read_resizing(im, &z) ||
        (!attribute_named(im, "scales") && !input_words(im, 1, &scales)) ||
        !apply_scales(im, &z, scales))
        return -1;
    for (size_t i = 0; i < scales.length; i++)
        if (scales.items[i] < 1 && z.how.mode == NEAREST)
            return import_unsupported(im, "%s to fewer nearest cells before opset 11",
                                      im->op->op_type);
    z.how.coordinates = ASYMMETRIC;
    z.how.nearest = DOWN;
    return resized(im, &z);
}

/* An input of no cells stands for one that is left out. */
static bool has_list(importer *im, size_t input) {
    ls_shape shape = has_input(im, input) ? input_shape(im, input) : (ls_shape){1};
    return ls_shape_count(&shape) > 0;
}

static int64_t resize(importer *im) {
    if (im->scope->opset < 11)
        return upsample(im);
    resizing z;
    if (!read_resizing(im, &z))
        return -1;
    if (has_list(im, IN_SCALES) == has_list(im, IN_SIZES))
        return import_invalid(im, "it needs either scales or sizes");
    bool crops = z.how.coordinates == TF_CROP;
    if (has_list(im, IN_SIZES))
        return apply_sizes(im, &z) && (!crops || apply_crop(im, &z)) ? resized(im, &z) : -1;
    if (crops)
        return import_unsupported(im, "Resize that crops by scales");
    word_list scales;
    return input_words(im, IN_SCALES, &scales) && apply_scales(im, &z, scales) ? resized(im, &z)
                                                                               : -1;
}

const op_import resize_imports[] = {
    {"Resize", resize, 1, 4,
     "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
     "extrapolation_value keep_aspect_ratio_policy mode nearest_mode"},
    {"Upsample", upsample, 1, 2, "mode scales<9"},
    {0},
};
