/* The set of words that a cell may hold. */
#pragma once

#include "oracle/contract/contract.h"

#include "lib/tensor/word.h"

#include <math.h>

enum {
    NO_NAN = 0,
    ANY_NAN = 1, /* every other value of `nan` is the one NaN word in the set */
};

#define ROUNDOFF 0x1p-24 /* the most relative error of one rounding */

typedef struct allowed {
    /* The numbers, with -0 below +0. They are floats, but for a product that an addition may still
     * take unrounded. With none, `low` is above `high`. */
    double low, high;
    uint32_t nan;
    bool is_wild; /* an overflow or an underflow, which real algebra may do without */
} allowed;

#define NOTHING ((allowed){INFINITY, -INFINITY})
#define EVERYTHING ((allowed){-INFINITY, INFINITY, ANY_NAN, true})

/* Through integers: clang 14 turns a choice by `<` into a maximum that mixes up the zeros. */
static inline int64_t place_in_order(double number) {
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static inline bool is_below(double a, double b) {
    return place_in_order(a) < place_in_order(b);
}

/* fmin and fmax without their call, for where no NaN comes and either zero will do. */
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline bool has_numbers(allowed set) {
    return !is_below(set.high, set.low);
}

static inline bool has_number(allowed set, double number) {
    return !is_below(number, set.low) && !is_below(set.high, number);
}

static inline bool is_everything(allowed set) {
    return set.low == -INFINITY && set.high == INFINITY;
}

static inline void include_number(allowed *set, double number) {
    set->low = is_below(number, set->low) ? number : set->low;
    set->high = is_below(set->high, number) ? number : set->high;
}

static inline void include_nan(allowed *set, uint32_t nan) {
    if (nan != NO_NAN)
        set->nan = set->nan == NO_NAN || set->nan == nan ? nan : ANY_NAN;
}

static inline void include_word(allowed *set, float word) {
    if (isnan(word))
        include_nan(set, ls_word_of(word));
    else
        include_number(set, word);
}

static inline allowed only_word(float word) {
    allowed set = NOTHING;
    include_word(&set, word);
    return set;
}

static inline allowed either(allowed a, allowed b) {
    if (has_numbers(b)) {
        include_number(&a, b.low);
        include_number(&a, b.high);
    }
    include_nan(&a, b.nan);
    a.is_wild |= b.is_wild;
    return a;
}

static inline allowed rounded(allowed set) {
    set.low = (float)set.low;
    set.high = (float)set.high;
    return set;
}

static inline bool allows(allowed set, float word) {
    if (isnan(word))
        return set.nan == ANY_NAN || set.nan == ls_word_of(word);
    return has_number(rounded(set), word);
}

/* A contract, as one node may use it. */
typedef struct leave {
    const contract *terms;
    ls_op op;
    bool is_chained; /* to another node that computes, so that an optimiser has something to rewrite
                      */
    double terms_before; /* in the longest sum that feeds it, into which a rewrite may move an
                            addition */
} leave;

static inline bool may(const leave *l, liberty which) {
    return contract_grants(l->terms, which, l->op);
}

static inline bool may_rewrite(const leave *l) {
    return l->is_chained && may(l, LIBERTY_ALGEBRA);
}

/* With zero for any number whose magnitude is below `least`, if subnormals may be flushed. */
static inline allowed flushed(const leave *l, allowed set, double least) {
    if (!may(l, LIBERTY_FLUSH) || !has_numbers(set))
        return set;
    if (set.low > 0 && set.low < least)
        set.low = 0.0;
    if (set.high < 0 && set.high > -least)
        set.high = -0.0;
    return set;
}

/* What any result may become: flushed, with either zero, with any NaN. */
static inline allowed loosened(const leave *l, allowed set) {
    set = flushed(l, set, FLT_MIN);
    if ((may(l, LIBERTY_ZERO_SIGN) || may_rewrite(l)) && (float)set.low <= 0 &&
        (float)set.high >= 0) {
        include_number(&set, -0.0);
        include_number(&set, 0.0);
    }
    if (may(l, LIBERTY_ANY_NAN) && set.nan != NO_NAN)
        set.nan = ANY_NAN;
    return set;
}

/* By a bound on the error. An infinity stays exact, and ulps do not change a sign. */
allowed widened(allowed set, error_bound bound);
