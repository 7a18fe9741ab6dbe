/* Correctly rounded pow of two vectors, by the method of functions.h, as e^(y log x). */
#pragma once

#include "lib/fast/kernels/conversions.h"
#include "lib/fast/kernels/functions.h"

/* Beyond e^110 and e^-110 every result is the same. Within them, the logarithm's relative error of
 * 2^-44 grows to at most 2^-37 in the power. */
#define LARGEST_EXPONENT 110
#define POWER_DOUBT 0x1p-36

LS_INLINE doubles estimate_power(doubles x, doubles y) {
    doubles exponent = y * estimate_log(x);
    doubles most = splat_double(LARGEST_EXPONENT);
    exponent = (doubles)choose((words)(exponent > most), (floats)most, (floats)exponent);
    exponent = (doubles)choose((words)(exponent < -most), (floats)-most, (floats)exponent);
    return estimate_exp(exponent);
}

/* x^y, for finite operands and x > 0. A `narrow_type` is one that the result is about to be rounded
 * to. The result then need only round to the right value of that type. */
LS_INLINE floats ordinary_power(floats x, floats y, const target_type *narrow_type) {
    doubles low = estimate_power(widen_low(x), widen_low(y));
    doubles high = estimate_power(widen_high(x), widen_high(y));
    floats under = narrow(low * (1 - POWER_DOUBT), high * (1 - POWER_DOUBT));
    floats over = narrow(low * (1 + POWER_DOUBT), high * (1 + POWER_DOUBT));
    floats result = under;
    if (narrow_type) {
        // The power lies between the floats just outside these two, even where they are subnormal.
        under =
            to_narrow_float(narrow_type, (floats)((words)greater(under, splat(FLT_TRUE_MIN)) - 1));
        over = to_narrow_float(narrow_type, (floats)((words)lesser(over, splat(FLT_MAX)) + 1));
    }
    if (differ(under, over))
        for (int lane = 0; lane < LANES; lane++)
            if (ls_word_of(under[lane]) != ls_word_of(over[lane]))
                result[lane] = ls_precise_pow(x[lane], y[lane], narrow_type != NULL);
    return result;
}

/* An infinity counts as an integer. */
LS_INLINE words is_integer(floats value) {
    floats size = magnitude(value);
    return (size >= 0x1p23F) | ((size + 0x1p23F) - 0x1p23F == size);
}

/* It is long, so the loops of its kernels share one copy. */
static __attribute__((noinline)) floats power_of(floats x, floats y,
                                                 const target_type *narrow_type) {
    // Exported models spell a square as a power.
    if (!differ(y, splat(2.0F)))
        return settle(x * x);
    floats infinity = splat_word(LS_WORD_INFINITY);
    floats one = splat(1.0F);
    floats size = magnitude(x);
    words is_ordinary = (size > 0.0F) & (size < infinity) & (magnitude(y) < infinity);
    floats result =
        ordinary_power(choose(is_ordinary, size, one), choose(is_ordinary, y, one), narrow_type);
    floats limit = choose((size > 1.0F) ^ (y > 0.0F), splat(0.0F), infinity);
    result = choose(is_ordinary | (size == 1.0F), result, limit);

    words is_odd = is_integer(y) & ~is_integer(y * 0.5F);
    result = (floats)((words)result | (is_odd & (words)x & INT32_MIN));
    words has_no_root = is_ordinary & (x < 0.0F) & ~is_integer(y);
    result = choose(is_number(x) & is_number(y) & ~has_no_root, result, splat_word(LS_WORD_NAN));
    return choose((x == 1.0F) | (y == 0.0F), one, result);
}
