#include "oracle/check/fault.h"

#include "lib/tensor/word.h"
#include "oracle/backends/buffer.h"

#include <math.h>

enum {
    FEW_ULP = 4,
};

const fault_info fault_table[FAULT_TOTAL] = {
    [FAULT_NONE] = {"", ""},
    [FAULT_UNWRITTEN] = {"unwritten", "left unwritten"},
    [FAULT_NAN_LOST] = {"nan-lost", "NaN lost"},
    [FAULT_NAN_MADE] = {"nan-made", "NaN for a number"},
    [FAULT_NAN_PAYLOAD] = {"nan-payload", "another NaN payload or sign"},
    [FAULT_ZERO_SIGN] = {"zero-sign", "wrong sign of zero"},
    [FAULT_FLUSHED] = {"flushed-subnormal", "subnormal flushed to zero"},
    [FAULT_ROUNDING] = {"rounding", "off by a few ulp"},
    [FAULT_WRONG_VALUE] = {"wrong-value", "wrong value"},
    [FAULT_WRONG_SHAPE] = {"wrong-shape", "wrong shape"},
    [FAULT_WRONG_REFUSAL] = {"wrong-refusal", "wrong refusal"},
    [FAULT_CHANGED_INPUT] = {"changed-input", "input changed"},
    [FAULT_DIRTY_PADDING] = {"dirty-padding", "a write out of bounds"},
    [FAULT_CHANGED_CONTROL] = {"changed-control-register", "control register changed"},
};

fault fault_between(float wanted, float got) {
    uint32_t a = ls_word_of(wanted);
    uint32_t b = ls_word_of(got);
    if (b == UNWRITTEN_WORD || b == FRESH_MEMORY_WORD)
        return FAULT_UNWRITTEN;
    if (isnan(wanted))
        return isnan(got) ? FAULT_NAN_PAYLOAD : FAULT_NAN_LOST;
    if (isnan(got))
        return FAULT_NAN_MADE;
    if (got == 0 && wanted == 0)
        return FAULT_ZERO_SIGN;
    if (got == 0 && fpclassify(wanted) == FP_SUBNORMAL)
        return FAULT_FLUSHED;
    return (a > b ? a - b : b - a) <= FEW_ULP ? FAULT_ROUNDING : FAULT_WRONG_VALUE;
}
