/* The normalisations. */
#include "oracle/formats/onnx/import/ops/table.h"

static float epsilon(importer *im) {
    return word_attribute(im, "epsilon", LS_USUAL_EPS);
}

static ls_attrs with_epsilon(importer *im) {
    ls_attrs attrs = no_attrs();
    if (epsilon(im) != LS_USUAL_EPS)
        set_word(&attrs, LS_KEY_EPS, epsilon(im));
    return attrs;
}

static bool stashes_f32(importer *im) {
    int64_t number = integer_attribute(im, "stash_type", onnx_number_of_type(LS_F32));
    return number == onnx_number_of_type(LS_F32) ||
           import_unsupported(im, "%s that computes in %s", im->op->op_type,
                              onnx_name_of_type(number).text) == 0;
}

/* ONNX lets only a few norms have a weight and a bias of another type than x. */
static bool has_one_type(importer *im) {
    bool fits = true;
    for (size_t i = 1; i < im->op->n_input; i++)
        fits &= !has_input(im, i) || input_has_type(im, i, LS_ONLY(input_shape(im, 0).type));
    return fits;
}

typedef struct moments {
    int64_t mean, deviations, variance;
} moments;

/* In F32. The reduced axes are kept. */
static moments moments_over(importer *im, int64_t x, ls_list axes) {
    ls_attrs attrs = {.of[LS_KEY_AXES].list = axes, .of[LS_KEY_KEEP].integer = 1};
    x = emit_widened(im, x);
    moments m = {import_op(im, LS_OP_REDUCE_MEAN, &x, 1, &attrs)};
    m.deviations = emit_binary(im, LS_OP_SUB, x, m.mean);
    int64_t squares = emit_binary(im, LS_OP_MUL, m.deviations, m.deviations);
    m.variance = import_op(im, LS_OP_REDUCE_MEAN, &squares, 1, &attrs);
    return m;
}

static int64_t over_last_axes(importer *im) {
    int axis = axis_attribute(im, -1);
    if (axis < 0 || !stashes_f32(im) || (im->row->op == LS_OP_LAYER_NORM && !has_one_type(im)))
        return -1;
    int rank = input_shape(im, 0).rank;
    ls_attrs attrs = with_epsilon(im);
    if (axis != rank - 1)
        set_integer(&attrs, LS_KEY_AXIS, axis);
    if (wants_output(im, 1) || wants_output(im, 2)) {
        ls_list axes = {(size_t)(rank - axis), first_axes(0).items + axis};
        moments m = moments_over(im, input_node(im, 0), axes);
        set_output(im, 1, m.mean);
        set_output(
            im, 2,
            emit_unary(im, LS_OP_RSQRT, emit_with_number(im, LS_OP_ADD, m.variance, epsilon(im))));
    }
    int64_t parents[3];
    size_t count = input_nodes(im, parents, 3);
    int64_t y = emit_mixed(im, im->row->op, parents, count, &attrs);
    return im->row->op == LS_OP_RMS_NORM ? emit_as_type(im, y, input_shape(im, 1).type) : y;
}

static int64_t running_average(importer *im, size_t input, int64_t current) {
    double momentum = word_attribute(im, "momentum", 0.9F);
    int64_t kept =
        emit_with_number(im, LS_OP_MUL, emit_widened(im, input_node(im, input)), momentum);
    int64_t sum =
        emit_binary(im, LS_OP_ADD, kept, emit_with_number(im, LS_OP_MUL, current, 1 - momentum));
    return emit_as_type(im, sum, input_shape(im, input).type);
}

static int64_t batch_norm(importer *im) {
    ls_shape x = input_shape(im, 0);
    bool is_training = integer_attribute(im, "training_mode", 0);
    if (!integer_attribute(im, "spatial", 1))
        return import_unsupported(im, "BatchNormalization with spatial=0");
    for (size_t i = is_training ? 3 : 1; i < im->op->n_output; i++)
        if (wants_output(im, i))
            return import_unsupported(im, "BatchNormalization that trains without training_mode");
    if (!input_has_rank(im, 0, 2, LS_MAX_RANK))
        return -1;
    int64_t parents[] = {input_node(im, 0), input_node(im, 3), input_node(im, 4), input_node(im, 1),
                         input_node(im, 2)};
    if (is_training) {
        static const int64_t all_but_channels[] = {0, 2, 3, 4, 5, 6, 7};
        moments m = moments_over(im, parents[0], (ls_list){(size_t)x.rank - 1, all_but_channels});
        parents[1] = emit_reshape(im, m.mean, &(ls_shape){1, {x.extents[1]}});
        parents[2] = emit_reshape(im, m.variance, &(ls_shape){1, {x.extents[1]}});
        for (size_t i = 1; i < 3; i++)
            set_output(im, i, running_average(im, 2 + i, parents[i]));
    }
    ls_attrs attrs = with_epsilon(im);
    return emit_mixed(im, LS_OP_BATCH_NORM, parents, 5, &attrs);
}

static int64_t in_groups(importer *im, int64_t groups) {
    ls_attrs attrs = with_epsilon(im);
    set_integer(&attrs, LS_KEY_GROUPS, groups);
    return has_one_type(im) ? import_op(im, LS_OP_GROUP_NORM, im->inputs, 3, &attrs) : -1;
}

