/* The rows of the elementwise ops. lib/ir/op.h describes a row. */
#pragma once

#include "lib/ir/ops/formulas.h"

// clang-format off
#define LS_EACH_ELEMENTWISE(ROW)                                                                   \
    ROW(DETACH, detach, 1, .onnx = "Identity", .only_copies = true)                                \
    ROW(NEG, neg, 1, .onnx = "Neg", .nans = LS_NANS_KEPT)                                          \
    ROW(RELU, relu, 1, .onnx = "Relu", .nans = LS_NANS_KEPT)                                       \
    ROW(ABS, abs, 1, .onnx = "Abs", .nans = LS_NANS_KEPT)                                          \
    ROW(EXP, exp, 1, .onnx = "Exp", .nans = LS_NANS_SETTLED, .is_approximated = true)              \
    ROW(LOG, log, 1, .onnx = "Log", .nans = LS_NANS_SETTLED, .is_approximated = true)              \
    ROW(SQRT, sqrt, 1, .onnx = "Sqrt", .nans = LS_NANS_SETTLED, .is_approximated = true)           \
    ROW(TANH, tanh, 1, .onnx = "Tanh", .nans = LS_NANS_SETTLED, .is_approximated = true)           \
    ROW(SIGMOID, sigmoid, 1, .onnx = "Sigmoid", .nans = LS_NANS_SETTLED, .is_approximated = true)  \
    ROW(ADD, add, 2, .onnx = "Add", .nans = LS_NANS_SETTLED)                                       \
    ROW(SUB, sub, 2, .onnx = "Sub", .nans = LS_NANS_SETTLED)                                       \
    ROW(MUL, mul, 2, .onnx = "Mul", .nans = LS_NANS_SETTLED)                                       \
    ROW(DIV, div, 2, .onnx = "Div", .nans = LS_NANS_SETTLED, .is_approximated = true)              \
    ROW(MAX, max, 2, .onnx = "Max", .nans = LS_NANS_SETTLED)                                       \
    ROW(MIN, min, 2, .onnx = "Min", .nans = LS_NANS_SETTLED)                                       \
    ROW(RELU_BACKWARD, relu_backward, 2, .nans = LS_NANS_VISIBLE)                                  \
    ROW(MATCHES, matches, 2, .nans = LS_NANS_VISIBLE)                                              \
    ROW(PICK_NEGATED, pick_negated, 2, .nans = LS_NANS_VISIBLE)                                    \
    ROW(KEEP_LEFT, keep_left, 2, .expand = expand_keep_left, .only_copies = true)                  \
    ROW(MSE_GRAD, mse_grad, 2, .expand = expand_mse_grad, .keys = LS_KEY(SCALE),                   \
        .nans = LS_NANS_SETTLED)                                                                   \
    ROW(ONE_HOT_GRAD, one_hot_grad, 2, .expand = expand_one_hot_grad, .keys = LS_KEY(COUNT))       \
    ROW(SOFTMAX_GRAD, softmax_grad, 2, .expand = expand_softmax_grad,                              \
        .keys = LS_KEY(COUNT) | LS_KEY(SINGLE))                                                    \
    ROW(DESCEND, descend, 2, .expand = expand_descend, .keys = LS_KEY(LR), .nans = LS_NANS_SETTLED)
// clang-format on
