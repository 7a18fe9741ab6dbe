/* An exact sum of finite floats in fixed point, for the rare sum whose rounding is in doubt. */
#pragma once

#include <stdint.h>

enum {
    LS_ACCUMULATOR_LIMBS = 11,
};

/* Limb i counts units of 2^(32 i - 149). Each has room for 2^40 terms, so carries wait until the
 * end. Zeroed, it holds 0. */
typedef struct ls_accumulator {
    __extension__ __int128 limbs[LS_ACCUMULATOR_LIMBS];
} ls_accumulator;

void ls_accumulate(ls_accumulator *total, const float *terms, int64_t stride, int64_t count);
void ls_accumulator_merge(ls_accumulator *total, const ls_accumulator *part);

/* Rounds the sum to the nearest float, with +0 for zero. The accumulator cannot be used again. */
float ls_accumulator_round(ls_accumulator *total);
