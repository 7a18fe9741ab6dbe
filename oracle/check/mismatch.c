#include "oracle/check/mismatch.h"

#include "lib/tensor/word.h"
#include "oracle/backends/buffer.h"
#include "oracle/case/packed.h"

#include <math.h>

enum {
    FEW_ULP = 4,
};

const mismatch_info mismatch_table[MISMATCH_TOTAL] = {
    [MISMATCH_NONE] = {"", ""},
    [MISMATCH_UNWRITTEN] = {"unwritten", "left unwritten"},
    [MISMATCH_NAN_LOST] = {"nan-lost", "NaN lost"},
    [MISMATCH_NAN_MADE] = {"nan-made", "NaN for a number"},
    [MISMATCH_NAN_PAYLOAD] = {"nan-payload", "another NaN payload or sign"},
    [MISMATCH_ZERO_SIGN] = {"zero-sign", "wrong sign of zero"},
    [MISMATCH_FLUSHED] = {"flushed-subnormal", "subnormal flushed to zero"},
    [MISMATCH_SATURATED] = {"saturated", "a number for infinity"},
    [MISMATCH_OVERFLOWED] = {"overflowed", "infinity for a number"},
    [MISMATCH_ROUNDING] = {"rounding", "off by a few ulp"},
    [MISMATCH_WRONG_VALUE] = {"wrong-value", "wrong value"},
    [MISMATCH_WRONG_SHAPE] = {"wrong-shape", "wrong shape"},
    [MISMATCH_REFUSAL] = {"wrong-refusal", "wrong error, or none"},
    [MISMATCH_CHANGED_INPUT] = {"changed-input", "input changed"},
    [MISMATCH_DIRTY_PADDING] = {"dirty-padding", "a write out of bounds"},
    [MISMATCH_CHANGED_CONTROL] = {"changed-control-register", "control register changed"},
};

mismatch mismatch_between(ls_type type, float wanted, float got) {
    uint32_t b = ls_word_of(got);
    if (b == UNWRITTEN_WORD || b == FRESH_MEMORY_WORD)
        return MISMATCH_UNWRITTEN;
    if (!ls_is_float(type))
        return MISMATCH_WRONG_VALUE;
    if (isnan(wanted))
        return isnan(got) ? MISMATCH_NAN_PAYLOAD : MISMATCH_NAN_LOST;
    if (isnan(got))
        return MISMATCH_NAN_MADE;
    if (got == 0 && wanted == 0)
        return MISMATCH_ZERO_SIGN;
    if (got == 0 && fabsf(wanted) < ls_types[type].least_normal)
        return MISMATCH_FLUSHED;
    if (!signbit(wanted) != !signbit(got) || ulp_between(type, wanted, got) > FEW_ULP)
        return MISMATCH_WRONG_VALUE;
    if (isinf(wanted))
        return MISMATCH_SATURATED;
    return isinf(got) ? MISMATCH_OVERFLOWED : MISMATCH_ROUNDING;
}
