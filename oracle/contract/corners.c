#include "oracle/contract/corners.h"

#include "oracle/contract/rules.h"

#define LARGEST_ODD 0x1.fffffep23

static void add_corner(corners *all, double number) {
    all->numbers[all->count] = number;
    all->words[all->count++] = (float)number;
}

static void add_nan(corners *all, uint32_t word) {
    all->numbers[all->count] = NAN;
    all->words[all->count++] = ls_cell_of(word);
}

static void add_those_inside(corners *all, allowed set, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_below(set.low, numbers[i]) && is_below(numbers[i], set.high))
            add_corner(all, numbers[i]);
}

/* The number 1 is a corner because some ops compare a word with 1. */
void find_corners(allowed set, corners *all) {
    static const double seams[] = {-FLT_MAX, -FLT_TRUE_MIN, -0.0, 0.0, FLT_TRUE_MIN, 1, FLT_MAX};
    all->count = 0;
    if (has_numbers(set))
        add_corner(all, set.low);
    if (is_below(set.low, set.high)) {
        add_corner(all, set.high);
        add_those_inside(all, set, seams, sizeof seams / sizeof *seams);
    }
    if (set.nan != NO_NAN)
        add_nan(all, set.nan == ANY_NAN ? LS_WORD_NAN : set.nan);
    if (set.nan == ANY_NAN)
        add_nan(all, LS_WORD_NAN + 1);
}

/* A negative base has a negative power for an odd exponent, a positive one for an even exponent,
 * and none for a fraction. Each kind is monotonic, so the outermost of each kind are corners. */
void find_right_corners(ls_op op, allowed set, corners *all) {
    find_corners(set, all);
    if (error_rule_of(op)->step != STEP_POWER || !is_below(set.low, set.high))
        return;
    double first = floor(set.low) + 1;
    double last = ceil(set.high) - 1;
    double kinds[] = {first, first + 1, first - 0.5, -LARGEST_ODD,
                      last,  last - 1,  last + 0.5,  LARGEST_ODD};
    add_those_inside(all, set, kinds, sizeof kinds / sizeof *kinds);
}

/* Turning points are pi apart. So a shorter stretch has one if, and only if, the slopes at its ends
 * differ in sign. */
void include_peaks(ls_op op, allowed angles, allowed *results) {
    double (*slope)(double) = error_rule_of(op)->slope;
    double low = greater(angles.low, -FLT_MAX);
    double high = lesser(angles.high, FLT_MAX);
    if (low >= high)
        return;
    bool has_whole_turn = high - low >= 2 * M_PI;
    double third = (high - low) / 3;
    double slopes[] = {slope(low), slope(low + third), slope(high - third), slope(high)};
    for (int i = 0; i < 3; i++) {
        if (has_whole_turn || (slopes[i] > 0 && slopes[i + 1] <= 0))
            include_number(results, 1);
        if (has_whole_turn || (slopes[i] < 0 && slopes[i + 1] >= 0))
            include_number(results, -1);
    }
}
