#include "oracle/sweep/block/tally.h"

#include "lib/ref/convert.h"
#include "oracle/backends/buffer.h"
#include "oracle/case/packed.h"
#include "oracle/check/mismatch.h"

#include <math.h>

uint64_t sweep_distance(const sweep_miss *miss) {
    ls_type type = miss->type;
    float wanted = miss->wanted;
    float got = miss->got;
    if (!ls_is_float(type))
        return ls_word_of(got) == UNWRITTEN_WORD ? 0 : (uint64_t)ulp_between(type, wanted, got);
    if (!isfinite(wanted) || !isfinite(got) || wanted == got)
        return 0;
    // A backend that forgets to round gives a number between two of the type's.
    int64_t ulp =
        ulp_between(type, wanted, type == LS_F32 ? got : copysignf(ls_ref_round(type, got), got));
    ulp -= !signbit(wanted) != !signbit(got);
    return ulp > 0 ? (uint64_t)ulp : 1;
}

uint64_t sweep_differing(const sweep_tally *tally) {
    uint64_t count = 0;
    for (int i = 0; i < SWEEP_CLASSES; i++)
        count += tally->classes[i];
    return count;
}

int sweep_class_of(const sweep_miss *miss) {
    static const int classes[MISMATCH_TOTAL] = {[MISMATCH_ZERO_SIGN] = SWEEP_ZERO_SIGN,
                                                [MISMATCH_NAN_PAYLOAD] = SWEEP_NAN_PAYLOAD,
                                                [MISMATCH_NAN_LOST] = SWEEP_NAN_LOST,
                                                [MISMATCH_NAN_MADE] = SWEEP_NAN_MADE,
                                                [MISMATCH_UNWRITTEN] = SWEEP_UNWRITTEN};
    uint64_t ulp = sweep_distance(miss);
    if (ulp > 0)
        return ulp == 1 ? 0 : 64 - __builtin_clzll(ulp - 1);
    int named = classes[mismatch_between(miss->type, miss->wanted, miss->got)];
    if (named)
        return named;
    return isinf(miss->wanted) ? SWEEP_INFINITY_LOST : SWEEP_INFINITY_MADE;
}

uint64_t sweep_badness(const sweep_miss *miss) {
    if (ls_word_of(miss->wanted) == ls_word_of(miss->got))
        return 0;
    uint64_t ulp = sweep_distance(miss);
    if (ulp == 0 && sweep_class_of(miss) > SWEEP_NAN_PAYLOAD)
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

void sweep_count(sweep_tally *tally, const sweep_miss *miss) {
    uint64_t ulp = sweep_distance(miss);
    tally->most_ulp = ulp > tally->most_ulp ? ulp : tally->most_ulp;
    tally->outside += miss->is_outside;
    tally->classes[sweep_class_of(miss)]++;
    rank_miss(tally, miss);
}
