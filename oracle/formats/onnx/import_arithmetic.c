/* The ONNX ops that compute. */
#include "oracle/formats/onnx/import_ops.h"

#include "lib/ref/convert.h"
#include "lib/tensor/word.h"

#include <string.h>

static int64_t binary(importer *im, ls_op op, int64_t left, int64_t right) {
    return import_op(im, op, (int64_t[]){left, right}, 2, NULL);
}

/* A const of the type that the node `like` has. */
static int64_t scalar_like(importer *im, int64_t like, float number) {
    ls_shape shape = {.type = import_shape(im, like).type};
    float cell = ls_ref_cast(LS_F32, shape.type, number);
    if (shape.type == LS_F32)
        cell = number;
    else if (ls_number_of(shape.type, cell) != number)
        return import_unsupported(im, "%s with a factor that its type cannot hold",
                                  im->op->op_type);
    return import_const(im, &shape, &cell);
}

static onnx_value same_op(importer *im, ls_op op) {
    int64_t parents[LS_MOST_ELEMENTWISE_PARENTS];
    for (int i = 0; i < ls_ops[op].arity; i++)
        parents[i] = input_node(im, (size_t)i);
    return node_value(import_op(im, op, parents, (size_t)ls_ops[op].arity, NULL));
}

static onnx_value identity(importer *im, ls_op op) {
    onnx_value given = input_value(im, 0);
    given.made = 0; // The new name needs a node of its own.
    return given.kind == VALUE_NODE ? same_op(im, op) : given;
}

static onnx_value chain(importer *im, ls_op op) {
    int64_t result = input_node(im, 0);
    if (im->op->n_input == 1)
        return node_value(import_op(im, LS_OP_DETACH, &result, 1, NULL));
    for (size_t i = 1; i < im->op->n_input; i++)
        result = binary(im, op, result, input_node(im, i));
    return node_value(result);
}

static onnx_value mean(importer *im, ls_op op) {
    int64_t total = chain(im, LS_OP_ADD).node;
    return node_value(binary(im, op, total, scalar_like(im, total, (float)im->op->n_input)));
}

static onnx_value reciprocal(importer *im, ls_op op) {
    int64_t divisor = input_node(im, 0);
    return node_value(binary(im, op, scalar_like(im, divisor, 1), divisor));
}

static onnx_value clip(importer *im, ls_op op) {
    if (!has_input(im, 1) && !has_input(im, 2))
        return same_op(im, op);
    int64_t result = input_node(im, 0);
    if (has_input(im, 1))
        result = binary(im, LS_OP_MAX, result, input_node(im, 1));
    return node_value(has_input(im, 2) ? binary(im, LS_OP_MIN, result, input_node(im, 2)) : result);
}

static int64_t gemm_factor(importer *im, size_t input, const char *transposed) {
    int64_t factor = input_node(im, input);
    if (factor >= 0 && import_shape(im, factor).rank != 2)
        return import_fail(im, CASE_SYNTAX, "input %zu is no matrix", input + 1);
    return integer_attribute(im, transposed, 0)
               ? import_op(im, LS_OP_SWAP, &factor, 1, &(ls_attrs){0})
               : factor;
}

static int64_t scaled(importer *im, int64_t node, const char *attribute) {
    float factor = word_attribute(im, attribute, 1);
    return factor == 1 ? node : binary(im, LS_OP_MUL, scalar_like(im, node, factor), node);
}

/* On narrow floats a Gemm is one op, so that it rounds once. */
static onnx_value narrow_gemm(importer *im) {
    int64_t parents[] = {input_node(im, 0), input_node(im, 1),
                         has_input(im, 2) ? input_node(im, 2) : 0};
    if (import_shape(im, parents[0]).rank != 2)
        return node_value(import_fail(im, CASE_SYNTAX, "input 1 is no matrix"));
    ls_attrs attrs = {.of = {[LS_KEY_ALPHA].word = word_attribute(im, "alpha", 1),
                             [LS_KEY_BETA].word = word_attribute(im, "beta", 1),
                             [LS_KEY_TRANS_X].integer = 1,
                             [LS_KEY_TRANS_W].integer = 1}};
    if (attrs.of[LS_KEY_ALPHA].word == 1)
        ls_attrs_drop(&attrs, LS_KEY_ALPHA);
    if (attrs.of[LS_KEY_BETA].word == 1)
        ls_attrs_drop(&attrs, LS_KEY_BETA);
    if (!integer_attribute(im, "transA", 0))
        ls_attrs_drop(&attrs, LS_KEY_TRANS_X);
    if (integer_attribute(im, "transB", 0))
        ls_attrs_drop(&attrs, LS_KEY_TRANS_W);
    return node_value(import_op(im, LS_OP_LINEAR, parents, has_input(im, 2) ? 3 : 2, &attrs));
}

