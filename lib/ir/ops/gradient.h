/* The row of `gradient x y dy...`. Like a composite it passes on the value of a step, but its steps
 * follow from the graph between x and the ys, and so lib/ir/gradient makes them. */
#pragma once

// clang-format off
#define LS_EACH_GRADIENT(ROW)                                                                      \
    ROW(GRADIENT, gradient, 3, .optional_parents = LS_ANY_NUMBER, .rule = LS_RULE_COMPOSITE,       \
        .types = LS_FLOATS, .typing = LS_TYPING_EXPANDED)
// clang-format on
