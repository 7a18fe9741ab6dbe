/* The words of a sweep, and the errors found in them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SWEEP_WORST = 8,
    /* The classes of error: 1 ulp, 2, 3 to 4, 5 to 8 and so on; then those that are no distance. */
    SWEEP_DISTANCES = 33,
    SWEEP_ZERO_SIGN = SWEEP_DISTANCES,
    SWEEP_NAN_PAYLOAD,
    SWEEP_NAN_LOST,
    SWEEP_NAN_MADE,
    SWEEP_UNWRITTEN,
    SWEEP_CLASSES,
};

/* Words go by their bits or, `by_value`, from -nan through -0 and +0 to nan. */
typedef struct word_range {
    bool by_value;
    uint64_t first, count;
} word_range;

float word_at(bool by_value, uint32_t place);
uint32_t place_of(bool by_value, float word);

typedef struct sweep_order {
    word_range words;
    float partner;
    int side; /* Which operand is swept: 0 for the left. */
} sweep_order;

/* Fills in the operands of one call, which may be the same row twice. A short block is padded with
 * its last word. */
void sweep_fill(const sweep_order *block, float *const operands[2], int64_t count);

typedef struct sweep_miss {
    float operands[2];
    float wanted, got;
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

/* The distance between two words in ulp, or 0 if either is a NaN. */
uint64_t f32_ulp_between(float a, float b);

void sweep_merge(sweep_tally *total, const sweep_tally *more);

/* Ranks a miss: 0 if its words are the same, and highest if it is outside the contract. A wrong
 * zero sign or NaN payload ranks below any distance, and the other classes above. */
uint64_t sweep_badness(const sweep_miss *miss);

/* Adds a miss to the tally. Its words must differ. */
void sweep_count(sweep_tally *tally, const sweep_miss *miss);
