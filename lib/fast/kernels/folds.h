/* Sums, maxima and minima on vectors. */
#pragma once

#include "lib/fast/kernels/vector.h"

#include <math.h>

/* A fold in each lane. Those fields that its kind does not use cost nothing. */
typedef struct running {
    doubles low, high;
    floats size, finest;
    floats extreme;
    words shared; /* the bits that every term has, or that any has: they sign an extreme of zero */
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

LS_INLINE void fold_in(ls_fold fold, running *r, floats terms) {
    if (fold == LS_FOLD_SUM) {
        r->low += widen_low(terms);
        r->high += widen_high(terms);
        r->size += magnitude(terms);
        // The word before that of zero is a NaN, which is never less.
        r->finest = lesser((floats)((words)magnitude(terms) - 1), r->finest);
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

LS_INLINE floats load_terms(ls_fold fold, const float *terms, int count) {
    if (count >= LANES)
        return load(terms);
    return choose(lane_numbers() < count, load_some(terms, count), identity_of(fold));
}

LS_INLINE ls_part fold_along(ls_fold fold, const float *terms, int count) {
    running r = start_fold(fold);
    int done = 0;
    for (; done + LANES <= count; done += LANES)
        fold_in(fold, &r, load(terms + done));
    if (done < count)
        fold_in(fold, &r, load_terms(fold, terms + done, count - done));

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

LS_INLINE void fold_across(ls_fold fold, const float *terms, int64_t stride, int count, int lines,
                           ls_part *parts) {
    for (int line = 0; line < lines; line += LANES) {
        running r = start_fold(fold);
        for (int term = 0; term < count; term++)
            fold_in(fold, &r, load_terms(fold, terms + term * stride + line, lines - line));
        floats extremes = extremes_of(&r);
        for (int lane = 0; lane < LANES && line + lane < lines; lane++) {
            double sum = (lane < LANES / 2 ? r.low : r.high)[lane % (LANES / 2)];
            parts[line + lane] =
                (ls_part){fold == LS_FOLD_SUM ? sum : extremes[lane], r.size[lane], r.finest[lane]};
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
