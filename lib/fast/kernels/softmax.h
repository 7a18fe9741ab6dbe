/* The steps of a softmax along contiguous rows. They ask less than the folds of folds.h do. A NaN
 * in a row makes its total a NaN, and so every result. */
#pragma once

#include "lib/fast/kernels/vector.h"

#include <math.h>

/* A peak of zero may have either sign if the row has both, which changes no result. */
LS_INLINE floats peak_of(const float *row, int64_t length) {
    floats peak = load(row + length - LANES);
    floats other = peak;
    int64_t done = 0;
    for (; done + 2 * (int64_t)LANES <= length; done += 2 * (int64_t)LANES) {
        peak = greater(load(row + done), peak);
        other = greater(load(row + done + LANES), other);
    }
    if (done + LANES <= length)
        peak = greater(load(row + done), peak);
    peak = greater(peak, other);
#pragma GCC unroll 4
    for (int half = LANES / 2; half > 0; half /= 2)
        peak = greater(peak, exchange_lanes(peak, half));
    return peak;
}

static void subtract_peaks(const ls_rows *given, float *peaks) {
    ls_rows rows = *given;
    for (int64_t i = 0; i < rows.count; i++)
        peaks[i] = peak_of(rows.from + i * rows.from_stride, rows.length)[0];
    for (int64_t i = 0; i < rows.count; i++, rows.from += rows.from_stride) {
        float *to = rows.to + i * rows.to_stride;
        floats peak = splat(peaks[i]);
        floats last = load(rows.from + rows.length - LANES) - peak;
#pragma GCC unroll 4
        for (int64_t done = 0; done < rows.length - LANES; done += LANES)
            store(to + done, load(rows.from + done) - peak);
        store(to + rows.length - LANES, last);
    }
}

static void estimate_totals(const ls_rows *given, double *totals) {
    ls_rows rows = *given;
    for (int64_t i = 0; i < rows.count; i++, rows.from += rows.from_stride) {
        int64_t whole = rows.length - rows.length % LANES;
        floats tail = load_up_to(rows.from + whole, 0, (int)(rows.length - whole));
        doubles low = widen_low(tail);
        doubles high = widen_high(tail);
#pragma GCC unroll 4
        for (int64_t done = 0; done < whole; done += LANES) {
            low += load_widened(rows.from + done);
            high += load_widened(rows.from + done + LANES / 2);
        }
        low += high;
#pragma GCC unroll 4
        for (int half = LANES / 2; half > 1; half /= 2)
            low += (doubles)exchange_lanes((floats)low, half);
        totals[i] = low[0];
    }
}

/* A total that is a number is at least 1, and its terms are numbers, so no quotient is a NaN. */
static void divide_rows(const ls_rows *given, const float *totals) {
    ls_rows rows = *given;
    for (int64_t i = 0; i < rows.count; i++, rows.from += rows.from_stride) {
        float *to = rows.to + i * rows.to_stride;
        if (isnan(totals[i])) {
            for (int64_t done = 0; done < rows.length; done++)
                to[done] = ls_cell_of(LS_WORD_NAN);
            continue;
        }
        floats total = splat(totals[i]);
        floats last = load(rows.from + rows.length - LANES) / total;
#pragma GCC unroll 4
        for (int64_t done = 0; done < rows.length - LANES; done += LANES)
            store(to + done, load(rows.from + done) / total);
        store(to + rows.length - LANES, last);
    }
}
