/* The rows of the ops that fetch or place cells by index. lib/ir/op.h describes a row. */
#pragma once

// clang-format off
#define LS_EACH_INDEXING(ROW)                                                                      \
    ROW(GATHER, gather, 2, .rule = LS_RULE_GATHER, .index_parent = 1, .keys = LS_KEY(AXIS),        \
        .optional = LS_KEY(ELEMENTS))                                                              \
    ROW(SCATTER, scatter, 3, .rule = LS_RULE_SCATTER, .index_parent = 1, .keys = LS_KEY(AXIS),     \
        .optional = LS_KEY(ADD))                                                                   \
    ROW(PAD, pad, 1, .optional_parents = 1, .rule = LS_RULE_PAD, .keys = LS_KEY(PADS),             \
        .optional = LS_KEY(MODE))
// clang-format on
