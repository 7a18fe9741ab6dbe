/* Describing how two values of a node differ. */
#pragma once

#include "lib/fast/plan.h"
#include "oracle/case/instance.h"
#include "oracle/check/verdict.h"

/* The slot that the shapes give a parent of an elementwise node, or LS_SLOTS where it depends on
 * how the parent lies in memory. */
ls_slot slot_of_parent(const ls_graph *graph, const ls_node *node, size_t parent);

/* Fills in the verdict's table and fault, for cells that are not all the same. */
void describe_difference(verdict *v, const ls_shape *shape, const float *wanted, const float *got);

/* The same for a node, with its operands from the reference's `values`. */
void describe_cells(verdict *v, const instance *built, ls_tensor *const *values, int64_t node,
                    const float *wanted, const float *got);
