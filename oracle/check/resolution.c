#include "oracle/check/resolution.h"

#include "oracle/contract/allowed.h"

#include <stdio.h>

/* Widths are counted in bins of an eighth of a binade, by the top bits of their floats. */
enum {
    BIN_SHIFT = 20,
    BINS = (LS_WORD_INFINITY >> BIN_SHIFT) + 1,
    BINADE_SHIFT = 23,
    BINADES = LS_WORD_INFINITY >> BINADE_SHIFT,
    OUTLIER_BINADES = 8,       /* A gap this wide sets large cells apart, as it does a mask's. */
    LEAST_ORDINARY_SHARE = 32, /* At least one cell in this many must lie below the gap. */
    MOST_BINADES_OVER_MEDIAN = 4,
};

/* Infinity counts as the next number after the largest, so that a set of the two is narrow. */
static double clamped(ls_type type, double number) {
    return isinf(number) ? copysign(ldexp(2, ilogb(ls_types[type].most)), number) : number;
}

static double width_of(ls_type type, allowed set) {
    set = as_output(type, set);
    bool is_range = is_below(set.low, set.high) && !set.has_only_ends;
    return is_range ? clamped(type, set.high) - clamped(type, set.low) : 0;
}

/* A cell's value, near enough to measure its size by. */
static float number_at(const ls_tensor *tensor, int64_t index) {
    float cell = tensor->cells[index];
    return ls_is_float(tensor->shape.type) ? cell : (float)ls_integer_of(cell);
}

/* A magnitude so small that a set around zero may take it in: F32's subnormals, whose flushing is a
 * liberty of its own, or the least value of a type with less range. */
static double tiny_size(ls_type type) {
    return ls_is_float(type) ? greater(FLT_MIN, ls_least_subnormal(type)) : 0;
}

/* The finite cells of a tensor, by their exponent. Binade 0 holds zeros and subnormals. */
typedef struct magnitudes {
    int64_t counts[BINADES], normal;
    double squares[BINADES];
} magnitudes;

static uint32_t binade_of(float cell) {
    return (ls_word_of(cell) & ~LS_WORD_SIGN) >> BINADE_SHIFT;
}

static void count_magnitudes(const ls_tensor *tensor, magnitudes *all) {
    for (int64_t i = 0; i < tensor->count; i++) {
        double cell = number_at(tensor, i);
        uint32_t binade = binade_of((float)cell);
        if (binade == BINADES)
            continue;
        all->counts[binade]++;
        all->squares[binade] += cell * cell;
        all->normal += binade > 0;
    }
}

/* Of the cells below the binade `end`. */
static double root_mean_square(const magnitudes *all, uint32_t end) {
    double squares = 0;
    double count = 0;
    for (uint32_t binade = 0; binade < end; binade++) {
        squares += all->squares[binade];
        count += (double)all->counts[binade];
    }
    return count > 0 ? sqrt(squares / count) : 0;
}

/* The binade at which the outliers start, or BINADES if there are none. */
static uint32_t start_of_outliers(const magnitudes *all) {
    int64_t below = all->normal;
    for (uint32_t binade = BINADES - 1, last = 0; binade > 0; binade--) {
        if (all->counts[binade] == 0)
            continue;
        if (last > binade + OUTLIER_BINADES)
            return below > 1 && below * LEAST_ORDINARY_SHARE >= all->normal ? last : BINADES;
        below -= all->counts[binade];
        last = binade;
    }
    return BINADES;
}

/* The root mean square of the cells below `end`, unless a few of them make that far more than the
 * median. */
static double typical_size(const magnitudes *all, uint32_t end) {
    int64_t count = 0;
    for (uint32_t binade = 1; binade < end; binade++)
        count += all->counts[binade];
    uint32_t median = 0;
    for (int64_t below = 0; 2 * below < count;)
        below += all->counts[++median];
    double most = ldexp(FLT_MIN, (int)median + MOST_BINADES_OVER_MEDIAN);
    return count > 0 ? fmin(root_mean_square(all, end), most) : root_mean_square(all, end);
}

static bool is_judged(ls_type type, allowed set, float cell, double scale) {
    double width = width_of(type, set);
    return width <= 2 * tiny_size(type) || width < scale ||
           (!isnan(cell) && width < clamped(type, fabsf(cell)));
}

