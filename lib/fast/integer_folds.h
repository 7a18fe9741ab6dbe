/* The reductions and the matmul of integers. A sum wraps, so its order cannot matter. `type` is the
 * result's, and an i64 that does not fit becomes LS_I64_OVERFLOW. */
#pragma once

#include "lib/fast/lines.h"
#include "lib/fast/product.h"

void ls_integer_reduce_run(ls_op op, ls_type type, const ls_lines *lines, float *out,
                           const float *in, const ls_machine *machine);

void ls_integer_matmul_run(ls_type type, const ls_product *product, float *out, const float *left,
                           const float *right, const ls_machine *machine);
