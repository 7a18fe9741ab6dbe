/* The elementwise ops on vectors of integers. */
#pragma once

#include "lib/fast/kernels/elementwise.h"

/* Wraps a result to its type. For an i64, `estimate` is the same result in floats: it is within
 * 2^9 of `value` if that fits in a word, and otherwise over 2^31 away. */
LS_INLINE floats fitted(operands in, unsigned_words value, floats estimate) {
    if (in.to.type != LS_I64)
        return wrapped(&in.to, value);
    words fits = magnitude(estimate - nearest_floats((words)value)) < 0x1p30F;
    return choose(fits, (floats)value, splat_word((uint32_t)LS_I64_OVERFLOW));
}

/* ---- NAME_integers for each op ---- */

LS_INLINE floats neg_integers(operands in) {
    return wrapped(&in.to, -(unsigned_words)in.l);
}

LS_INLINE floats relu_integers(operands in) {
    return zero_unless((words)in.l > 0, in.l);
}

LS_INLINE floats abs_integers(operands in) {
    return choose((words)in.l < 0, neg_integers(in), in.l);
}

LS_INLINE floats add_integers(operands in) {
    return fitted(in, (unsigned_words)in.l + (unsigned_words)in.r,
                  nearest_floats((words)in.l) + nearest_floats((words)in.r));
}

LS_INLINE floats sub_integers(operands in) {
    return fitted(in, (unsigned_words)in.l - (unsigned_words)in.r,
                  nearest_floats((words)in.l) - nearest_floats((words)in.r));
}

LS_INLINE floats mul_integers(operands in) {
    return fitted(in, (unsigned_words)in.l * (unsigned_words)in.r,
                  nearest_floats((words)in.l) * nearest_floats((words)in.r));
}

LS_INLINE floats max_integers(operands in) {
    return choose((words)in.l > (words)in.r, in.l, in.r);
}

LS_INLINE floats min_integers(operands in) {
    return choose((words)in.l < (words)in.r, in.l, in.r);
}

LS_INLINE floats equal_integers(operands in) {
    return truth((words)in.l == (words)in.r);
}

LS_INLINE floats less_integers(operands in) {
    return truth((words)in.l < (words)in.r);
}

LS_INLINE floats less_equal_integers(operands in) {
    return truth((words)in.l <= (words)in.r);
}

LS_INLINE floats cast_integers(operands in) {
    return from_integer(&in.to, (words)in.l);
}
