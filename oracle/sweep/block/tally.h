/* The errors that a sweep has found. */
#pragma once

#include "oracle/sweep/block/words.h"

enum {
    SWEEP_WORST = 8,
    /* The classes of error: 1 ulp, 2, 3 to 4, 5 to 8 and so on; then those that are no distance. */
    SWEEP_DISTANCES = 33,
    SWEEP_ZERO_SIGN = SWEEP_DISTANCES,
    SWEEP_NAN_PAYLOAD,
    SWEEP_NAN_LOST,
    SWEEP_NAN_MADE,
    SWEEP_UNWRITTEN,
    SWEEP_INFINITY_LOST, /* Anything but NaN, in place of an infinity. */
    SWEEP_INFINITY_MADE,
    SWEEP_CLASSES,
};

typedef struct sweep_miss {
    float operands[2];
    float wanted, got;
    ls_type type; /* That of the result. */
    int variant;
    bool is_outside; /* The result is outside the contract. */
} sweep_miss;

/* Each input counts once, with its worst result. */
typedef struct sweep_tally {
    uint64_t inputs;
    uint64_t declined; /* The inputs that were declined, and so not judged. */
    uint64_t outside;  /* The inputs whose result is outside the contract. */
    uint64_t classes[SWEEP_CLASSES];
    uint64_t most_ulp;
    unsigned wrong_on; /* a bit for each variant */
    int miss_count;
    sweep_miss misses[SWEEP_WORST]; /* the worst first */
    sweep_order at;                 /* the block of the worst, or that of a crash */
} sweep_tally;

uint64_t sweep_differing(const sweep_tally *tally);

/* The error in ulp of the result's type, in which the two zeros are one number. It is 0 for a
 * NaN, for an infinity and for an unwritten cell. */
uint64_t sweep_distance(const sweep_miss *miss);

/* The class of a miss, whose words must differ. */
int sweep_class_of(const sweep_miss *miss);

void sweep_merge(sweep_tally *total, const sweep_tally *more);

/* Ranks a miss: 0 if its words are the same, and highest if it is outside the contract. A wrong
 * zero sign or NaN payload ranks below any distance, and the other classes above. */
uint64_t sweep_badness(const sweep_miss *miss);

/* Adds a miss to the tally. Its words must differ. */
void sweep_count(sweep_tally *tally, const sweep_miss *miss);
