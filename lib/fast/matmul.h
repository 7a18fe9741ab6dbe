/* matmul. A cell's terms are added in order, so all the speed comes from working on many cells at
 * once: the threads share out blocks of the result, and a kernel keeps a tile of one in registers.
 */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/plan.h"

typedef struct ls_product {
    ls_plan matrices; /* where each pair of matrices, and its result, starts */
    int64_t rows, columns, terms;
    int64_t left_row_stride, left_term_stride;
    int64_t right_term_stride, right_column_stride;
} ls_product;

/* Plans a matmul. The result must not be empty. */
ls_product ls_product_of(const ls_view *left, const ls_view *right, const ls_shape *result);

void ls_matmul_run(const ls_product *product, float *out, const float *left, const float *right,
                   const ls_machine *machine);
