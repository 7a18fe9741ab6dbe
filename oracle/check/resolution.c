#include "oracle/check/resolution.h"

#include "oracle/contract/allowed.h"

#include <stdio.h>

/* Widths are counted in bins of an eighth of a binade, by the top bits of their floats. */
enum {
    BIN_SHIFT = 20,
    BINS = (LS_WORD_INFINITY >> BIN_SHIFT) + 1,
};

/* Infinity counts as the next number after the largest, so that a set of the two is narrow. */
static double clamped(double number) {
    return isinf(number) ? copysign(0x1p128, number) : number;
}

static double width_of(allowed set) {
    return is_below(set.low, set.high) ? clamped(set.high) - clamped(set.low) : 0;
}

static double root_mean_square(const ls_tensor *tensor) {
    double squares = 0;
    int64_t count = 0;
    for (int64_t i = 0; i < tensor->count; i++) {
        double cell = tensor->cells[i];
        squares += isfinite(cell) ? cell * cell : 0;
        count += isfinite(cell) != 0;
    }
    return count > 0 ? sqrt(squares / (double)count) : 0;
}

/* A set that holds only subnormals is narrow whatever the cell, since flushing them is a liberty
 * of its own. */
static bool is_judged(double width, float cell, double scale) {
    return width <= 2 * FLT_MIN || width < scale || (!isnan(cell) && width < clamped(fabsf(cell)));
}

/* The upper edge of the median's bin. The first bin holds the widths of 0. */
static double median_width(const int64_t *bins, int64_t count) {
    uint32_t bin = 0;
    for (int64_t below = bins[0]; 2 * below < count; below += bins[++bin]) {
    }
    return ls_cell_of(bin << BIN_SHIFT);
}

resolution resolution_of(const ls_tensor *reference, const allowed *sets) {
    resolution result = {.cells = reference->count};
    if (!sets || reference->count == 0)
        return result;
    double scale = root_mean_square(reference);
    int64_t bins[BINS] = {0};
    int64_t binned = 0;
    bool allows_zeros = true;
    bool allows_nans = true;
    bool has_normal = false;
    for (int64_t i = 0; i < reference->count; i++) {
        float cell = reference->cells[i];
        allowed set = rounded(sets[i]);
        double width = width_of(set);
        result.unjudged_cells += !is_judged(width, cell, scale);
        allows_zeros &= set.low <= 0 && set.high >= 0;
        allows_nans &= set.nan != NO_NAN;
        has_normal |= fabsf(cell) >= FLT_MIN;
        if (width == 0 && (cell == 0 || !isfinite(cell)))
            continue;
        bins[(ls_word_of((float)width) + (1U << BIN_SHIFT) - 1) >> BIN_SHIFT]++;
        binned++;
    }
    double width = median_width(bins, binned);
    result.least_error = width == 0 ? 0 : width / fmax(scale, FLT_MIN);
    if (2 * result.unjudged_cells > result.cells)
        result.blind = BLIND_IN_MOST_CELLS;
    else if (has_normal && (allows_zeros || allows_nans))
        result.blind = allows_zeros ? BLIND_TO_ZEROS : BLIND_TO_NANS;
    return result;
}

double share_of_allowed(const ls_tensor *reference, const allowed *sets, const float *got) {
    double worst = 0;
    for (int64_t i = 0; i < reference->count; i++) {
        double wanted = reference->cells[i];
        if (ls_word_of(got[i]) == ls_word_of(reference->cells[i]))
            continue;
        allowed set = sets ? rounded(sets[i]) : NOTHING;
        double share = fabs((got[i] - wanted) / ((got[i] > wanted ? set.high : set.low) - wanted));
        if (allows(set, got[i]))
            worst = share <= 1 ? greater(worst, share) : worst;
        else
            worst = share > 1 ? greater(worst, share) : INFINITY;
    }
    return worst;
}

resolution_text format_least_error(double least_error) {
    resolution_text result = {"any wrong number"};
    if (least_error > 10)
        snprintf(result.text, sizeof result.text, "no error below 1000%%");
    else if (least_error > 0)
        snprintf(result.text, sizeof result.text, "an error of %.*f%%",
                 (int)fmin(fmax(-1 - floor(log10(least_error)), 0), 12),
                 fmax(100 * least_error, 1e-12));
    return result;
}
