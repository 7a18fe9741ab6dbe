/* Products of matrices. */
#include "oracle/formats/onnx/import/ops/table.h"

static int64_t integer_factor(importer *im, size_t input, const char *transposed) {
    int64_t factor = input_node(im, input);
    return integer_attribute(im, transposed, 0) ? emit_unary(im, LS_OP_SWAP, factor) : factor;
}

static int64_t scaled(importer *im, int64_t x, float factor) {
    return factor == 1 ? x : emit_with_number(im, LS_OP_MUL, x, factor);
}

static int64_t integer_gemm(importer *im, float alpha, float beta) {
    int64_t left = integer_factor(im, 0, "transA");
    int64_t product =
        scaled(im, emit_binary(im, LS_OP_MATMUL, left, integer_factor(im, 1, "transB")), alpha);
    ls_shape shape = import_shape(im, product);
    if (product < 0 || !has_input(im, 2))
        return product;
    return emit_binary(im, LS_OP_ADD, product,
                       emit_broadcast(im, scaled(im, input_node(im, 2), beta), &shape));
}

static int64_t gemm(importer *im) {
    float alpha = word_attribute(im, "alpha", 1);
    float beta = word_attribute(im, "beta", 1);
    if (!input_has_rank(im, 0, 2, 2) || !input_has_rank(im, 1, 2, 2))
        return -1;
    if (!ls_is_float(input_shape(im, 0).type))
        return integer_gemm(im, alpha, beta);
    ls_attrs attrs = no_attrs();
    if (alpha != 1)
        set_word(&attrs, LS_KEY_ALPHA, alpha);
    if (beta != 1)
        set_word(&attrs, LS_KEY_BETA, beta);
    set_flag(&attrs, LS_KEY_TRANS_X, integer_attribute(im, "transA", 0));
    set_flag(&attrs, LS_KEY_TRANS_W, !integer_attribute(im, "transB", 0));
    return import_op(im, LS_OP_LINEAR, im->inputs, has_input(im, 2) ? 3 : 2, &attrs);
}

const op_import dense_imports[] = {
    {"Gemm", gemm, 2, 3, "alpha beta transA transB"},
    {"MatMul", import_same_op, 2, 2, .op = LS_OP_MATMUL},
    {0},
};
