/* An elementwise op with broadcasting, a cell at a time. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/tensor/tensor.h"

typedef struct ls_ref_state {
    ls_op op;
    const ls_attrs *attrs;
    const ls_tensor *parents[LS_MOST_ELEMENTWISE_PARENTS];
    ls_tensor *output;
} ls_ref_state;

/* Computes cell `index` of the output, which must have cells: a checked read of each parent, and
 * one checked write. LS_OK means continue. */
ls_status ls_ref_step(const ls_ref_state *state, int64_t index, ls_error *error);

/* Steps through the first `steps` cells in order, and stops at an error. */
ls_status ls_ref_loop(const ls_ref_state *state, int64_t steps, ls_error *error);
