/* A first try at exp and log in pairs of floats, which costs half as much as doubles and settles
 * all but about one cell in 200. It needs FMA.
 *
 * The margin is about the least with which no word goes wrong. `oracle sweep` is the proof,
 * since every lane of every instruction set does the same arithmetic. The polynomials are minimax
 * fits. */
#pragma once

#include "lib/fast/kernels/vector.h"

#define MARGIN 0x1p-32F
/* From this magnitude on, the result of exp may not be a normal number. */
#define EXP_LIMIT ((int32_t)ls_word_of(87.0F))

typedef struct attempt {
    floats result;
    bool is_sure; /* in every lane */
} attempt;

LS_INLINE floats horner(const float *coefficients, int count, floats x) {
    floats sum = splat(coefficients[0]);
#pragma GCC unroll 8
    for (int i = 1; i < count; i++)
        sum = fused(sum, x, splat(coefficients[i]));
    return sum;
}

/* e^x = 2^(k / 8) e^r, for results that are normal numbers. */
LS_INLINE attempt attempt_exp(floats x) {
    // 2^(j / 8), and its relative error less the margin.
    static const float powers[] = {0x1p+0F,        0x1.172b84p+0F, 0x1.306fep+0F,  0x1.4bfdaep+0F,
                                   0x1.6a09e6p+0F, 0x1.8ace54p+0F, 0x1.ae89fap+0F, 0x1.d5818ep+0F};
    static const float errors[] = {0 - MARGIN,
                                   -0x1.9c0c22p-27F - MARGIN,
                                   0x1.125002p-25F - MARGIN,
                                   -0x1.0a355p-25F - MARGIN,
                                   0x1.26055cp-26F - MARGIN,
                                   0x1.67a1cap-28F - MARGIN,
                                   -0x1.f9c304p-27F - MARGIN,
                                   -0x1.a5217cp-28F - MARGIN};
    // (e^r - 1 - r) / r^2 for |r| <= ln 2 / 16.
    static const float coefficients[] = {0x1.10fe0ap-7F, 0x1.555a3p-5F, 0x1.555556p-3F, 0x1p-1F};
    const floats shift = splat(0x1.8p23F); // adding it leaves an integer in the low bits

    floats shifted = fused(x, splat(0x1.715476p+3F), shift);
    floats k = shifted - shift;
    floats power = look_up(powers, (words)shifted);
    floats r_high = fused(k, splat(-0x1.62e43p-4F), x); // exact
    floats r_low = fused(k, splat(0x1.05c61p-32F), look_up(errors, (words)shifted));
    floats r = r_high + r_low;
    floats rest = fused(r * r, horner(coefficients, 4, r), r_low);
    floats high = fused(power, r_high, power);
    floats low = fused(power, rest, fused(power, r_high, power - high));

    unsigned_words scale = (unsigned_words)shifted >> 3 << 23;
    floats under = high + low;
    floats over = high + fused(power, splat(2 * MARGIN), low);
    return (attempt){(floats)((unsigned_words)under + scale),
                     all_agree(under, over, (words)magnitude(x), EXP_LIMIT)};
}

/* log x = k ln 2 - log c + log(1 + r), for a normal x = 2^k m and r = m c - 1. */
LS_INLINE attempt attempt_log(floats x) {
    // For each eighth of the words from 0.71875 to twice that: a c so short that r is exact, and
    // -log c as a multiple of 2^-16 and the rest.
    static const float inverses[] = {1.3125F, 1.25F, 1.125F, 1.0625F, 1, 0.875F, 0.8125F, 0.71875F};
    static const float logs[] = {-0x1.1674p-2F, -0x1.c9p-3F, -0x1.e27p-4F, -0x1.f0ap-5F, 0,
                                 0x1.1178p-3F,  0x1.a94p-3F, 0x1.522cp-2F};
    static const float rests[] = {
        -0x1.cababap-18F, 0x1.070cacp-20F,  -0x1.db8abcp-22F, -0x1.86008cp-20F, 0,
        0x1.d044fcp-20F,  -0x1.2c3752p-19F, -0x1.1f8c76p-18F};
    // (log(1 + r) - r + r^2 / 2) / r^3 for r from -0.0704 to 0.0665.
    static const float coefficients[] = {0x1.2a2996p-3F, -0x1.571c5cp-3F, 0x1.9993bep-3F,
                                         -0x1.ffff44p-3F, 0x1.555556p-2F};

    unsigned_words offset = (unsigned_words)x - 0x3f380000;
    words eighth = (words)(offset >> 20);
    floats k = __builtin_convertvector((words)offset >> 23, floats);
    floats m = (floats)((unsigned_words)x - (offset & 0xff800000));
    floats r = fused(m, look_up(inverses, eighth), splat(-1.0F));
    floats half = r * -0.5F;
    floats series = fused(half, r, r);
    floats base = fused(k, splat(0x1.62e4p-1F), look_up(logs, eighth)); // exact
    floats high = base + series;

    floats low = fused(k, splat(0x1.7f7d1cp-20F), look_up(rests, eighth));
    low += fused(half, r, r - series) + ((base - high) + series);
    low = fused(r * r * r, horner(coefficients, 5, r), low);
    floats under = high + fused(high, splat(-MARGIN), low);
    floats over = high + fused(high, splat(MARGIN), low);
    // The addition makes the positive normal floats the lowest signed integers.
    words shifted = (words)((unsigned_words)x + 0x7f800000);
    return (attempt){under, all_agree(under, over, shifted, (int32_t)0xff000000)};
}
