/* The loops that take an elementwise op along a row. */
#pragma once

#include "lib/fast/kernels/elementwise.h"

typedef floats lanes_function(operands in);

LS_INLINE void run_form(lanes_function *lanes, const ls_row *row, bool left_repeats,
                        bool right_repeats) {
    // With local copies, the compiler need not assume that the stores change these fields.
    float *out = row->out;
    const float *left = row->left;
    const float *right = row->right;
    int64_t length = row->length;
    ls_attrs attrs = *row->attrs;
    operands in = {.attrs = &attrs};
    choose_then(&in, row->then);
    if (left_repeats)
        in.l = splat(*left);
    if (right_repeats)
        in.r = splat(*right);

    int64_t done = 0;
#ifndef __clang__ // clang unrolls by itself, where it pays
#pragma GCC unroll 4
#endif
    for (; done + LANES <= length; done += LANES) {
        if (!left_repeats)
            in.l = load(left + done);
        if (!right_repeats)
            in.r = load(right + done);
        store(out + done, lanes(in));
    }
    int tail = (int)(length - done);
    if (tail > 0) {
        if (!left_repeats)
            in.l = load_some(left + done, tail);
        if (!right_repeats)
            in.r = load_some(right + done, tail);
        store_some(out + done, lanes(in), tail);
    }
}

LS_INLINE void run_unary(lanes_function *lanes, const ls_row *row) {
    if (row->left_repeats)
        run_form(lanes, row, true, true);
    else
        run_form(lanes, row, false, true);
}

LS_INLINE void run_binary(lanes_function *lanes, const ls_row *row) {
    if (row->right_repeats)
        run_unary(lanes, row);
    else if (row->left_repeats)
        run_form(lanes, row, true, false);
    else
        run_form(lanes, row, false, false);
}

LS_INLINE floats load_operand(const float *cells, bool repeats, int64_t first, int count) {
    if (repeats)
        return splat(*cells);
    return count == LANES ? load(cells + first) : load_some(cells + first, count);
}

/* One loop for every form of a row, any number of operands and any type of result. */
LS_INLINE void run_typed(lanes_function *lanes, int arity, const ls_row *given) {
    ls_row row = *given;
    operands in = {.attrs = row.attrs, .to = target_of(ls_attrs_type(row.attrs))};
    for (int64_t done = 0; done < row.length; done += LANES) {
        int count = row.length - done < LANES ? (int)(row.length - done) : LANES;
        in.l = load_operand(row.left, row.left_repeats, done, count);
        if (arity > 1)
            in.r = load_operand(row.right, row.right_repeats, done, count);
        if (arity > 2)
            in.third = load_operand(row.third, row.third_repeats, done, count);
        store_up_to(row.out + done, lanes(in), count);
    }
}

ls_kernel OF_ISA(ls_exp_kernel), OF_ISA(ls_log_kernel), OF_ISA(ls_erf_kernel);
