/* The ops that combine many cells into one. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"

/* `values` holds the earlier nodes' values, by index. `output` already has the result's shape. */
ls_status ls_ref_fold(const ls_node *node, ls_tensor *const *values, ls_tensor *output,
                      ls_error *error);
