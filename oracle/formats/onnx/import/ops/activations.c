/* The activation functions. */
#include "oracle/formats/onnx/import/ops/table.h"

static int64_t gelu(importer *im) {
    int form = choice_attribute(im, "approximate", (const char *const[]){"none", "tanh", NULL});
    ls_attrs attrs = no_attrs();
    set_flag(&attrs, LS_KEY_APPROXIMATE, form == 1);
    return import_op(im, LS_OP_GELU, im->inputs, 1, &attrs);
}

static int64_t elu_of(importer *im, int64_t x, float alpha) {
    ls_attrs attrs = no_attrs();
    if (alpha != 1)
        set_word(&attrs, LS_KEY_ALPHA, alpha);
    return import_op(im, LS_OP_ELU, &x, 1, &attrs);
}

static int64_t elu(importer *im) {
    return elu_of(im, input_node(im, 0), word_attribute(im, "alpha", 1));
}

static int64_t selu(importer *im) {
    int64_t curve = elu_of(im, input_node(im, 0), word_attribute(im, "alpha", 1.6732632F));
    return emit_with_number(im, LS_OP_MUL, curve, word_attribute(im, "gamma", 1.050701F));
}

static int64_t celu(importer *im) {
    float alpha = word_attribute(im, "alpha", 1);
    int64_t x = input_node(im, 0);
    if (!(alpha > 0))
        return import_unsupported(im, "Celu with an alpha that is not positive");
    int64_t curve = elu_of(im, emit_with_number(im, LS_OP_DIV, x, alpha), alpha);
    return emit_where(im, emit_with_number(im, LS_OP_LESS, x, 0), curve, x);
}

static int64_t hard_sigmoid(importer *im) {
    ls_attrs attrs = {.of[LS_KEY_ALPHA].word = word_attribute(im, "alpha", 0.2F),
                      .of[LS_KEY_BETA].word = word_attribute(im, "beta", 0.5F)};
    return import_op(im, LS_OP_HARD_SIGMOID, im->inputs, 1, &attrs);
}

static int64_t leaky_relu(importer *im) {
    int64_t x = input_node(im, 0);
    return emit_binary(im, LS_OP_PRELU, x, emit_like(im, x, word_attribute(im, "alpha", 0.01F)));
}

static int64_t thresholded_relu(importer *im) {
    int64_t x = input_node(im, 0);
    int64_t is_above =
        emit_binary(im, LS_OP_LESS, emit_like(im, x, word_attribute(im, "alpha", 1)), x);
    return emit_where(im, is_above, x, emit_like(im, x, 0));
}

static int64_t shrink(importer *im) {
    int64_t x = input_node(im, 0);
    float limit = word_attribute(im, "lambd", 0.5F);
    int64_t bias = emit_like(im, x, word_attribute(im, "bias", 0));
    int64_t is_above = emit_binary(im, LS_OP_LESS, emit_like(im, x, limit), x);
    int64_t lowered = emit_binary(im, LS_OP_SUB, x, bias);
    int64_t others = emit_where(im, is_above, lowered, emit_like(im, x, 0));
    int64_t is_below = emit_with_number(im, LS_OP_LESS, x, -limit);
    return emit_where(im, is_below, emit_binary(im, LS_OP_ADD, x, bias), others);
}

static int64_t softsign(importer *im) {
    int64_t x = input_node(im, 0);
    return emit_binary(im, LS_OP_DIV, x,
                       emit_with_number(im, LS_OP_ADD, emit_unary(im, LS_OP_ABS, x), 1));
}

static int64_t mish(importer *im) {
    int64_t x = input_node(im, 0);
    return emit_binary(im, LS_OP_MUL, x,
                       emit_unary(im, LS_OP_TANH, emit_unary(im, LS_OP_SOFTPLUS, x)));
}

static int64_t swish(importer *im) {
    int64_t x = input_node(im, 0);
    float alpha = word_attribute(im, "alpha", 1);
    if (alpha == 1)
        return emit_unary(im, LS_OP_SILU, x);
    return emit_binary(im, LS_OP_MUL, x,
                       emit_unary(im, LS_OP_SIGMOID, emit_with_number(im, LS_OP_MUL, x, alpha)));
}

static int64_t hardmax_along(importer *im, int64_t x, int axis) {
    ls_shape shape = import_shape(im, x);
    int64_t positions = emit_positions(im, shape.extents[axis], shape.rank - 1 - axis);
    int64_t greatest = emit_location(im, LS_OP_ARGMAX, x, axis);
    return emit_as_type(im, emit_binary(im, LS_OP_EQUAL, positions, greatest), shape.type);
}

/* Before opset 13, these took all axes from `axis` on as one. */
static int64_t normalise(importer *im) {
    bool merges = im->scope->opset < 13;
    ls_shape shape = input_shape(im, 0);
    int64_t written = integer_attribute(im, "axis", merges ? 1 : -1);
    int axis = checked_axis(im, written, shape.rank);
    if (axis < 0)
        return -1;
    ls_shape lines = shape;
    if (merges) {
        lines.rank = axis + 1;
        lines.extents[axis] = count_between(&shape, axis, shape.rank);
    }
    int64_t x = emit_reshape(im, input_node(im, 0), &lines);
    int64_t y = im->row->op == LS_OP_ARGMAX
                    ? hardmax_along(im, x, axis)
                    : emit_along(im, im->row->op, &x, 1, merges ? axis : written);
    return emit_reshape(im, y, &shape);
}

const op_import activation_imports[] = {
    {"Celu", celu, 1, 1, "alpha", .widens = true},
    {"Elu", elu, 1, 1, "alpha"},
    {"Gelu", gelu, 1, 1, "approximate"},
    {"HardSigmoid", hard_sigmoid, 1, 1, "alpha beta"},
    {"HardSwish", import_same_op, 1, 1, .op = LS_OP_HARD_SWISH},
    {"Hardmax", normalise, 1, 1, "axis", .op = LS_OP_ARGMAX},
    {"LeakyRelu", leaky_relu, 1, 1, "alpha", .widens = true},
    {"LogSoftmax", normalise, 1, 1, "axis", .op = LS_OP_LOG_SOFTMAX},
    {"Mish", mish, 1, 1, .widens = true},
    {"PRelu", import_same_op, 2, 2, .op = LS_OP_PRELU},
    {"Selu", selu, 1, 1, "alpha gamma", .widens = true},
    {"Shrink", shrink, 1, 1, "bias lambd", .widens = true},
    {"Softmax", normalise, 1, 1, "axis", .op = LS_OP_SOFTMAX},
    {"Softplus", import_same_op, 1, 1, .op = LS_OP_SOFTPLUS},
    {"Softsign", softsign, 1, 1, .widens = true},
    {"Swish", swish, 1, 1, "alpha", .widens = true},
    {"ThresholdedRelu", thresholded_relu, 1, 1, "alpha", .widens = true},
    {0},
};
