#include "oracle/sweep/block/tally.h"

#include "lib/tensor/word.h"
#include "oracle/check/mismatch.h"

#include <math.h>
#include <stdlib.h>

float word_at(bool by_value, uint32_t place) {
    if (!by_value)
        return ls_cell_of(place);
    return ls_cell_of(place & LS_WORD_SIGN ? place ^ LS_WORD_SIGN : ~place);
}

uint32_t place_of(bool by_value, float word) {
    uint32_t bits = ls_word_of(word);
    if (!by_value)
        return bits;
    return bits & LS_WORD_SIGN ? ~bits : bits | LS_WORD_SIGN;
}

uint64_t f32_ulp_between(float a, float b) {
    if (isnan(a) || isnan(b))
        return 0;
    int64_t places = llabs((int64_t)place_of(true, a) - place_of(true, b));
    return (uint64_t)places - (!signbit(a) != !signbit(b)); // the zeros are one number
}

uint64_t sweep_differing(const sweep_tally *tally) {
    uint64_t count = 0;
    for (int i = 0; i < SWEEP_CLASSES; i++)
        count += tally->classes[i];
    return count;
}

static int class_of(float wanted, float got) {
    static const int classes[MISMATCH_TOTAL] = {[MISMATCH_ZERO_SIGN] = SWEEP_ZERO_SIGN,
                                                [MISMATCH_NAN_PAYLOAD] = SWEEP_NAN_PAYLOAD,
                                                [MISMATCH_NAN_LOST] = SWEEP_NAN_LOST,
                                                [MISMATCH_NAN_MADE] = SWEEP_NAN_MADE,
                                                [MISMATCH_UNWRITTEN] = SWEEP_UNWRITTEN};
    uint64_t ulp = f32_ulp_between(wanted, got);
    if (ulp == 0)
        return classes[mismatch_between(LS_F32, wanted, got)];
    return ulp == 1 ? 0 : 64 - __builtin_clzll(ulp - 1);
}

uint64_t sweep_badness(const sweep_miss *miss) {
    if (ls_word_of(miss->wanted) == ls_word_of(miss->got))
        return 0;
    uint64_t ulp = f32_ulp_between(miss->wanted, miss->got);
    if (ulp == 0 && class_of(miss->wanted, miss->got) > SWEEP_NAN_PAYLOAD)
        ulp = UINT32_MAX;
    return ((uint64_t)miss->is_outside << 40) + 1 + ulp;
}

/* Inserts a miss among the worst, and returns whether it is first. Earlier misses win ties. */
static bool rank_miss(sweep_tally *tally, const sweep_miss *miss) {
    uint64_t how_bad = sweep_badness(miss);
    int place = tally->miss_count;
    for (; place > 0 && sweep_badness(&tally->misses[place - 1]) < how_bad; place--)
        if (place < SWEEP_WORST)
            tally->misses[place] = tally->misses[place - 1];
    if (place < SWEEP_WORST)
        tally->misses[place] = *miss;
    tally->miss_count += tally->miss_count < SWEEP_WORST;
    return place == 0;
}

void sweep_merge(sweep_tally *total, const sweep_tally *more) {
    total->inputs += more->inputs;
    total->declined += more->declined;
    total->outside += more->outside;
    for (int i = 0; i < SWEEP_CLASSES; i++)
        total->classes[i] += more->classes[i];
    total->most_ulp = more->most_ulp > total->most_ulp ? more->most_ulp : total->most_ulp;
    total->wrong_on |= more->wrong_on;
    for (int i = 0; i < more->miss_count; i++)
        if (rank_miss(total, &more->misses[i]))
            total->at = more->at;
}

void sweep_fill(const sweep_order *block, float *const operands[2], int64_t count) {
    word_range words = block->words;
    float partner = block->partner;
    float *swept = operands[block->side];
    float *other = operands[!block->side];
    for (int64_t i = 0; other != swept && i < count; i++)
        other[i] = partner;
    for (uint64_t i = 0; i < (uint64_t)count; i++)
        swept[i] =
            i < words.count ? word_at(words.by_value, (uint32_t)(words.first + i)) : swept[i - 1];
}

void sweep_count(sweep_tally *tally, const sweep_miss *miss) {
    uint64_t ulp = f32_ulp_between(miss->wanted, miss->got);
    tally->most_ulp = ulp > tally->most_ulp ? ulp : tally->most_ulp;
    tally->outside += miss->is_outside;
    tally->classes[class_of(miss->wanted, miss->got)]++;
    rank_miss(tally, miss);
}
