#include "oracle/formats/onnx/import/ops/sliding.h"

#include "lib/ir/lengths.h"
#include "oracle/formats/onnx/import/emit.h"
#include "oracle/formats/onnx/import/operands.h"

typedef enum auto_pad {
    PADS_AS_GIVEN,
    PADS_MORE_AFTER,
    PADS_MORE_BEFORE,
    PADS_NONE,
} auto_pad;

static const char *const auto_pads[] = {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID", NULL};

/* A list that is left out has `least` throughout. */
static bool read_lengths(importer *im, const char *name, int count, int64_t least, int64_t most,
                         int64_t *lengths) {
    ls_list given = list_attribute(im, name);
    if (given.length > 0 && given.length != (size_t)count)
        return import_invalid(im, "`%s` must have %d numbers", name, count) == 0;
    for (int i = 0; i < count; i++) {
        lengths[i] = given.length > 0 ? given.items[i] : least;
        if (lengths[i] < least || lengths[i] > most)
            return import_invalid(im, "`%s` cannot hold %lld", name, (long long)lengths[i]) == 0;
    }
    return true;
}

/* Returns the node's auto_pad, or -1. */
static int read_lists(importer *im, sliding *s) {
    *s = (sliding){no_attrs(), input_shape(im, 0).rank - 2};
    if (!input_has_rank(im, 0, 3, LS_MAX_RANK))
        return -1;
    if (s->axes > LS_MOST_SPATIAL_AXES)
        return (int)import_unsupported(im, "%s on over 3 spatial axes", im->op->op_type);
    if (!read_lengths(im, "kernel_shape", s->axes, 1, LS_MAX_CELLS, s->window) ||
        !read_lengths(im, "strides", s->axes, 1, LS_MOST_STRIDE, s->stride) ||
        !read_lengths(im, "dilations", s->axes, 1, LS_MOST_STRIDE, s->dilation) ||
        !read_lengths(im, "pads", 2 * s->axes, 0, LS_MOST_STRIDE, s->pads) ||
        !read_lengths(im, "output_padding", s->axes, 0, LS_MOST_STRIDE, s->output_pads))
        return -1;
    int kind = choice_attribute(im, "auto_pad", auto_pads);
    s->has_own_pads = kind == PADS_AS_GIVEN;
    if (!s->has_own_pads)
        memset(s->pads, 0, sizeof s->pads);
    return kind;
}

static int64_t span_of(const sliding *s, int axis) {
    return (s->window[axis] - 1) * s->dilation[axis] + 1;
}

static void share_pads(sliding *s, int axis, int64_t total, bool has_more_after) {
    total = total > 0 ? total : 0;
    s->pads[axis] = has_more_after ? total / 2 : total - total / 2;
    s->pads[s->axes + axis] = total - s->pads[axis];
}

/* Pads so that the window has a place for each stride that starts in x. */
static void pad_to_same(sliding *s, const ls_shape *x, int kind) {
    for (int axis = 0; (kind == PADS_MORE_AFTER || kind == PADS_MORE_BEFORE) && axis < s->axes;
         axis++) {
        int64_t extent = x->extents[2 + axis];
        int64_t last_start = (extent - 1) / s->stride[axis] * s->stride[axis];
        share_pads(s, axis, last_start + span_of(s, axis) - extent, kind == PADS_MORE_AFTER);
    }
}

/* The pads of a transposed convolution may follow from the extents that it is to give. */
static bool crop_to_output(importer *im, sliding *s, const ls_shape *x, int kind) {
    ls_list sizes = list_attribute(im, "output_shape");
    if (sizes.length == (size_t)x->rank)
        sizes = (ls_list){(size_t)s->axes, sizes.items + 2};
    if (sizes.length > 0 && sizes.length != (size_t)s->axes)
        return import_invalid(im, "`output_shape` must have %d numbers", s->axes) == 0;
    if (sizes.length == 0 && (kind == PADS_AS_GIVEN || kind == PADS_NONE))
        return true;
    for (int axis = 0; axis < s->axes; axis++) {
        int64_t extent = x->extents[2 + axis];
        int64_t size = sizes.length > 0 ? sizes.items[axis] : extent * s->stride[axis];
        if (size < 1)
            return import_invalid(im, "axis %d of the result would have no cells", 2 + axis) == 0;
        int64_t excess =
            (extent - 1) * s->stride[axis] + s->output_pads[axis] + span_of(s, axis) - size;
        share_pads(s, axis, excess, kind == PADS_MORE_AFTER);
        s->output_pads[axis] -= excess < 0 ? excess : 0;
    }
    return true;
}

static void set_unless_usual(sliding *s, ls_key key, const int64_t *items, int count,
                             int64_t usual) {
    for (int i = 0; i < count; i++)
        if (items[i] != usual)
            set_list(&s->attrs, key, (ls_list){(size_t)count, items});
}

static void set_lists(sliding *s) {
    set_unless_usual(s, LS_KEY_STRIDE, s->stride, s->axes, 1);
    set_unless_usual(s, LS_KEY_DILATION, s->dilation, s->axes, 1);
    set_unless_usual(s, LS_KEY_PADS, s->pads, 2 * s->axes, 0);
    set_unless_usual(s, LS_KEY_OUTPUT_PADS, s->output_pads, s->axes, 0);
}

bool read_pool(importer *im, sliding *s) {
    ls_shape x = input_shape(im, 0);
    int kind = read_lists(im, s);
    if (kind < 0 || !needs_attribute(im, "kernel_shape"))
        return false;
    pad_to_same(s, &x, kind);
    set_lists(s);
    set_list(&s->attrs, LS_KEY_WINDOW, (ls_list){(size_t)s->axes, s->window});
    set_flag(&s->attrs, LS_KEY_CEIL, integer_attribute(im, "ceil_mode", 0) && s->has_own_pads);
    set_flag(&s->attrs, LS_KEY_COUNT_PADS, integer_attribute(im, "count_include_pad", 0));
    return true;
}

bool read_conv(importer *im, const ls_shape *weight, bool is_transposed, sliding *s) {
    ls_shape x = input_shape(im, 0);
    int kind = read_lists(im, s);
    if (kind < 0)
        return false;
    bool fits = weight->rank == x.rank;
    for (int axis = 0; fits && axis < s->axes; axis++) {
        fits = list_attribute(im, "kernel_shape").length == 0 ||
               s->window[axis] == weight->extents[2 + axis];
        s->window[axis] = weight->extents[2 + axis];
    }
    if (!fits)
        return import_invalid(im, "its weight %s does not fit its input or its `kernel_shape`",
                              ls_shape_format(weight).text) == 0;
    if (!is_transposed)
        pad_to_same(s, &x, kind);
    else if (!crop_to_output(im, s, &x, kind))
        return false;
    set_lists(s);
    set_flag(&s->attrs, LS_KEY_TRANSPOSED, is_transposed);
    if (integer_attribute(im, "group", 1) != 1)
        set_integer(&s->attrs, LS_KEY_GROUPS, integer_attribute(im, "group", 1));
    return true;
}
