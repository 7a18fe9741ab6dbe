#include "lib/ref/convert.h"

#include <math.h>

/* The greatest power of two that is at most `size`, which must be normal and positive. */
static double power_of_two_below(double size) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits &= UINT64_MAX << (DBL_MANT_DIG - 1);
    memcpy(&size, &bits, sizeof size);
    return size;
}

float ls_ref_round(ls_type type, double number) {
    const ls_type_info *info = &ls_types[type];
    if (type != LS_F32 && isfinite(number) && number != 0) {
        double size = fabs(number) > info->least_normal ? fabs(number) : info->least_normal;
        double gap = power_of_two_below(size) / (1 << (info->precision - 1));
        number = rint(number / gap) * gap;
        number = fabs(number) > info->most ? copysign(INFINITY, number) : number;
    }
    if (isnan(number) || (isinf(number) && !info->has_infinities))
        return ls_cell_of(LS_WORD_NAN);
    return (float)number;
}

float ls_ref_wrap(ls_type type, int64_t value) {
    int64_t least = (int64_t)ls_types[type].least;
    int64_t most = (int64_t)ls_types[type].most;
    if (value >= least && value <= most)
        return ls_integer_cell(value);
    if (type == LS_I64)
        return ls_integer_cell(LS_I64_OVERFLOW);
    int64_t count = most - least + 1;
    int64_t rest = value % count;
    if (rest < least)
        rest += count;
    return ls_integer_cell(rest > most ? rest - count : rest);
}

float ls_ref_cast(ls_type from, ls_type to, float cell) {
    double number = ls_number_of(from, cell);
    if (to == LS_BOOL)
        return ls_integer_cell(number != 0);
    if (ls_is_float(to))
        return ls_ref_round(to, number);
    if (!ls_is_float(from))
        return ls_ref_wrap(to, (int64_t)number);
    // A float saturates. An i64 does so only beyond what a word holds, and so is refused first.
    double least = to == LS_I64 ? -0x1p62 : ls_types[to].least;
    double most = to == LS_I64 ? 0x1p62 : ls_types[to].most;
    if (number < least || number > most)
        number = number < least ? least : most;
    return ls_ref_wrap(to, isnan(number) ? 0 : (int64_t)number);
}