/* The upper edge of the median's bin. The first bin holds the widths of 0. */
static double median_width(const int64_t *bins, int64_t count) {
    uint32_t bin = 0;
    for (int64_t below = bins[0]; 2 * below < count; below += bins[++bin]) {
    }
    return ls_cell_of(bin << BIN_SHIFT);
}

/* The resolution of the cells below the binade `end`, and of those that are not finite. */
static double least_error_below(const ls_tensor *reference, const allowed *sets,
                                const magnitudes *all, uint32_t end) {
    int64_t bins[BINS] = {0};
    int64_t binned = 0;
    for (int64_t i = 0; i < reference->count; i++) {
        float cell = number_at(reference, i);
        double width = width_of(reference->shape.type, sets[i]);
        if (isfinite(cell) ? binade_of(cell) >= end || (width == 0 && cell == 0) : width == 0)
            continue;
        bins[(ls_word_of((float)width) + (1U << BIN_SHIFT) - 1) >> BIN_SHIFT]++;
        binned++;
    }
    double width = median_width(bins, binned);
    return width == 0 ? 0 : width / fmax(typical_size(all, end), FLT_MIN);
}

resolution resolution_of(const ls_tensor *reference, const allowed *sets) {
    resolution result = {.cells = reference->count};
    if (!sets || reference->count == 0)
        return result;
    magnitudes all = {0};
    count_magnitudes(reference, &all);
    double scale = root_mean_square(&all, BINADES);
    ls_type type = reference->shape.type;
    double least_ordinary = greater(FLT_MIN, tiny_size(type) > FLT_MIN ? 2 * tiny_size(type) : 0);
    bool allows_zeros = true;
    bool allows_nans = true;
    bool has_normal = false;
    for (int64_t i = 0; i < reference->count; i++) {
        float cell = number_at(reference, i);
        allowed set = as_output(type, sets[i]);
        result.unjudged_cells += !is_judged(type, set, cell, scale);
        allows_zeros &= has_number(set, 0.0) || has_number(set, -0.0);
        allows_nans &= set.nan != NO_NAN;
        has_normal |= fabsf(cell) >= least_ordinary;
    }
    result.least_error = least_error_below(reference, sets, &all, BINADES);
    uint32_t outliers = start_of_outliers(&all);
    if (outliers < BINADES)
        result.least_error =
            fmax(result.least_error, least_error_below(reference, sets, &all, outliers));
    if (2 * result.unjudged_cells > result.cells)
        result.blind = BLIND_IN_MOST_CELLS;
    else if (has_normal && (allows_zeros || allows_nans))
        result.blind = allows_zeros ? BLIND_TO_ZEROS : BLIND_TO_NANS;
    return result;
}

void narrow_open_cells(const ls_tensor *reference, allowed *sets, const float *near) {
    magnitudes all = {0};
    count_magnitudes(reference, &all);
    double scale = root_mean_square(&all, BINADES);
    double typical = typical_size(&all, start_of_outliers(&all));
    ls_type type = reference->shape.type;
    for (int64_t i = 0; i < reference->count; i++) {
        if (is_judged(type, sets[i], number_at(reference, i), scale))
            continue;
        if (!ls_is_float(type)) {
            sets[i] = only_cell(type, near[i]);
            continue;
        }
        double share = greater(1e-3, 2 * roundoff_of(type));
        double room = isfinite(near[i]) ? share * fmax(fabsf(near[i]), typical) + FLT_MIN : 0;
        sets[i] = isnan(near[i]) ? (allowed){INFINITY, -INFINITY, ANY_NAN}
                                 : (allowed){near[i] - room, near[i] + room};
    }
}

double share_of_allowed(const ls_tensor *reference, const allowed *sets, const float *got) {
    double worst = 0;
    for (int64_t i = 0; i < reference->count; i++) {
        ls_type type = reference->shape.type;
        double wanted = ls_number_of(type, reference->cells[i]);
        double given = ls_number_of(type, got[i]);
        if (ls_word_of(got[i]) == ls_word_of(reference->cells[i]))
            continue;
        allowed set = sets ? as_output(type, sets[i]) : NOTHING;
        double share = fabs((given - wanted) / ((given > wanted ? set.high : set.low) - wanted));
        if (allows(type, set, got[i]))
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
