/* The rows of the elementwise ops. lib/ir/op.h describes a row. */
#pragma once

#include "lib/ir/ops/formulas.h"

#define LS_ARITHMETIC .types = LS_NUMBERS, .nans = LS_NANS_SETTLED
#define LS_COMPARISON .typing = LS_TYPING_COMPARED, .nans = LS_NANS_SETTLED
#define LS_FUNCTION .types = LS_FLOATS, .nans = LS_NANS_SETTLED

// clang-format off
/* The ops of these two lists round their result to its type. */
#define LS_EACH_ARITHMETIC(ROW)                                                                    \
    ROW(ADD, add, 2, .onnx = "Add", LS_ARITHMETIC)                                                 \
    ROW(SUB, sub, 2, .onnx = "Sub", LS_ARITHMETIC)                                                 \
    ROW(MUL, mul, 2, .onnx = "Mul", LS_ARITHMETIC)                                                 \
    ROW(MAX, max, 2, .onnx = "Max", LS_ARITHMETIC)                                                 \
    ROW(MIN, min, 2, .onnx = "Min", LS_ARITHMETIC)

#define LS_EACH_FUNCTION(ROW)                                                                      \
    ROW(EXP, exp, 1, .onnx = "Exp", LS_FUNCTION, .is_approximated = true)                          \
    ROW(LOG, log, 1, .onnx = "Log", LS_FUNCTION, .is_approximated = true)                          \
    ROW(SQRT, sqrt, 1, .onnx = "Sqrt", LS_FUNCTION, .is_approximated = true)                       \
    ROW(TANH, tanh, 1, .onnx = "Tanh", LS_FUNCTION, .is_approximated = true)                       \
    ROW(SIGMOID, sigmoid, 1, .onnx = "Sigmoid", LS_FUNCTION, .is_approximated = true)              \
    ROW(ERF, erf, 1, .onnx = "Erf", LS_FUNCTION, .is_approximated = true)                          \
    ROW(SIN, sin, 1, .onnx = "Sin", LS_FUNCTION, .is_approximated = true)                          \
    ROW(COS, cos, 1, .onnx = "Cos", LS_FUNCTION, .is_approximated = true)                          \
    ROW(POW, pow, 2, .onnx = "Pow", LS_FUNCTION, .is_approximated = true)                          \
    ROW(DIV, div, 2, .onnx = "Div", LS_FUNCTION, .is_approximated = true)                          \
    ROW(FLOOR, floor, 1, .onnx = "Floor", LS_FUNCTION)                                             \
    ROW(ROUND, round, 1, .onnx = "Round", LS_FUNCTION)

/* These compute on integers too, so each runtime has a second table for them. */
#define LS_EACH_INTEGER_ELEMENTWISE(ROW)                                                           \
    ROW(NEG, neg, 1, .onnx = "Neg", .types = LS_NUMBERS, .nans = LS_NANS_KEPT)                     \
    ROW(RELU, relu, 1, .onnx = "Relu", .types = LS_NUMBERS, .nans = LS_NANS_KEPT)                  \
    ROW(ABS, abs, 1, .onnx = "Abs", .types = LS_NUMBERS, .nans = LS_NANS_KEPT)                     \
    LS_EACH_ARITHMETIC(ROW)                                                                        \
    ROW(EQUAL, equal, 2, .onnx = "Equal", .types = LS_ALL_TYPES, LS_COMPARISON)                    \
    ROW(LESS, less, 2, .onnx = "Less", .types = LS_NUMBERS, LS_COMPARISON)                         \
    ROW(LESS_EQUAL, less_equal, 2, .onnx = "LessOrEqual", .types = LS_NUMBERS, LS_COMPARISON)      \
    ROW(CAST, cast, 1, .keys = LS_KEY(TYPE), .types = LS_ALL_TYPES, .typing = LS_TYPING_GIVEN,     \
        .nans = LS_NANS_SETTLED)

#define LS_EACH_ELEMENTWISE(ROW)                                                                   \
    LS_EACH_INTEGER_ELEMENTWISE(ROW)                                                               \
    ROW(DETACH, detach, 1, .onnx = "Identity", .types = LS_ALL_TYPES, .only_copies = true)         \
    LS_EACH_FUNCTION(ROW)                                                                          \
    ROW(WHERE, where, 3, .onnx = "Where", .types = LS_ALL_TYPES, .typing = LS_TYPING_SELECTED,     \
        .nans = LS_NANS_KEPT)                                                                      \
    ROW(RELU_BACKWARD, relu_backward, 2, .nans = LS_NANS_VISIBLE)                                  \
    ROW(MATCHES, matches, 2, .nans = LS_NANS_VISIBLE)                                              \
    ROW(PICK_NEGATED, pick_negated, 2, .nans = LS_NANS_VISIBLE)                                    \
    ROW(KEEP_LEFT, keep_left, 2, .expand = expand_keep_left, .only_copies = true,                  \
        .types = LS_ALL_TYPES)                                                                     \
    ROW(MSE_GRAD, mse_grad, 2, .expand = expand_mse_grad, .keys = LS_KEY(SCALE),                   \
        .nans = LS_NANS_SETTLED)                                                                   \
    ROW(ONE_HOT_GRAD, one_hot_grad, 2, .expand = expand_one_hot_grad, .keys = LS_KEY(COUNT))       \
    ROW(SOFTMAX_GRAD, softmax_grad, 2, .expand = expand_softmax_grad,                              \
        .keys = LS_KEY(COUNT) | LS_KEY(SINGLE))                                                    \
    ROW(DESCEND, descend, 2, .expand = expand_descend, .keys = LS_KEY(LR), .nans = LS_NANS_SETTLED)
// clang-format on
