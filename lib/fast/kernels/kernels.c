/* The table of kernels. Compiled once for each instruction set. */
#include "lib/fast/kernels/elementwise.h"
#include "lib/fast/kernels/folds.h"
#include "lib/fast/kernels/tiles.h"

#define LIST(op, name, run) [op] = name##_kernel,

const ls_kernels KERNELS = {
    .of = {[LS_OP_DETACH] = keep_left_kernel, EACH_KERNEL(LIST)},
    .along = {sum_along, max_along, min_along},
    .across = {sum_across, max_across, min_across},
    .panel_columns = PANEL_COLUMNS,
    .pack_panel = pack_panel,
    .multiply_block = multiply_block,
};
