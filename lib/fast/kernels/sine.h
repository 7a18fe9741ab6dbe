/* Correctly rounded sin and cos of a vector, by the method of functions.h. Both are the sine of an
 * angle from -pi/2 to pi/2. */
#pragma once

#include "lib/fast/kernels/angles.h"
#include "lib/fast/kernels/functions.h"

#define LARGEST_NEAR_ANGLE 0x1p25F

/* Cody and Waite's reduction, for |x| <= LARGEST_NEAR_ANGLE. With r = x - n pi/2 for the nearest
 * n = 2k, sin x = (-1)^k sin r. For the nearest n = 2k - 1, so is cos x. */
LS_INLINE doubles near_angle(doubles x, bool is_cosine) {
    // These add up to pi/2. The first two have 28 bits each, so that n times either is exact.
    static const double parts[] = {0x1.921fb54p+0, 0x1.10b461p-30, 0x1.a62633145c06ep-58};
    const double one_over_pi = 0x1.45f306dc9c883p-2;
    const double shift = 0x1.8p52; // as in reduce_by_ln2
    doubles shifted =
        multiply_add(x, splat_double(one_over_pi), splat_double(is_cosine ? 0.5 : 0)) + shift;
    doubles n = multiply_add(shifted - shift, splat_double(2), splat_double(is_cosine ? -1 : 0));
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        x = multiply_add(n, splat_double(-parts[i]), x);
    return (doubles)((double_words)x ^ (double_words)shifted << 63);
}

LS_INLINE doubles estimate_sine(doubles r) {
    // sin(r) / r as a function of r^2 <= 2.47, to 2^-51.
    static const double coefficients[] = {
        -0x1.9f200de561244p-41, 0x1.60e7074bb7a2fp-33,  -0x1.ae6356c01d1e8p-26,
        0x1.71de3806213ccp-19,  -0x1.a01a019a4c5aap-13, 0x1.1111111109e75p-7,
        -0x1.555555555547ep-3,  0x1.fffffffffffffp-1,
    };
    return r * polynomial(coefficients, sizeof coefficients / sizeof *coefficients, r * r);
}

/* Replaces the angles of the lanes that near_angle cannot take. */
static __attribute__((noinline)) doubles with_far_angles(doubles angles, doubles x,
                                                         bool is_cosine) {
    for (int lane = 0; lane < LANES / 2; lane++)
        if (__builtin_fabs(x[lane]) > LARGEST_NEAR_ANGLE)
            angles[lane] = ls_reduced_angle((float)x[lane], is_cosine);
    return angles;
}

/* It is long, so the loops of its kernels share one copy. */
static __attribute__((noinline)) floats sine_or_cosine(floats x, bool is_cosine, bool is_narrow) {
    words is_finite = magnitude(x) < splat_word(LS_WORD_INFINITY);
    x = choose(is_finite, x, splat(0.0F));
    doubles low = near_angle(widen_low(x), is_cosine);
    doubles high = near_angle(widen_high(x), is_cosine);
    if (differ(x, bounded(x, -LARGEST_NEAR_ANGLE, LARGEST_NEAR_ANGLE))) {
        low = with_far_angles(low, widen_low(x), is_cosine);
        high = with_far_angles(high, widen_high(x), is_cosine);
    }
    floats result = rounded_estimate(estimate_sine(low), estimate_sine(high),
                                     is_cosine ? ls_precise_cos : ls_precise_sin, x, is_narrow);
    return choose(is_finite, result, splat_word(LS_WORD_NAN));
}
