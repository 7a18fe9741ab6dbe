#include "lib/fast/kernels/precise.h"

#include "lib/fast/kernels/pair.h"
#include "lib/tensor/word.h"

static const pair LN2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const pair TWO_OVER_ROOT_PI = {0x1.20dd750429b6dp+0, 0x1.1ae3a914fed80p-56};

enum {
    TAYLOR_TERMS = 20, /* the next term of e^r, for |r| <= ln(2) / 2, is below 2^-97 */
    ATANH_TERMS = 20,  /* the next term of atanh(s) / s, for s^2 <= 0.02944, is below 2^-106 */
};

static pair exponential_of_pair(pair x) {
    double k = nearbyint(x.high / LN2.high);
    pair r = plus_pair(times(LN2, (pair){-k, 0}), x);
    pair series = {1, 0};
    for (int term = TAYLOR_TERMS; term > 0; term--)
        series = plus(over(times(series, r), (pair){term, 0}), 1);
    return (pair){ldexp(series.high, (int)k), ldexp(series.low, (int)k)};
}

static pair exponential(double x) {
    return exponential_of_pair((pair){x, 0});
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

/* erf x = 2 / sqrt(pi) e^(-x^2) (x + 2 x^3 / 3 + 4 x^5 / (3 * 5) + ...), whose terms have one sign,
 * and so do not cancel. */
float ls_precise_erf(float x, double estimate) {
    (void)estimate;
    double square = (double)x * x;
    pair term = {x, 0};
    pair series = term;
    for (int odd = 3; fabs(term.high) > 0x1p-100 * fabs(series.high); odd += 2) {
        term = over(times(term, (pair){2 * square, 0}), (pair){odd, 0});
        series = plus_pair(series, term);
    }
    return round_once(times(times(series, exponential(-square)), TWO_OVER_ROOT_PI));
}

/* log x = k ln 2 + 2 atanh s, for s = (m - 1) / (m + 1) and m near 1. The error stays relative as x
 * nears 1, where a large exponent would magnify an absolute one. */
static pair logarithm(float x) {
    int k;
    double m = frexpf(x, &k);
    if (m * m < 0.5) {
        m *= 2;
        k--;
    }
    pair s = over((pair){m - 1, 0}, (pair){m + 1, 0});
    pair square = times(s, s);
    pair series = {0, 0};
    for (int term = ATANH_TERMS - 1; term >= 0; term--)
        series = plus_pair(times(series, square), over((pair){2, 0}, (pair){2 * term + 1, 0}));
    return plus_pair(times(LN2, (pair){k, 0}), times(s, series));
}

/* x^y if a double holds it exactly, and otherwise 0. No precision tells a tie from a near miss, so
 * the ties must be found here.
 *
 * For y = n / 2^k with n odd, x^y is rational only if x has an exact root of order 2^k. An integer
 * power has finitely many bits only if the exponent is not negative or the base is a power of two.
 * Each loop stops at its first inexact step, which a few dozen always reach. */
static double exact_power(double x, double y) {
    while (x != 1 && y != floor(y)) {
        double root = (float)sqrt(x);
        if (root * root != x)
            return 0;
        x = root;
        y *= 2;
    }
    int exponent;
    if (frexp(x, &exponent) == 0.5)
        return ldexp(1, (int)((exponent - 1) * y));
    pair power = {1, 0};
    for (int factors = 0; factors < y && power.low == 0; factors++)
        power = times(power, (pair){x, 0});
    return y >= 0 && power.low == 0 ? power.high : 0;
}

float ls_precise_pow(float x, float y, bool to_odd) {
    double power = exact_power(x, y);
    if (power == 0)
        power = odd_double(exponential_of_pair(times(logarithm(x), (pair){y, 0})));
    float nearest = (float)power;
    if (to_odd && nearest != power && (ls_word_of(nearest) & 1) == 0)
        return nextafterf(nearest, power > nearest ? INFINITY : 0);
    return nearest;
}
