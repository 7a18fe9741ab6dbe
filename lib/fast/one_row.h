/* A matmul of one row: a vector times a matrix, or a depthwise convolution. */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/product.h"

/* Whether the product has one row, and columns that ls_one_row_run can read where they lie. */
bool ls_is_one_row(const ls_product *product);

void ls_one_row_run(const ls_product *product, float *out, const float *left, const float *right,
                    const ls_machine *machine);
