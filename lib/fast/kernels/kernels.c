/* The table of kernels. Compiled once for each instruction set. */
#include "lib/fast/kernels/folds.h"
#include "lib/fast/kernels/moves.h"
#include "lib/fast/kernels/rows.h"
#include "lib/fast/kernels/tiles.h"

#define EACH_KERNEL(KERNEL)                                                                        \
    KERNEL(LS_OP_NEG, neg, run_unary)                                                              \
    KERNEL(LS_OP_RELU, relu, run_unary)                                                            \
    KERNEL(LS_OP_ABS, abs, run_unary)                                                              \
    KERNEL(LS_OP_SQRT, sqrt, run_unary)                                                            \
    KERNEL(LS_OP_TANH, tanh, run_unary)                                                            \
    KERNEL(LS_OP_SIGMOID, sigmoid, run_unary)                                                      \
    KERNEL(LS_OP_KEEP_LEFT, keep_left, run_unary)                                                  \
    KERNEL(LS_OP_ADD, add, run_binary)                                                             \
    KERNEL(LS_OP_SUB, sub, run_binary)                                                             \
    KERNEL(LS_OP_MUL, mul, run_binary)                                                             \
    KERNEL(LS_OP_DIV, div, run_binary)                                                             \
    KERNEL(LS_OP_MAX, max, run_binary)                                                             \
    KERNEL(LS_OP_MIN, min, run_binary)                                                             \
    KERNEL(LS_OP_RELU_BACKWARD, relu_backward, run_binary)                                         \
    KERNEL(LS_OP_MATCHES, matches, run_binary)                                                     \
    KERNEL(LS_OP_PICK_NEGATED, pick_negated, run_binary)                                           \
    KERNEL(LS_OP_MSE_GRAD, mse_grad, run_binary)                                                   \
    KERNEL(LS_OP_ONE_HOT_GRAD, one_hot_grad, run_binary)                                           \
    KERNEL(LS_OP_SOFTMAX_GRAD, softmax_grad, run_binary)                                           \
    KERNEL(LS_OP_DESCEND, descend, run_binary)

#define EACH_RAW_KERNEL(KERNEL)                                                                    \
    KERNEL(LS_OP_ADD, raw_add, run_binary)                                                         \
    KERNEL(LS_OP_SUB, raw_sub, run_binary)                                                         \
    KERNEL(LS_OP_MUL, raw_mul, run_binary)                                                         \
    KERNEL(LS_OP_DIV, raw_div, run_binary)

#define DEFINE(op, name, run)                                                                      \
    static void name##_kernel(const ls_row *row) {                                                 \
        run(name##_lanes, row);                                                                    \
    }
EACH_KERNEL(DEFINE)
EACH_RAW_KERNEL(DEFINE)

#define DEFINE_THEN(op, name, run)                                                                 \
    LS_INLINE floats name##_then_lanes(operands in) {                                              \
        return apply_then(in, name##_lanes(in));                                                   \
    }                                                                                              \
    DEFINE(op, name##_then, run)
EACH_RAW_KERNEL(DEFINE_THEN)

#define LIST(op, name, run) [op] = name##_kernel,

#define LIST_THEN(op, name, run) [op] = name##_then_kernel,

const ls_kernels OF_ISA(ls_kernels) = {
    .lanes = LANES,
    .of = {[LS_OP_DETACH] = keep_left_kernel,
           [LS_OP_EXP] = OF_ISA(ls_exp_kernel),
           [LS_OP_LOG] = OF_ISA(ls_log_kernel),
           EACH_KERNEL(LIST)},
    .raw = {EACH_RAW_KERNEL(LIST)},
    .raw_then = {EACH_RAW_KERNEL(LIST_THEN)},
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
