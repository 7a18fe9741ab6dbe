/* The rows of the ops that only move cells. lib/ir/op.h describes a row. */
#pragma once

// clang-format off
#define LS_EACH_MOVE(ROW)                                                                          \
    ROW(RESHAPE, reshape, 1, .rule = LS_RULE_RESHAPE, .keys = LS_KEY(SHAPE))                       \
    ROW(FLATTEN, flatten, 1, .rule = LS_RULE_FLATTEN)                                              \
    ROW(BROADCAST_TO, broadcast_to, 1, .rule = LS_RULE_BROADCAST, .keys = LS_KEY(SHAPE))           \
    ROW(SWAP, swap, 1, .rule = LS_RULE_SWAP, .keys = LS_KEY(DEPTH))                                \
    ROW(PERMUTE, permute, 1, .rule = LS_RULE_PERMUTE, .keys = LS_KEY(AXES))                        \
    ROW(CONCAT, concat, 1, .rule = LS_RULE_CONCAT, .keys = LS_KEY(AXIS), .onnx = "Concat",         \
        .optional_parents = LS_ANY_NUMBER)                                                         \
    ROW(SLICE, slice, 1, .rule = LS_RULE_SLICE, .keys = LS_KEY(AXIS),                              \
        .optional = LS_KEY(START) | LS_KEY(STOP) | LS_KEY(STEP))                                   \
    ROW(WINDOWS, windows, 1, .rule = LS_RULE_WINDOWS, .keys = LS_KEY(WINDOW),                      \
        .optional = LS_KEY(STRIDE) | LS_KEY(DILATION))
// clang-format on
