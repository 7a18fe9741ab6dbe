/* Correctly rounded exp, log, tanh, sigmoid and erf of a vector, by Ziv's method. Each is estimated
 * in doubles with a relative error below 2^-44, fused or not. If both ends of a slightly wider
 * interval round to the same float, that float is right; the other lanes, about one in 400,000, go
 * to precise.h.
 *
 * The polynomials of exp, log, erf and sin interpolate at Chebyshev nodes. The last two are
 * mpmath's `chebyfit` at 400 bits, of the function and on the interval that their comments give.
 * Coefficients are given highest degree first. */
#pragma once

#include "lib/fast/kernels/precise.h"
#include "lib/fast/kernels/vector.h"

#define DOUBT 0x1p-43
#define LN2 0x1.62e42fefa39efp-1
#define FRACTION_BITS 52

LS_INLINE doubles polynomial(const double *coefficients, int count, doubles x) {
    doubles sum = splat_double(coefficients[0]);
#pragma GCC unroll 16
    for (int i = 1; i < count; i++)
        sum = multiply_add(sum, x, splat_double(coefficients[i]));
    return sum;
}

/* x = k ln 2 + r, for the nearest integer k. */
typedef struct reduced {
    doubles r;
    double_words k_as_exponent; /* adding it to a double's bits multiplies by 2^k */
} reduced;

LS_INLINE reduced reduce_by_ln2(doubles x) {
    // Adding 1.5 * 2^52 rounds to an integer, and leaves that integer in the low bits.
    const double shift = 0x1.8p52;
    doubles shifted = multiply_add(x, splat_double(1 / LN2), splat_double(shift));
    return (reduced){multiply_add(shifted - shift, splat_double(-LN2), x),
                     (double_words)shifted << FRACTION_BITS};
}

/* e^x = 2^k * e^r. */
LS_INLINE doubles estimate_exp(doubles x) {
    // e^r for |r| <= 0.3466, to 2^-45.6.
    static const double coefficients[] = {
        0x1.72e111e4b5775p-19, 0x1.a17dfec18c1f4p-16, 0x1.a01994bfc90dep-13, 0x1.6c162bac27a71p-10,
        0x1.11111123c1457p-7,  0x1.55555588be455p-5,  0x1.5555555550d7cp-3,  0x1.ffffffffe74b4p-2,
        0x1.0000000000006p+0,  0x1.000000000003dp+0,
    };
    reduced part = reduce_by_ln2(x);
    doubles power = polynomial(coefficients, sizeof coefficients / sizeof *coefficients, part.r);
    return (doubles)((double_words)power + part.k_as_exponent);
}

/* tanh x = m / (m + 2) for m = e^2x - 1 = 2^k (e^r - 1) + (2^k - 1), which for x >= 0 cancels
 * little. */
LS_INLINE doubles estimate_tanh(doubles x) {
    // Taylor's series of (e^r - 1) / r, to 2^-50.
    static const double coefficients[] = {
        1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
        1.0 / 720,       1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2,     1.0,
    };
    reduced part = reduce_by_ln2(x + x);
    doubles series = polynomial(coefficients, sizeof coefficients / sizeof *coefficients, part.r);
    doubles scale = (doubles)((double_words)splat_double(1) + part.k_as_exponent);
    doubles m = multiply_add(scale, part.r * series, scale - 1);
    return m / (m + 2);
}

LS_INLINE doubles estimate_sigmoid(doubles x) {
    return 1 / (1 + estimate_exp(-x));
}

/* log x = k ln 2 + log m, with m from sqrt(1/2) to sqrt(2), and log m = 2 atanh s for
 * s = (m - 1) / (m + 1). */
LS_INLINE doubles estimate_log(doubles x) {
    // 2 atanh(s) / s as a function of s^2 <= 0.02944, to 2^-45.0.
    static const double coefficients[] = {
        0x1.9193a006bbaedp-3, 0x1.c620e20428fc7p-3, 0x1.249438433f333p-2,
        0x1.9999962bb080cp-2, 0x1.55555556716b3p-1, 0x1.fffffffffff12p+0,
    };
    const uint64_t one = 0x3ff0000000000000;
    const uint64_t root_half = 0x3fe6a09e667f3bcd;
    const uint64_t two_to_52 = 0x4330000000000000;

    // Offset so that the exponent field steps at sqrt(1/2) instead of at 1.
    double_words offset = (double_words)x + (one - root_half);
    doubles m = (doubles)((offset & ((UINT64_C(1) << FRACTION_BITS) - 1)) + root_half);
    // An integer in the fraction of 2^52 is that much more than 2^52.
    doubles k = (doubles)((offset >> FRACTION_BITS) | two_to_52) - (0x1p52 + 1023);
    doubles s = (m - 1) / (m + 1);
    doubles ratio = polynomial(coefficients, sizeof coefficients / sizeof *coefficients, s * s);
    return multiply_add(k, splat_double(LN2), s * ratio);
}

/* One polynomial serves every |x| <= 4, so no lane needs a table or a branch. Its even and its odd
 * powers are summed side by side, which halves the latency. */
