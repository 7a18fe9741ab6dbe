/* Payne and Hanek's reduction: the angle is counted in turns, in fixed point, where the whole turns
 * overflow and are gone. */
#include "lib/fast/kernels/angles.h"

#include "lib/fast/kernels/pair.h"
#include "lib/tensor/word.h"

/* A fraction of a turn, in units of 2^-128. The top bit is its sign. */
__extension__ typedef unsigned __int128 turns;

#define QUARTER_TURN ((turns)1 << 126)

static const pair TWO_PI = {0x1.921fb54442d18p+2, 0x1.1a62633145c07p-52};

enum {
    SINE_TERMS = 17, /* the next term of sin(r) / r, for |r| <= pi / 2, is below 2^-110 */
};

/* |x| / (2 pi) without its whole turns, to within 2^-104, for |x| >= 1. With |x| = m * 2^e, the
 * first e bits of 1 / (2 pi) give only whole turns, so m multiplies the 128 bits after them. */
static turns turns_of(float x) {
    // floor(2^256 / (2 pi)), behind a word of zeros for when e is negative.
    static const uint64_t bits[] = {0, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
                                    0x7f9458eaf7aef158};
    uint32_t word = ls_word_of(x) & ~LS_WORD_SIGN;
    uint32_t m = (word & 0x7fffff) | 0x800000;
    uint32_t skipped = (word >> 23) - (127 + 23 - 64);
    const uint64_t *from = bits + skipped / 64;
    uint32_t shift = skipped % 64;
    turns window = ((turns)from[0] << 64 | from[1]) << shift | ((turns)from[2] << shift) >> 64;
    return m * window;
}

/* The angle within a quarter turn of zero whose sine is sin x, or cos x. */
static turns folded_turns(float x, bool is_cosine) {
    turns angle = x < 0 ? -turns_of(x) : turns_of(x);
    angle += is_cosine ? QUARTER_TURN : 0;
    return (angle + QUARTER_TURN) >> 127 ? 2 * QUARTER_TURN - angle : angle;
}

/* No float is within 2^-32 turns of a multiple of pi/2, so the first 96 bits are enough. */
double ls_reduced_angle(float x, bool is_cosine) {
    turns angle = folded_turns(x, is_cosine);
    double fraction = (double)(int64_t)(angle >> 64) + (double)(uint32_t)(angle >> 32) * 0x1p-32;
    return fraction * (TWO_PI.high * 0x1p-64);
}

static pair precise_angle(float x, bool is_cosine) {
    if (fabsf(x) < 1)
        return is_cosine ? plus(times(TWO_PI, (pair){0.25, 0}), -fabsf(x)) : (pair){x, 0};
    turns angle = folded_turns(x, is_cosine);
    pair fraction = {(int32_t)(angle >> 96) * 0x1p-32, 0};
    for (int shift = 64; shift >= 0; shift -= 32)
        fraction = plus(fraction, ldexp((uint32_t)(angle >> shift), shift - 128));
    return times(fraction, TWO_PI);
}

static float rounded_sine(pair r) {
    pair square = times(r, r);
    pair series = {1, 0};
    for (int term = SINE_TERMS; term > 0; term--)
        series = plus(over(times(series, square), (pair){-2 * term * (2 * term + 1), 0}), 1);
    return round_once(times(series, r));
}

float ls_precise_sin(float x, double estimate) {
    (void)estimate;
    return rounded_sine(precise_angle(x, false));
}

float ls_precise_cos(float x, double estimate) {
    (void)estimate;
    return rounded_sine(precise_angle(x, true));
}
