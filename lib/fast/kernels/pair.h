/* Double-double arithmetic, in which each step has a relative error of about 2^-104. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

/* The unevaluated sum of two doubles, where `high` is that sum rounded. */
typedef struct pair {
    double high, low;
} pair;

/* Knuth's error-free sum. */
static inline pair exact_sum(double a, double b) {
    double sum = a + b;
    double b_part = sum - a;
    return (pair){sum, (a - (sum - b_part)) + (b - b_part)};
}

static inline pair plus(pair a, double b) {
    pair sum = exact_sum(a.high, b);
    return exact_sum(sum.high, sum.low + a.low);
}

static inline pair plus_pair(pair a, pair b) {
    return plus(plus(a, b.high), b.low);
}

static inline pair times(pair a, pair b) {
    double product = a.high * b.high;
    double lost = fma(a.high, b.high, -product);
    return exact_sum(product, lost + (a.high * b.low + a.low * b.high));
}

static inline pair over(pair a, pair divisor) {
    double quotient = a.high / divisor.high;
    double remainder = fma(-quotient, divisor.high, a.high) + (a.low - quotient * divisor.low);
    return exact_sum(quotient, remainder / divisor.high);
}

/* Rounds to the neighbouring double whose last bit is odd, which no boundary between two floats
 * is, so that a second rounding cannot go wrong. */
static inline double odd_double(pair value) {
    uint64_t bits;
    memcpy(&bits, &value.high, sizeof bits);
    if (value.low != 0 && (bits & 1) == 0)
        return nextafter(value.high, copysign(INFINITY, value.low));
    return value.high;
}

static inline float round_once(pair value) {
    return (float)odd_double(value);
}
