/* The allowed results of a large matmul, as a centre and a radius. Both are matmuls themselves, so
 * the fast runtime does the work. The sets are about 6% wider than those of allow_matmul. */
#pragma once

#include "oracle/contract/matmul.h"

typedef enum radius_result {
    RADIUS_DONE,
    /* The matmul is small, has a fixed order, or has factors that are not ordinary. */
    RADIUS_UNFIT,
    RADIUS_FAILED,
} radius_result;

/* An operand whose `sets` are NULL can only be its `words`. Fails as sampled_matmul does. */
radius_result allow_matmul_by_radius(const node_contract *rules, operand left, operand right,
                                     const ls_shape *result, allowed *out, ls_error *error);
