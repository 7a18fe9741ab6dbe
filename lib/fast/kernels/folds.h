/* Sums, maxima and minima on vectors. */
#pragma once

#include "lib/fast/kernels/vector.h"

#include <math.h>

/* The running state of one fold per lane. Fields that the kind of fold does not use are optimised
 * away. */
typedef struct running {
    doubles low, high;
    floats size, finest;
    floats extreme;
    /* The AND (for max) or OR (for min) of the terms' bits, which gives a zero result its sign. */
    words shared;
    words unordered;
} running;

LS_INLINE floats identity_of(ls_fold fold) {
    if (fold == LS_FOLD_SUM)
        return splat(0.0F);
    return splat(fold == LS_FOLD_MAX ? -INFINITY : INFINITY);
}

LS_INLINE running start_fold(ls_fold fold) {
    return (running){.finest = splat(INFINITY),
                     .extreme = identity_of(fold),
                     .shared = (words)identity_of(fold)};
}

LS_INLINE void add_in(running *r, floats terms, doubles low, doubles high) {
    // Where widening occupies the adders, as on AMD, an FMA moves the sums to the multipliers.
    r->low = multiply_add(low, splat_double(1), r->low);
    r->high = multiply_add(high, splat_double(1), r->high);
    r->size += magnitude(terms);
    // Subtracting 1 from the bits of zero gives a NaN, so zero terms never lower `finest`.
    r->finest = lesser((floats)((words)magnitude(terms) - 1), r->finest);
}

LS_INLINE void fold_in(ls_fold fold, running *r, floats terms) {
    if (fold == LS_FOLD_SUM) {
        add_in(r, terms, widen_low(terms), widen_high(terms));
        return;
    }
    r->extreme = fold == LS_FOLD_MAX ? greater(terms, r->extreme) : lesser(terms, r->extreme);
    r->shared = fold == LS_FOLD_MAX ? r->shared & (words)terms : r->shared | (words)terms;
    r->unordered |= ~is_number(terms);
}

/* A maximum is negative just if all terms are, and a minimum just if any is. */
LS_INLINE floats extremes_of(const running *r) {
    words sign = r->shared & (words)splat_word(LS_WORD_SIGN);
    return (floats)((words)magnitude(r->extreme) | sign | r->unordered);
}

/* Widening straight from memory spares a shuffle. */
LS_INLINE void fold_terms(ls_fold fold, running *r, const float *terms, int count) {
    if (count < LANES)
        fold_in(fold, r,
                choose(lane_numbers() < count, load_some(terms, count), identity_of(fold)));
    else if (fold == LS_FOLD_SUM)
        add_in(r, load(terms), load_widened(terms), load_widened(terms + LANES / 2));
    else
        fold_in(fold, r, load(terms));
}

LS_INLINE void join(ls_fold fold, running *r, const running *more) {
    if (fold != LS_FOLD_SUM) {
        fold_in(fold, r, extremes_of(more));
        return;
    }
    r->low += more->low;
    r->high += more->high;
    r->size += more->size;
    r->finest = lesser(more->finest, r->finest);
}

LS_INLINE ls_part fold_along(ls_fold fold, const float *terms, int count) {
    running r = start_fold(fold);
    running other = r; // A second accumulator hides the latency of the additions.
    int done = 0;
    for (; done + 2 * LANES <= count; done += 2 * LANES) {
        fold_terms(fold, &r, terms + done, LANES);
        fold_terms(fold, &other, terms + done + LANES, LANES);
    }
    for (; done < count; done += LANES)
        fold_terms(fold, &r, terms + done, count - done);
    join(fold, &r, &other);

    // Each round folds the upper half of the lanes that are left onto the lower.
    doubles sums = r.low + r.high;
#pragma GCC unroll 4
    for (int half = LANES / 2; half > 0; half /= 2) {
        if (fold == LS_FOLD_SUM) {
            if (half > 1)
                sums += (doubles)exchange_lanes((floats)sums, half);
            r.size += exchange_lanes(r.size, half);
            r.finest = lesser(r.finest, exchange_lanes(r.finest, half));
        } else {
            fold_in(fold, &r, exchange_lanes(extremes_of(&r), half));
        }
    }
    return (ls_part){fold == LS_FOLD_SUM ? sums[0] : extremes_of(&r)[0], r.size[0], r.finest[0]};
}

/* Reads a few rows at a time, each from end to end, because sequential reads are fastest. */
LS_INLINE void fold_across(ls_fold fold, const float *terms, int64_t stride, int count, int lines,
                           ls_part *parts) {
    enum {
        ROWS = 8
    };
    running all[LS_BUNDLE_LINES / LANES];
    for (int line = 0; line < lines; line += LANES)
        all[line / LANES] = start_fold(fold);
    for (int first = 0; first < count; first += ROWS) {
        const float *rows = terms + first * stride;
        int line = 0;
        for (; first + ROWS <= count && line + LANES <= lines; line += LANES)
#pragma GCC unroll 8
            for (int row = 0; row < ROWS; row++)
                fold_terms(fold, &all[line / LANES], rows + row * stride + line, LANES);
        for (; line < lines; line += LANES)
            for (int row = 0; row < ROWS && first + row < count; row++)
                fold_terms(fold, &all[line / LANES], rows + row * stride + line, lines - line);
    }
    for (int line = 0; line < lines; line += LANES) {
        const running *r = &all[line / LANES];
        floats extremes = extremes_of(r);
        for (int lane = 0; lane < LANES && line + lane < lines; lane++) {
            double sum = (lane < LANES / 2 ? r->low : r->high)[lane % (LANES / 2)];
            parts[line + lane] = (ls_part){fold == LS_FOLD_SUM ? sum : extremes[lane],
                                           r->size[lane], r->finest[lane]};
        }
    }
}

#define DEFINE_FOLD(name, fold)                                                                    \
    static ls_part name##_along(const float *terms, int count) {                                   \
        return fold_along(fold, terms, count);                                                     \
    }                                                                                              \
    static void name##_across(const float *terms, int64_t stride, int count, int lines,            \
                              ls_part *parts) {                                                    \
        fold_across(fold, terms, stride, count, lines, parts);                                     \
    }
DEFINE_FOLD(sum, LS_FOLD_SUM)
DEFINE_FOLD(max, LS_FOLD_MAX)
DEFINE_FOLD(min, LS_FOLD_MIN)
