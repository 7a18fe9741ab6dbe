#include "lib/fast/kernels/precise.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* The unevaluated sum of two doubles, where `high` is that sum rounded. */
typedef struct pair {
    double high, low;
} pair;

static const pair LN2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

enum {
    TAYLOR_TERMS = 20, /* the next term of e^r, for |r| <= ln(2) / 2, is below 2^-97 */
};

/* Knuth's error-free sum. */
static pair exact_sum(double a, double b) {
    double sum = a + b;
    double b_part = sum - a;
    return (pair){sum, (a - (sum - b_part)) + (b - b_part)};
}

static pair plus(pair a, double b) {
    pair sum = exact_sum(a.high, b);
    return exact_sum(sum.high, sum.low + a.low);
}

static pair times(pair a, pair b) {
    double product = a.high * b.high;
    double lost = fma(a.high, b.high, -product);
    return exact_sum(product, lost + (a.high * b.low + a.low * b.high));
}

static pair over(pair a, pair divisor) {
    double quotient = a.high / divisor.high;
    double remainder = fma(-quotient, divisor.high, a.high) + (a.low - quotient * divisor.low);
    return exact_sum(quotient, remainder / divisor.high);
}

static pair exponential(double x) {
    double k = nearbyint(x / LN2.high);
    pair r = plus(times(LN2, (pair){-k, 0}), x);
    pair series = {1, 0};
    for (int term = TAYLOR_TERMS; term > 0; term--)
        series = plus(over(times(series, r), (pair){term, 0}), 1);
    return (pair){ldexp(series.high, (int)k), ldexp(series.low, (int)k)};
}

/* Rounds to the neighbouring double whose last bit is odd, which no boundary between two floats
 * is, so that the second rounding cannot go wrong. */
static float round_once(pair value) {
    uint64_t bits;
    memcpy(&bits, &value.high, sizeof bits);
    if (value.low != 0 && (bits & 1) == 0)
        value.high = nextafter(value.high, copysign(INFINITY, value.low));
    return (float)value.high;
}

float ls_precise_exp(float x, double estimate) {
    (void)estimate;
    return round_once(exponential(x));
}

float ls_precise_sigmoid(float x, double estimate) {
    (void)estimate;
    return round_once(over((pair){1, 0}, plus(exponential(-x), 1)));
}

float ls_precise_tanh(float x, double estimate) {
    (void)estimate;
    pair power = exponential(2.0 * x);
    return round_once(over(plus(power, -1), plus(power, 1)));
}

/* log x = estimate + log(1 + d) for d = x / e^estimate - 1, and d^2 is too small to matter. */
float ls_precise_log(float x, double estimate) {
    pair d = plus(times(exponential(-estimate), (pair){x, 0}), -1);
    return round_once(plus(d, estimate));
}
