/* The ways in which a backend can differ from the reference. */
#pragma once

#include "lib/tensor/type.h"

/* Where cells differ in several ways, the first of those here is the one that is named. */
typedef enum mismatch {
    MISMATCH_NONE,
    MISMATCH_UNWRITTEN,
    MISMATCH_WRONG_VALUE,
    MISMATCH_NAN_MADE,
    MISMATCH_NAN_LOST,
    MISMATCH_FLUSHED,
    /* An infinity on one side, and one of the few largest numbers on the other. Their words are
     * neighbours, but the error is no rounding. */
    MISMATCH_SATURATED,
    MISMATCH_OVERFLOWED,
    MISMATCH_ROUNDING,
    MISMATCH_ZERO_SIGN,
    MISMATCH_NAN_PAYLOAD,
    MISMATCH_WRONG_SHAPE,
    MISMATCH_REFUSAL,
    MISMATCH_CHANGED_INPUT,
    MISMATCH_DIRTY_PADDING,
    MISMATCH_CHANGED_CONTROL,
    MISMATCH_TOTAL,
} mismatch;

typedef struct mismatch_info {
    const char *name;   /* for programs */
    const char *phrase; /* for people */
} mismatch_info;

extern const mismatch_info mismatch_table[MISMATCH_TOTAL];

/* How two different words differ. */
mismatch mismatch_between(ls_type type, float wanted, float got);