LS_INLINE doubles estimate_erf(doubles x) {
    // erf(x) / x as a function of t = x^2 - 8, from -8 to 8, to 2^-46.8.
    static const double even[] = {
        0x1.3bcedf8176ef3p-95, 0x1.597abb52dd5a5p-87, 0x1.e1ce46763b7c1p-78, 0x1.8e920ca09e5a6p-69,
        0x1.212a99410147fp-60, 0x1.52d2a857d3684p-52, 0x1.3e159e4055495p-44, 0x1.d6351b2a68c30p-37,
        0x1.0ed52c746d5a7p-29, 0x1.ea97f1435b3b1p-23, 0x1.717efc7866622p-16, 0x1.0dabaf0613ba3p-9,
        0x1.6a040781a499cp-2,
    };
    static const double odd[] = {
        -0x1.05d62bdd9912dp-90, -0x1.df21589961445p-83, -0x1.495c9865bc3cep-73,
        -0x1.e8ca45225386bp-65, -0x1.41c98e7223066p-56, -0x1.51e22dc762af1p-48,
        -0x1.1a03324524eb7p-40, -0x1.7034e0d4c07fbp-33, -0x1.76e8662b934a6p-26,
        -0x1.3215d8a93e637p-19, -0x1.b92e95c2082efp-13, -0x1.69a0ccda3d64cp-6,
    };
    doubles t = multiply_add(x, x, splat_double(-8));
    return x * multiply_add(t, polynomial(odd, sizeof odd / sizeof *odd, t * t),
                            polynomial(even, sizeof even / sizeof *even, t * t));
}

typedef float precise_function(float x, double estimate);

static __attribute__((noinline, cold)) floats
resolve(precise_function *precise, floats x, floats under, floats over, doubles low, doubles high) {
    for (int lane = 0; lane < LANES; lane++)
        if (under[lane] != over[lane])
            under[lane] = precise(x[lane], (lane < LANES / 2 ? low : high)[lane % (LANES / 2)]);
    return under;
}

/* Cuts a double to the bits of a float, and sets the last of them if anything was lost. */
LS_INLINE doubles cut_to_odd(doubles value) {
    const uint64_t lost = (UINT64_C(1) << (DBL_MANT_DIG - FLT_MANT_DIG)) - 1;
    double_words bits = (double_words)value;
    return (doubles)((bits | ((bits & lost) + lost)) & ~lost);
}

/* With `is_narrow`, the result is about to be rounded to a narrower float. It is then rounded to
 * odd, so that it cannot land on a tie. For no such operand is the estimate itself in doubt. */
LS_INLINE floats rounded_estimate(doubles low, doubles high, precise_function *precise, floats x,
                                  bool is_narrow) {
    if (is_narrow)
        return narrow(cut_to_odd(low), cut_to_odd(high));
    floats under = narrow(low * (1 - DOUBT), high * (1 - DOUBT));
    floats over = narrow(low * (1 + DOUBT), high * (1 + DOUBT));
    return differ(under, over) ? resolve(precise, x, under, over, low, high) : under;
}

LS_INLINE floats rounded_once(doubles (*estimate)(doubles), precise_function *precise, floats x,
                              bool is_narrow) {
    return rounded_estimate(estimate(widen_low(x)), estimate(widen_high(x)), precise, x, is_narrow);
}

/* Clamps `x` to bounds beyond which the function's result no longer changes. A NaN becomes
 * `least`. */
LS_INLINE floats bounded(floats x, float least, float most) {
    return lesser(greater(x, splat(least)), splat(most));
}

LS_INLINE floats exponential(floats x, bool is_narrow) {
    floats result =
        rounded_once(estimate_exp, ls_precise_exp, bounded(x, -110.0F, 90.0F), is_narrow);
    return choose(is_number(x), result, splat_word(LS_WORD_NAN));
}

LS_INLINE floats sigmoid(floats x, bool is_narrow) {
    floats result =
        rounded_once(estimate_sigmoid, ls_precise_sigmoid, bounded(x, -110.0F, 20.0F), is_narrow);
    return choose(is_number(x), result, splat_word(LS_WORD_NAN));
}

LS_INLINE floats hyperbolic_tangent(floats x, bool is_narrow) {
    floats result =
        rounded_once(estimate_tanh, ls_precise_tanh, lesser(magnitude(x), splat(10.0F)), is_narrow);
    words sign = (words)x ^ (words)magnitude(x);
    return choose(is_number(x), (floats)((words)result | sign), splat_word(LS_WORD_NAN));
}

LS_INLINE floats error_function(floats x, bool is_narrow) {
    floats result = rounded_once(estimate_erf, ls_precise_erf, bounded(x, -4.0F, 4.0F), is_narrow);
    return choose(is_number(x), result, splat_word(LS_WORD_NAN));
}

LS_INLINE floats logarithm(floats x, bool is_narrow) {
    floats infinity = splat_word(LS_WORD_INFINITY);
    floats special = choose(x == 0.0F, -infinity, splat_word(LS_WORD_NAN));
    special = choose(x == infinity, infinity, special);
    floats ordinary = choose(x > 0.0F, x, infinity);
    words is_ordinary = ordinary < infinity;

    // The special lanes compute the log of 2^1024, which is far from any boundary.
    return choose(is_ordinary, rounded_once(estimate_log, ls_precise_log, ordinary, is_narrow),
                  special);
}
