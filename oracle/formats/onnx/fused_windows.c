/* Convolutions, pools and `resize` as ONNX's own ops. */
#include "lib/ir/op.h"
#include "oracle/formats/onnx/fused_forms.h"
#include "oracle/formats/onnx/opsets.h"

static void copy_list(exporter *ex, const fused_node *n, ls_key key, const char *name) {
    if (!ls_attrs_omit(n->attrs, key))
        export_list_attribute(ex, name, n->attrs->of[key].list);
}

static bool is_byte(ls_type type) {
    return type == LS_I8 || type == LS_U8;
}

static int conv_opset(const fused_node *n) {
    ls_type type = n->parent_shapes[0]->type;
    return ls_is_float(type) || (is_byte(type) && !fused_flag(n, LS_KEY_TRANSPOSED)) ? OPSET_BASE
                                                                                     : 0;
}

/* A ConvInteger takes no bias. */
static void write_conv(exporter *ex, const fused_node *n) {
    bool is_integer = !ls_is_float(n->shape->type);
    const char *type = fused_flag(n, LS_KEY_TRANSPOSED) ? "ConvTranspose" : "Conv";
    const char *sum = is_integer ? export_node(ex, "ConvInteger", n->parents, 2)
                                 : export_node(ex, type, n->parents, n->parent_count);
    export_list_attribute(ex, "kernel_shape",
                          (ls_list){(size_t)n->shape->rank - 2, n->parent_shapes[1]->extents + 2});
    copy_list(ex, n, LS_KEY_STRIDE, "strides");
    copy_list(ex, n, LS_KEY_DILATION, "dilations");
    copy_list(ex, n, LS_KEY_PADS, "pads");
    copy_list(ex, n, LS_KEY_OUTPUT_PADS, "output_padding");
    export_integer_attribute(ex, "group", ls_groups_of(n->attrs));
    if (is_integer && n->parent_count > 2) {
        ls_shape column = {n->shape->rank - 1, {n->shape->extents[1], 1, 1, 1}};
        EXPORT(ex, "Add", sum, export_reshape(ex, n->parents[2], &column));
    }
}

const fused_form conv_form = {conv_opset, write_conv};

static ls_slide slide_of_pool(const fused_node *n, int axis) {
    return ls_slide_of(n->attrs, n->parent_shapes[0], axis,
                       n->attrs->of[LS_KEY_WINDOW].list.items[axis]);
}

static bool is_dilated(const fused_node *n) {
    bool is = false;
    for (int axis = 0; axis < n->shape->rank - 2; axis++)
        is |= slide_of_pool(n, axis).dilation > 1;
    return is;
}

/* Runtimes refuse padding as wide as the window, which only a dilated one can reach past. Before
 * OPSET_CEIL, `ceil_mode` also keeps a last window that starts after the end of x. */
static int pool_opset(const fused_node *n) {
    if (!ls_is_float(n->shape->type) && !is_byte(n->shape->type))
        return 0;
    int opset = n->op == LS_OP_AVG_POOL && is_dilated(n) ? OPSET_DILATED_MEAN : OPSET_BASE;
    for (int axis = 0; axis < n->shape->rank - 2; axis++) {
        ls_slide slide = slide_of_pool(n, axis);
        int64_t room = slide.extent + slide.before + slide.after - ls_span_of(slide);
        if (slide.before >= slide.window || slide.after >= slide.window)
            return 0;
        if (fused_flag(n, LS_KEY_CEIL) && (n->shape->extents[2 + axis] - 1) * slide.stride < room)
            opset = OPSET_CEIL;
    }
    return opset;
}

static void write_pool(exporter *ex, const fused_node *n) {
    EXPORT(ex, n->op == LS_OP_MAX_POOL ? "MaxPool" : "AveragePool", n->parents[0]);
    copy_list(ex, n, LS_KEY_WINDOW, "kernel_shape");
    copy_list(ex, n, LS_KEY_STRIDE, "strides");
    if (is_dilated(n))
        copy_list(ex, n, LS_KEY_DILATION, "dilations");
    copy_list(ex, n, LS_KEY_PADS, "pads");
    if (fused_flag(n, LS_KEY_CEIL))
        export_integer_attribute(ex, "ceil_mode", 1);
    if (n->op == LS_OP_AVG_POOL && fused_flag(n, LS_KEY_COUNT_PADS))
        export_integer_attribute(ex, "count_include_pad", 1);
}

const fused_form pool_form = {pool_opset, write_pool};

static int resize_opset(const fused_node *n) {
    (void)n;
    return OPSET_BASE;
}

static void write_resize(exporter *ex, const fused_node *n) {
    int64_t coordinates = n->attrs->of[LS_KEY_COORDINATES].integer;
    EXPORT(ex, "Resize", n->parents[0], "", "", export_integers(ex, ls_shape_as_list(n->shape)));
    export_text_attribute(ex, "coordinate_transformation_mode",
                          ls_keys[LS_KEY_COORDINATES].choices[coordinates]);
    if (fused_flag(n, LS_KEY_LINEAR))
        export_text_attribute(ex, "mode", "linear");
    else
        export_text_attribute(ex, "nearest_mode",
                              coordinates == LS_ASYMMETRIC ? "floor" : "round_prefer_ceil");
}

const fused_form resize_form = {resize_opset, write_resize};