/* As in BLAS, and in ONNX's own reference, a beta of 0 leaves the bias unread. */
static onnx_value gemm(importer *im, ls_op op) {
    if (ls_is_narrow_float(import_shape(im, input_node(im, 0)).type))
        return narrow_gemm(im);
    int64_t left = gemm_factor(im, 0, "transA");
    int64_t product = scaled(im, binary(im, op, left, gemm_factor(im, 1, "transB")), "alpha");
    if (!has_input(im, 2) || word_attribute(im, "beta", 1) == 0)
        return node_value(product);
    int64_t total = binary(im, LS_OP_ADD, product, scaled(im, input_node(im, 2), "beta"));
    ls_shape shapes[] = {import_shape(im, product), import_shape(im, total)};
    if (total >= 0 && !ls_shape_equal(&shapes[0], &shapes[1]))
        total = import_fail(im, CASE_SYNTAX, "its bias does not broadcast to its product");
    return node_value(total);
}

static onnx_value normalise(importer *im, ls_op op) {
    ls_attrs attrs = {.of[LS_KEY_AXIS].integer = integer_attribute(im, "axis", -1)};
    return node_value(import_op(im, op, &(int64_t){input_node(im, 0)}, 1, &attrs));
}

/* The axes are an attribute in the older opsets, and an input in the newer. */
static onnx_value reduction(importer *im, ls_op op) {
    const Onnx__AttributeProto *listed = attribute_named(im, "axes");
    ls_list axes = listed ? (ls_list){listed->n_ints, listed->ints} : (ls_list){0};
    int64_t parent = input_node(im, 0);
    if (has_input(im, 1) && !input_integers(im, 1, &axes))
        return node_value(-1);
    if (axes.length == 0 && integer_attribute(im, "noop_with_empty_axes", 0))
        return same_op(im, LS_OP_DETACH);
    ls_attrs attrs = {.of = {[LS_KEY_AXES].list = axes, [LS_KEY_KEEP].integer = 1}};
    if (axes.length == 0)
        ls_attrs_drop(&attrs, LS_KEY_AXES);
    if (!integer_attribute(im, "keepdims", 1))
        ls_attrs_drop(&attrs, LS_KEY_KEEP);
    return node_value(import_op(im, op, &parent, 1, &attrs));
}

static onnx_value listed_integers(importer *im, const ls_shape *shape, const int64_t *items) {
    Onnx__TensorProto tensor = onnx_tensor_message("", LS_I64, ls_shape_as_list(shape), items,
                                                   (size_t)ls_shape_count(shape) * sizeof *items);
    return import_tensor(im, LS_OP_CONST, &tensor);
}

static onnx_value constant(importer *im, ls_op op) {
    const Onnx__AttributeProto *given = im->op->n_attribute == 1 ? im->op->attribute[0] : NULL;
    if (!given)
        return node_value(import_fail(im, CASE_SYNTAX, "it must have one attribute"));
    if (attribute_named(im, "value") && given->t)
        return import_tensor(im, op, given->t);
    if (attribute_named(im, "value_float"))
        return node_value(import_const(im, &(ls_shape){0}, &given->f));
    if (attribute_named(im, "value_floats"))
        return node_value(
            import_const(im, &(ls_shape){1, {(int64_t)given->n_floats}}, given->floats));
    if (attribute_named(im, "value_int"))
        return listed_integers(im, &(ls_shape){0}, &given->i);
    if (attribute_named(im, "value_ints"))
        return listed_integers(im, &(ls_shape){1, {(int64_t)given->n_ints}}, given->ints);
    return node_value(import_unsupported(im, "Constant with %.40s", onnx_text(given->name)));
}