static int64_t instance_norm(importer *im) {
    return input_has_rank(im, 0, 2, LS_MAX_RANK) ? in_groups(im, input_shape(im, 0).extents[1])
                                                 : -1;
}

/* Before opset 21, the weight and the bias had a cell for each group. */
static int64_t group_norm(importer *im) {
    int64_t groups = integer_attribute(im, "num_groups", 0);
    if (!needs_attribute(im, "num_groups") || !stashes_f32(im) ||
        !input_has_rank(im, 0, 2, LS_MAX_RANK))
        return -1;
    int64_t channels = input_shape(im, 0).extents[1];
    for (size_t i = 1; im->scope->opset < 21 && groups > 0 && channels % groups == 0 && i < 3;
         i++) {
        int64_t column = emit_reshape(im, input_node(im, i), &(ls_shape){2, {groups, 1}});
        column = emit_broadcast(im, column, &(ls_shape){2, {groups, channels / groups}});
        im->inputs[i] = emit_reshape(im, column, &(ls_shape){1, {channels}});
    }
    return in_groups(im, groups);
}

static int64_t mean_variance_norm(importer *im) {
    static const int64_t usual[] = {0, 2, 3};
    moments m = moments_over(im, input_node(im, 0),
                             attribute_named(im, "axes") ? list_attribute(im, "axes")
                                                         : (ls_list){3, usual});
    int64_t spread = emit_with_number(im, LS_OP_ADD, emit_unary(im, LS_OP_SQRT, m.variance), 1e-9);
    return emit_binary(im, LS_OP_DIV, m.deviations, spread);
}

/* A line of zeros stays one. */
static int64_t lp_norm(importer *im) {
    int axis = axis_attribute(im, -1);
    int64_t p = integer_attribute(im, "p", 2);
    int64_t x = input_node(im, 0);
    if (axis < 0 || (p != 1 && p != 2))
        return import_invalid(im, "`p` must be 1 or 2");
    int64_t terms = p == 1 ? emit_unary(im, LS_OP_ABS, x) : emit_binary(im, LS_OP_MUL, x, x);
    int64_t norm = emit_reduction(im, LS_OP_REDUCE_SUM, terms, axis, axis + 1, true);
    norm = p == 1 ? norm : emit_unary(im, LS_OP_SQRT, norm);
    int64_t is_zero = emit_with_number(im, LS_OP_EQUAL, norm, 0);
    int64_t scaled = emit_binary(im, LS_OP_DIV, x, norm);
    return emit_where(im, is_zero, emit_like(im, x, 0), scaled);
}

/* The mean of the squares in neighbouring channels is a pool. */
static int64_t local_response_norm(importer *im) {
    ls_shape shape = input_shape(im, 0);
    int64_t size = integer_attribute(im, "size", 0);
    int64_t x = input_node(im, 0);
    if (!input_has_rank(im, 0, 2, LS_MAX_RANK) || size < 1)
        return import_invalid(im, "`size` must be 1 or more");
    ls_shape plane = {
        4, {shape.extents[0], 1, shape.extents[1], count_between(&shape, 2, shape.rank)}};
    int64_t squares = emit_reshape(im, emit_binary(im, LS_OP_MUL, x, x), &plane);
    int64_t window[] = {size, 1};
    int64_t pads[] = {(size - 1) / 2, 0, size / 2, 0};
    ls_attrs attrs = no_attrs();
    set_list(&attrs, LS_KEY_WINDOW, (ls_list){2, window});
    set_list(&attrs, LS_KEY_PADS, (ls_list){4, pads});
    set_flag(&attrs, LS_KEY_COUNT_PADS, true);
    int64_t base = emit_reshape(im, import_op(im, LS_OP_AVG_POOL, &squares, 1, &attrs), &shape);
    base = emit_with_number(im, LS_OP_MUL, base, word_attribute(im, "alpha", 1e-4F));
    base = emit_with_number(im, LS_OP_ADD, base, word_attribute(im, "bias", 1));
    return emit_binary(im, LS_OP_MUL, x,
                       emit_with_number(im, LS_OP_POW, base, -word_attribute(im, "beta", 0.75F)));
}

const op_import norm_imports[] = {
    {"BatchNormalization", batch_norm, 5, 5, "epsilon momentum spatial<9 training_mode", 4},
    {"GroupNormalization", group_norm, 3, 3, "epsilon num_groups stash_type"},
    {"InstanceNormalization", instance_norm, 3, 3, "epsilon"},
    {"LRN", local_response_norm, 1, 1, "alpha beta bias size", .widens = true},
    {"LayerNormalization", over_last_axes, 2, 3, "axis epsilon stash_type", 2, LS_OP_LAYER_NORM},
    {"LpNormalization", lp_norm, 1, 1, "axis p", .widens = true},
    {"MeanVarianceNormalization", mean_variance_norm, 1, 1, "axes", .widens = true},
    {"RMSNormalization", over_last_axes, 2, 2, "axis epsilon stash_type", .op = LS_OP_RMS_NORM},
    {0},
};
