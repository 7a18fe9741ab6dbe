/* Learning which sizes a reduced failure needs. */
#pragma once

#include "fuzz/harness/attempt.h"

/* What the values that were tried say about one dim. A zeroed one says that any value will do. */
typedef struct size_need {
    int64_t above;           /* No value up to this one failed, or 0. */
    int64_t not_multiple_of; /* Just the multiples of this passed, or 0. */
    int64_t multiple_of;     /* Just the multiples of this failed, or 0. */
    bool is_alone;           /* No other value failed. */
    bool is_patchy;          /* Some larger values passed, in none of these patterns. */
} size_need;

/* Fills in one for each dim. */
void find_size_needs(harness *h, example *e, const attempt *failure, size_need *needs);
