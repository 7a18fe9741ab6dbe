/* The ops that combine many cells into one. `output` already has the result's shape. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/tensor/tensor.h"

ls_status ls_ref_sum(const ls_tensor *parent, ls_tensor *output, ls_error *error);

/* reduce_sum, reduce_mean, reduce_max and reduce_min. */
ls_status ls_ref_reduce(ls_op op, const ls_attrs *attrs, const ls_tensor *parent, ls_tensor *output,
                        ls_error *error);

/* softmax and log_softmax. */
ls_status ls_ref_softmax(ls_op op, const ls_attrs *attrs, const ls_tensor *parent,
                         ls_tensor *output, ls_error *error);

ls_status ls_ref_matmul(const ls_tensor *left, const ls_tensor *right, ls_tensor *output,
                        ls_error *error);
