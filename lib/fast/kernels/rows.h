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

ls_kernel OF_ISA(ls_exp_kernel), OF_ISA(ls_log_kernel);
