/* The composites: ops that are defined by their expansion into primitives. Both runtimes, the shape
 * rules, the contracts, the generator and the reducer work from that alone.
 *
 * On narrow floats a composite computes in F32 and rounds once, as a fused kernel does. */
#pragma once

#include "lib/ir/ops/activations.h"
#include "lib/ir/ops/conv.h"
#include "lib/ir/ops/dense.h"
#include "lib/ir/ops/norms.h"
#include "lib/ir/ops/pools.h"
#include "lib/ir/ops/quantisation.h"
#include "lib/ir/ops/resize.h"
#include "lib/ir/ops/transformers.h"
#include "lib/ir/ops/update.h"

// clang-format off
#define LS_EACH_COMPOSITE(ROW)                                                                     \
    LS_EACH_QUANTISATION(ROW)                                                                      \
    LS_EACH_ACTIVATION(ROW)                                                                        \
    LS_EACH_DENSE(ROW)                                                                             \
    LS_EACH_CONV(ROW)                                                                              \
    LS_EACH_POOL(ROW)                                                                              \
    LS_EACH_RESIZE(ROW)                                                                            \
    LS_EACH_NORM(ROW)                                                                              \
    LS_EACH_TRANSFORMER(ROW)                                                                       \
    LS_EACH_UPDATE(ROW)
// clang-format on
