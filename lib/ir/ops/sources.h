/* The rows of the ops that have no parents. lib/ir/op.h describes a row. */
#pragma once

// clang-format off
#define LS_EACH_SOURCE(ROW)                                                                        \
    ROW(INPUT, input, 0, .rule = LS_RULE_SOURCE, .keys = LS_KEY(SHAPE))                            \
    ROW(PARAM, param, 0, .rule = LS_RULE_SOURCE, .keys = LS_KEY(SHAPE))                            \
    ROW(CONST, const, 0, .rule = LS_RULE_SOURCE, .keys = LS_KEY(SHAPE))
// clang-format on
