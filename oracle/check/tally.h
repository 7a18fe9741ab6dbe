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
    int side; /* of the swept operand: 0 for the left */
} sweep_order;

/* The operands of one call, which may be the same row twice. Too few words are filled up with the
 * last. */
void sweep_fill(const sweep_order *block, float *const operands[2], int64_t count);

typedef struct sweep_miss {
    float operands[2];
    float wanted, got;
    int variant;
    bool is_outside; /* the contract */
} sweep_miss;

/* Each input counts once, with its worst result. */
typedef struct sweep_tally {
    uint64_t inputs;
    uint64_t declined; /* of them, which are not judged */
    uint64_t outside;  /* the contract */
    uint64_t classes[SWEEP_CLASSES];
    uint64_t most_ulp;
    unsigned wrong_on; /* a bit for each variant */
    int miss_count;
    sweep_miss misses[SWEEP_WORST]; /* the worst first */
    sweep_order at;                 /* the block of the worst, or that of a crash */
} sweep_tally;

uint64_t sweep_differing(const sweep_tally *tally);

/* 0 where a NaN takes part. */
uint64_t ulp_between(float a, float b);

void sweep_merge(sweep_tally *total, const sweep_tally *more);

/* 0 for the same word. What is outside the contract is worst. After that, another zero or another
 * NaN is less than any distance, and the rest more. */
uint64_t sweep_badness(const sweep_miss *miss);

/* For a miss whose words differ. */
void sweep_count(sweep_tally *tally, const sweep_miss *miss);
