#include "lib/fast/accumulator.h"

#include "lib/tensor/word.h"

#include <math.h>
#include <stdbool.h>

#define HIDDEN_BIT 0x800000U
#define LIMB (INT64_C(1) << 32)

void ls_accumulate(ls_accumulator *total, const float *terms, int64_t stride, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        uint32_t word = ls_word_of(terms[i * stride]);
        uint32_t exponent = word >> 23 & 0xff;
        uint32_t place = exponent - (exponent > 0);
        int64_t units = (int64_t)((word & (HIDDEN_BIT - 1)) | (exponent > 0 ? HIDDEN_BIT : 0))
                        << place % 32;
        total->limbs[place / 32] += word & LS_WORD_SIGN ? -units : units;
    }
}

void ls_accumulator_merge(ls_accumulator *total, const ls_accumulator *part) {
    for (int i = 0; i < LS_ACCUMULATOR_LIMBS; i++)
        total->limbs[i] += part->limbs[i];
}

/* Leaves 32 bits in each limb but the last, which has the sign. */
static void carry(ls_accumulator *total) {
    for (int i = 0; i + 1 < LS_ACCUMULATOR_LIMBS; i++) {
        total->limbs[i + 1] += total->limbs[i] >> 32;
        total->limbs[i] &= LIMB - 1;
    }
}

float ls_accumulator_round(ls_accumulator *total) {
    carry(total);
    bool is_negative = total->limbs[LS_ACCUMULATOR_LIMBS - 1] < 0;
    for (int i = 0; is_negative && i < LS_ACCUMULATOR_LIMBS; i++)
        total->limbs[i] = -total->limbs[i];
    carry(total);

    int top = LS_ACCUMULATOR_LIMBS - 1;
    while (top > 1 && total->limbs[top] == 0)
        top--;
    // `leading` has at least 33 bits, or all that there are. Its lowest bit is a sticky bit.
    uint64_t leading = (uint64_t)total->limbs[top] << 32 | (uint64_t)total->limbs[top - 1];
    for (int i = 0; i < top - 1; i++)
        leading |= total->limbs[i] != 0;
    // The conversion is the one rounding: a result that is subnormal has under 24 bits.
    float magnitude = ldexpf((float)leading, 32 * (top - 1) - 149);
    return is_negative ? -magnitude : magnitude;
}