static bool is_scalar(const importer *im, onnx_value given, uint32_t word) {
    const case_node *node = given.kind == VALUE_NODE ? &im->c->nodes[given.node] : NULL;
    return node && node->op == LS_OP_CONST && import_shape(im, given.node).rank == 0 &&
           node->values.type == LS_F32 && ls_word_of(node->data.words.items[0]) == word;
}

/* An export writes relu_backward and pick_negated as a Where on a comparison with a scalar. Such a
 * comparison is held back, so that the pair can become one op again. */
static onnx_value comparison(importer *im, ls_op op) {
    bool is_equal = op == LS_OP_EQUAL;
    onnx_value left = input_value(im, 0);
    onnx_value right = input_value(im, 1);
    if (!is_scalar(im, right, is_equal ? LS_WORD_ONE : 0) || left.kind != VALUE_NODE ||
        import_shape(im, left.node).type != LS_F32)
        return same_op(im, op);
    return (onnx_value){is_equal ? VALUE_IS_ONE : VALUE_NOT_POSITIVE, left.node, right.node};
}

static onnx_value mirrored(importer *im, ls_op op) {
    int64_t right = input_node(im, 0);
    return node_value(binary(im, op, input_node(im, 1), right));
}

static onnx_value where(importer *im, ls_op op) {
    onnx_value mask = input_value(im, 0);
    if (mask.kind == VALUE_NOT_POSITIVE && is_scalar(im, input_value(im, 1), 0))
        return node_value(binary(im, LS_OP_RELU_BACKWARD, mask.node, input_node(im, 2)));
    if (mask.kind != VALUE_IS_ONE || !is_scalar(im, input_value(im, 2), 0))
        return same_op(im, op);
    int64_t negated = import_op(im, LS_OP_NEG, &(int64_t){input_node(im, 1)}, 1, NULL);
    return node_value(binary(im, LS_OP_PICK_NEGATED, negated, mask.node));
}

const op_import arithmetic_imports[] = {
    {"Clip", LS_OP_DETACH, 3, clip},
    {"Constant", LS_OP_CONST, 0, constant},
    {"Equal", LS_OP_EQUAL, 2, comparison},
    {"Gemm", LS_OP_MATMUL, 3, gemm},
    {"Greater", LS_OP_LESS, 2, mirrored},
    {"GreaterOrEqual", LS_OP_LESS_EQUAL, 2, mirrored},
    {"Identity", LS_OP_DETACH, 1, identity},
    {"LessOrEqual", LS_OP_LESS_EQUAL, 2, comparison},
    {"LogSoftmax", LS_OP_LOG_SOFTMAX, 1, normalise},
    {"MatMul", LS_OP_MATMUL, 2, same_op},
    {"Max", LS_OP_MAX, ANY_INPUTS, chain},
    {"Mean", LS_OP_DIV, ANY_INPUTS, mean},
    {"Min", LS_OP_MIN, ANY_INPUTS, chain},
    {"Reciprocal", LS_OP_DIV, 1, reciprocal},
    {"ReduceMax", LS_OP_REDUCE_MAX, 2, reduction},
    {"ReduceMean", LS_OP_REDUCE_MEAN, 2, reduction},
    {"ReduceMin", LS_OP_REDUCE_MIN, 2, reduction},
    {"ReduceSum", LS_OP_REDUCE_SUM, 2, reduction},
    {"Softmax", LS_OP_SOFTMAX, 1, normalise},
    {"Sum", LS_OP_ADD, ANY_INPUTS, chain},
    {"Where", LS_OP_WHERE, 3, where},
    {0},
};

#define FROM_ROW(ID, name, arity, ...) {NULL, LS_OP_##ID, arity, same_op},

const op_import *elementwise_import(const char *type) {
    static const op_import all[] = {LS_EACH_ELEMENTWISE(FROM_ROW)};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (ls_ops[all[i].op].onnx && strcmp(ls_ops[all[i].op].onnx, type) == 0)
            return &all[i];
    return NULL;
}
