/* The table of kernels. Compiled once for each instruction set. */
#include "lib/fast/kernels/folds.h"
#include "lib/fast/kernels/integers.h"
#include "lib/fast/kernels/moves.h"
#include "lib/fast/kernels/panels.h"
#include "lib/fast/kernels/rows.h"
#include "lib/fast/kernels/softmax.h"
#include "lib/fast/kernels/stencils.h"
#include "lib/fast/kernels/tiles.h"

#define EACH_RAW_KERNEL(KERNEL)                                                                    \
    KERNEL(LS_OP_ADD, raw_add, run_binary)                                                         \
    KERNEL(LS_OP_SUB, raw_sub, run_binary)                                                         \
    KERNEL(LS_OP_MUL, raw_mul, run_binary)                                                         \
    KERNEL(LS_OP_DIV, raw_div, run_binary)

#define DEFINE(op, name, run)                                                                      \
    static void name##_kernel(const ls_row *row) {                                                 \
        run(name##_lanes, row);                                                                    \
    }
EACH_RAW_KERNEL(DEFINE)

/* exp, log and erf have kernels of their own, in a file that has its own compiler flags. */
LS_INLINE void run_op(ls_op op, int arity, lanes_function *lanes, const ls_row *row) {
    if (op == LS_OP_EXP)
        OF_ISA(ls_exp_kernel)(row);
    else if (op == LS_OP_LOG)
        OF_ISA(ls_log_kernel)(row);
    else if (op == LS_OP_ERF)
        OF_ISA(ls_erf_kernel)(row);
    else if (op == LS_OP_CAST || arity > 2)
        run_typed(lanes, arity, row);
    else if (arity == 1 || op == LS_OP_KEEP_LEFT)
        run_unary(lanes, row);
    else
        run_binary(lanes, row);
}

#define DEFINE_OP(ID, name, arity, ...)                                                            \
    _Static_assert((arity) <= 3, "a kernel's row has at most three operands");                     \
    static void name##_kernel(const ls_row *row) {                                                 \
        run_op(LS_OP_##ID, arity, name##_lanes, row);                                              \
    }
LS_EACH_ELEMENTWISE(DEFINE_OP)

#define DEFINE_NARROW(ID, name, arity, ...)                                                        \
    LS_INLINE floats name##_narrow_lanes(operands in) {                                            \
        in.is_narrow = true;                                                                       \
        return to_narrow_float(&in.to, name##_lanes(in));                                          \
    }                                                                                              \
    static void name##_narrow_kernel(const ls_row *row) {                                          \
        run_typed(name##_narrow_lanes, arity, row);                                                \
    }
LS_EACH_ARITHMETIC(DEFINE_NARROW)
LS_EACH_FUNCTION(DEFINE_NARROW)

#define DEFINE_INTEGER(ID, name, arity, ...)                                                       \
    static void name##_integer_kernel(const ls_row *row) {                                         \
        run_typed(name##_integers, arity, row);                                                    \
    }
LS_EACH_INTEGER_ELEMENTWISE(DEFINE_INTEGER)

#define DEFINE_THEN(op, name, run)                                                                 \
    LS_INLINE floats name##_then_lanes(operands in) {                                              \
        return apply_then(in, name##_lanes(in));                                                   \
    }                                                                                              \
    DEFINE(op, name##_then, run)
EACH_RAW_KERNEL(DEFINE_THEN)

#define LIST_OP(ID, name, ...) [LS_OP_##ID] = name##_kernel,

#define LIST_NARROW(ID, name, ...) [LS_OP_##ID] = name##_narrow_kernel,
#define LIST_INTEGER(ID, name, ...) [LS_OP_##ID] = name##_integer_kernel,
#define LIST(op, name, run) [op] = name##_kernel,

#define LIST_THEN(op, name, run) [op] = name##_then_kernel,

const ls_kernels OF_ISA(ls_kernels) = {
    .lanes = LANES,
    .of = {LS_EACH_ELEMENTWISE(LIST_OP)},
    .raw = {EACH_RAW_KERNEL(LIST)},
    .raw_then = {EACH_RAW_KERNEL(LIST_THEN)},
    .narrow = {LS_EACH_ARITHMETIC(LIST_NARROW) LS_EACH_FUNCTION(LIST_NARROW)},
    .integer = {LS_EACH_INTEGER_ELEMENTWISE(LIST_INTEGER)},
    .gather_windows = gather_windows,
    .copy_rows = copy_rows,
    .transpose = transpose,
    .stream = stream,
    .end_streaming = end_streaming,
    .along = {sum_along, max_along, min_along},
    .across = {sum_across, max_across, min_across},
    .subtract_peaks = subtract_peaks,
    .estimate_totals = estimate_totals,
    .divide_rows = divide_rows,
    .panel_columns = PANEL_COLUMNS,
    .pack_panel = pack_panel,
    .pack_windows = pack_windows,
    .multiply_block = multiply_block,
    .apply_stencil = apply_stencil,
};
