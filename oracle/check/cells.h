/* Describing how two values of a node differ. */
#pragma once

#include "oracle/case/instance.h"
#include "oracle/check/verdict.h"

/* Fills in the verdict's table and mismatch. At least one cell must differ. */
void describe_difference(verdict *v, const ls_shape *shape, const float *wanted, const float *got);

/* Calls describe_difference for a node, and adds its operands if the reference's `values` hold
 * them. */
void describe_cells(verdict *v, const instance *built, ls_tensor *const *values, int64_t node,
                    const float *wanted, const float *got);
