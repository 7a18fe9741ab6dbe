/* What the bound on a sum in any order needs to know of its terms. */
#pragma once

#include "oracle/contract/algebra.h"

/* The terms' low ends, or their high ends negated, so that one piece of code bounds both sides. */
typedef struct side {
    double sum, size;
    double downward; /* the size of the negative terms alone */
    double largest;
    bool is_at_top; /* some term can be no number but infinity */
} side;

typedef struct survey {
    side sides[2];
    int64_t count; /* How many terms may be nonzero. */
    /* A power of two that divides every term, or 0 if some term has several values. */
    double quantum;
    double slack;          /* How far the terms may be, in all, from the ends that were surveyed. */
    int growth, shrinkage; /* The maxima over the terms, if the sum may be regrouped. */
    bool has_product, may_be_nan, must_be_nan, is_wild;
    bool keeps_negative_zero;
} survey;

/* The greatest power of two that divides a double, which must be normal. */
static inline double lowest_bit(double number) {
    uint64_t bits;
    number = fabs(number);
    memcpy(&bits, &number, sizeof bits);
    if (bits << (64 - (DBL_MANT_DIG - 1)) == 0)
        return number;
    bits &= bits - 1;
    double rest;
    memcpy(&rest, &bits, sizeof rest);
    return number - rest;
}

static inline void survey_end(side *s, double end) {
    s->is_at_top |= end == INFINITY;
    if (end == INFINITY)
        return;
    s->sum += end;
    s->size += fabs(end);
    s->downward += end < 0 ? -end : 0;
    s->largest = end > s->largest ? end : s->largest;
}

static inline void survey_term(const node_contract *rules, survey *all, allowed term) {
    if (may_regroup(rules) && growth_of(term) > all->growth)
        all->growth = growth_of(term);
    if (term.shrinkage > all->shrinkage)
        all->shrinkage = term.shrinkage;
    all->is_wild |= term.is_wild;
    all->may_be_nan |= term.nan != NO_NAN;
    all->must_be_nan |= !has_numbers(term);
    all->keeps_negative_zero = all->keeps_negative_zero && has_number(rounded(term), -0.0);
    if (!has_numbers(term) || (term.low == 0 && term.high == 0))
        return;
    all->count++;
    survey_end(&all->sides[0], term.low);
    survey_end(&all->sides[1], -term.high);
    all->has_product |= (float)term.low != term.low || (float)term.high != term.high;
    if (all->quantum > 0)
        all->quantum = term.low == term.high && isfinite(term.low)
                           ? lesser(all->quantum, lowest_bit(term.low))
                           : 0;
}
