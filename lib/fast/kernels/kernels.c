/* The table of kernels. Compiled once for each instruction set. */
#include "lib/fast/kernels/folds.h"
#include "lib/fast/kernels/moves.h"
#include "lib/fast/kernels/rows.h"
#include "lib/fast/kernels/tiles.h"

#define LIST(op, name, run) [op] = name##_kernel,

const ls_kernels KERNELS = {
    .lanes = LANES,
    .of = {[LS_OP_DETACH] = keep_left_kernel, EACH_KERNEL(LIST)},
    .raw = {EACH_RAW_KERNEL(LIST)},
    .gather_windows = gather_windows,
    .copy_rows = copy_rows,
    .transpose = transpose,
    .stream = stream,
    .end_streaming = end_streaming,
    .along = {sum_along, max_along, min_along},
    .across = {sum_across, max_across, min_across},
    .panel_columns = PANEL_COLUMNS,
    .pack_panel = pack_panel,
    .multiply_block = multiply_block,
};
