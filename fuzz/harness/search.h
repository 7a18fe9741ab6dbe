/* Trying examples on a function until one fails or the time is up. */
#pragma once

#include "fuzz/harness/attempt.h"

/* What came of the examples without gradients, or of those with them. */
typedef struct tally {
    int64_t counts[ATTEMPT_OUTCOMES];
    int64_t only_close; /* Those that agreed by the screen alone. */
    double resolution;  /* The median over the ordinary examples that agreed. */
} tally;

typedef struct search_result {
    tally forward, backward;
    /* Of the examples that agreed: the range of each dim, and the most cells in one input. */
    int64_t least_sizes[CASE_MAX_DIMS], greatest_sizes[CASE_MAX_DIMS], most_cells;
    attempt samples[ATTEMPT_OUTCOMES]; /* The first attempt with each outcome. */

    example *failing; /* For the caller to free, or NULL. It has been reduced. */
    attempt failure;
} search_result;

/* A failure that needs NaN, infinities or huge values is the result only if the rest of the time
 * shows none without them. */
void search(harness *h, search_result *result);
