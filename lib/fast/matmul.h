/* matmul. A cell's terms are added in order, so all the speed comes from working on many cells at
 * once: the threads share out blocks of the result, and a kernel keeps a tile of one in registers.
 */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/product.h"

void ls_matmul_run(const ls_product *product, float *out, const float *left, const float *right,
                   const ls_machine *machine);
