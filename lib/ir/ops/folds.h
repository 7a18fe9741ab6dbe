/* The rows of the ops that combine many cells into one. lib/ir/op.h describes a row. */
#pragma once

#define LS_REDUCTION .rule = LS_RULE_REDUCE, .optional = LS_KEY(AXES) | LS_KEY(KEEP)
#define LS_NORMALISATION                                                                           \
    .rule = LS_RULE_NORMALISE, .keys = LS_KEY(AXIS), .types = LS_FLOATS, .is_approximated = true
#define LS_LOCATION                                                                                \
    .rule = LS_RULE_LOCATE, .keys = LS_KEY(AXIS), .optional = LS_KEY(KEEP), .types = LS_NUMBERS,   \
    .typing = LS_TYPING_LOCATED

// clang-format off
#define LS_EACH_REDUCTION(ROW)                                                                     \
    ROW(REDUCE_SUM, reduce_sum, 1, LS_REDUCTION, .onnx = "ReduceSum", .types = LS_NUMBERS)         \
    ROW(REDUCE_MEAN, reduce_mean, 1, LS_REDUCTION, .onnx = "ReduceMean", .types = LS_FLOATS,       \
        .is_approximated = true)                                                                   \
    ROW(REDUCE_MAX, reduce_max, 1, LS_REDUCTION, .onnx = "ReduceMax", .types = LS_NUMBERS)         \
    ROW(REDUCE_MIN, reduce_min, 1, LS_REDUCTION, .onnx = "ReduceMin", .types = LS_NUMBERS)

#define LS_EACH_NORMALISATION(ROW)                                                                 \
    ROW(SOFTMAX, softmax, 1, LS_NORMALISATION, .onnx = "Softmax")                                  \
    ROW(LOG_SOFTMAX, log_softmax, 1, LS_NORMALISATION, .onnx = "LogSoftmax")

#define LS_EACH_FOLD(ROW)                                                                          \
    ROW(SUM, sum, 1, .rule = LS_RULE_SCALAR, .types = LS_NUMBERS)                                  \
    ROW(MATMUL, matmul, 2, .rule = LS_RULE_MATMUL, .onnx = "MatMul", .types = LS_NUMBERS,          \
        .typing = LS_TYPING_WIDENED)                                                               \
    ROW(ARGMAX, argmax, 1, LS_LOCATION)                                                            \
    ROW(ARGMIN, argmin, 1, LS_LOCATION)                                                            \
    ROW(CUMSUM, cumsum, 1, .rule = LS_RULE_SCAN, .keys = LS_KEY(AXIS), .types = LS_NUMBERS)        \
    LS_EACH_REDUCTION(ROW)                                                                         \
    LS_EACH_NORMALISATION(ROW)
// clang-format on
