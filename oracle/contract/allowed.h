/* The set of words that a cell may hold. */
#pragma once

#include "oracle/contract/chains.h"

#include "lib/tensor/word.h"

#include <math.h>

enum {
    NO_NAN = 0,
    ANY_NAN = 1, /* every other value of `nan` is the one NaN word in the set */
};

#define ROUNDOFF 0x1p-24 /* the most relative error of one rounding */

typedef struct allowed {
    /* The numbers, with -0 below +0. They are floats, but for a product that an addition may still
     * take unrounded. An integer is its own value, and a narrow float may have extra precision,
     * which as_output takes away. With none, `low` is above `high`. */
    double low, high;
    uint32_t nan;
    /* The value overflowed or underflowed, which a rewrite by real algebra may avoid. */
    bool is_wild;
    /* In a chain that may be regrouped, the factors above 1 of any term come to at most 2^growth,
     * and those below 1 to at least 2^-shrinkage. */
    uint8_t growth, shrinkage;
    /* An integer is `low` or `high`, and nothing between: it has either wrapped or saturated. */
    bool has_only_ends;
} allowed;

#define NOTHING ((allowed){INFINITY, -INFINITY})
#define EVERYTHING ((allowed){-INFINITY, INFINITY, ANY_NAN, true})

/* Maps a double to an integer of the same order, with -0 below +0. Integers are compared because
 * clang 14 turns a choice by `<` into a maximum that mixes up the zeros. */
static inline int64_t place_in_order(double number) {
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static inline bool is_below(double a, double b) {
    return place_in_order(a) < place_in_order(b);
}

/* Inline fmin and fmax, for operands that are not NaN and where either zero will do. */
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
    if (set.has_only_ends)
        return number == set.low || number == set.high;
    return !is_below(number, set.low) && !is_below(set.high, number);
}

static inline bool is_everything(allowed set) {
    return set.low == -INFINITY && set.high == INFINITY;
}

static inline bool is_finite_set(allowed set) {
    return set.nan == NO_NAN && !set.is_wild && isfinite((float)set.low) &&
           isfinite((float)set.high);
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
    a.has_only_ends = false;
    a.is_wild |= b.is_wild;
    a.growth = a.growth > b.growth ? a.growth : b.growth;
    a.shrinkage = a.shrinkage > b.shrinkage ? a.shrinkage : b.shrinkage;
    return a;
}

static inline allowed rounded(allowed set) {
    set.low = (float)set.low;
    set.high = (float)set.high;
    return set;
}

/* Moves both ends outwards. */
static inline allowed moved_by(allowed set, double error) {
    if (has_numbers(set) && error > 0) {
        set.low = (float)(set.low - error);
        set.high = (float)(set.high + error);
    }
    return set;
}

static inline allowed only_cell(ls_type type, float cell) {
    return ls_is_float(type) ? only_word(cell)
                             : (allowed){ls_integer_of(cell), ls_integer_of(cell)};
}

/* Rounds a set to a type other than F32. What overflows a type without infinities becomes a NaN. */
allowed narrowed(ls_type type, allowed set);

/* The values that a backend may hand over for a cell of this type. */
static inline allowed as_output(ls_type type, allowed set) {
    return type == LS_F32 ? rounded(set) : narrowed(type, set);
}

static inline bool allows(ls_type type, allowed set, float cell) {
    set = as_output(type, set);
    if (ls_is_float(type) && isnan(cell))
        return set.nan == ANY_NAN || set.nan == ls_word_of(cell);
    return has_number(set, ls_number_of(type, cell));
}

/* A contract, as one node may use it. */
typedef struct node_contract {
    const contract *terms;
    ls_op op;
    chain_place chain;
    /* Another op whose liberties the node has, such as the composite that it is a step of; or
     * LS_OP_INPUT for none. */
    ls_op within;
    ls_type operand_type, type;
    unsigned typed_liberties; /* A bit for each liberty that the node has by a `for` line. */
    /* The same for those that a step of a backward graph has from `gradient`, and from the op that
     * it differentiates. */
    unsigned backward_liberties;
    ls_step_role role;
    ls_type step_type; /* The type that such a step may be rounded to, besides its own. */
    /* Below this, the power of a divisor that autodiff takes first overflows that type. */
    float least_divisor;
    /* The slope of an rsqrt may be formed first, and underflow that type by this much. */
    float lost_slope;
    /* It multiplies what comes of integers and consts alone, as a position by a frequency. */
    bool is_of_no_float_input;
} node_contract;

/* The contract for a node of a well-formed graph, as if it stood in no chain. */
node_contract node_contract_of(const contract *terms, const ls_graph *graph, const ls_node *node);

/* The contract for a node that does the work of `op`, and so has its liberties too. */
node_contract with_liberties_of(node_contract rules, ls_op op);

/* The most relative error of one rounding to a float type. */
static inline double roundoff_of(ls_type type) {
    return 1 / (double)(1 << ls_types[type].precision);
}

static inline bool may(const node_contract *rules, liberty which) {
    if (which == LIBERTY_ALGEBRA && rules->role == LS_STEP_EXACT)
        return false;
    return contract_grants(rules->terms, which, rules->op) ||
           (rules->typed_liberties | rules->backward_liberties) >> which & 1 ||
           (rules->within != LS_OP_INPUT && contract_grants(rules->terms, which, rules->within)) ||
           (which == LIBERTY_ALGEBRA && rules->chain.is_in_fused_sum);
}

static inline bool may_rewrite(const node_contract *rules) {
    return rules->chain.is_chained && may(rules, LIBERTY_ALGEBRA);
}

/* The type in which a rewrite rounds its partial results: F32, unless a `for` line allows it. */
static inline ls_type rewrite_type(const node_contract *rules) {
    return rules->typed_liberties >> LIBERTY_ALGEBRA & 1 ? rules->type : LS_F32;
}

/* Whether the node's sums and products may trade terms and factors with those of other nodes. */
static inline bool may_regroup(const node_contract *rules) {
    return rules->chain.other_roundings > 0;
}

static inline bool may_accumulate_narrowly(const node_contract *rules) {
    return may(rules, LIBERTY_F16_ACCUMULATOR) || may(rules, LIBERTY_BF16_ACCUMULATOR);
}

/* The most relative error of one addition in a sum. */
static inline double accumulator_roundoff(const node_contract *rules) {
    if (may(rules, LIBERTY_BF16_ACCUMULATOR))
        return roundoff_of(LS_BF16);
    return may(rules, LIBERTY_F16_ACCUMULATOR) ? roundoff_of(LS_F16) : ROUNDOFF;
}

/* The type in which a product may store its factors, which is F32 if it has no such liberty. */
static inline ls_type stored_factor_type(const node_contract *rules) {
    if (rules->op != LS_OP_MATMUL && rules->op != LS_OP_MUL && rules->op != LS_OP_ATTENTION)
        return LS_F32;
    if (rules->is_of_no_float_input)
        return LS_F32;
    if (may(rules, LIBERTY_BF16_FACTORS))
        return LS_BF16;
    return may(rules, LIBERTY_F16_FACTORS) ? LS_F16 : LS_F32;
}

/* What a stored factor may lose to underflow. It may have been scaled down first, as by the
 * 1 / sqrt(width) of an attention. */
static inline double stored_factor_underflow(ls_type type) {
    return type == LS_F16 ? 8 * ls_least_subnormal(type) : 0;
}

static inline bool may_reorder(const node_contract *rules) {
    return may(rules, LIBERTY_ANY_ORDER) || may_regroup(rules) || may_accumulate_narrowly(rules);
}

/* Widens a set with `is_wild` to any word, as the operand of an op that no rewrite reaches into. */
static inline allowed tamed(allowed set) {
    return set.is_wild ? (allowed){-INFINITY, INFINITY, ANY_NAN} : set;
}

/* Adds zero to a set that has a magnitude below `least`, if subnormals may be flushed. */
static inline allowed flushed(const node_contract *rules, allowed set, double least) {
    if (!may(rules, LIBERTY_FLUSH) || !has_numbers(set))
        return set;
    if (set.low > 0 && set.low < least)
        set.low = 0.0;
    if (set.high < 0 && set.high > -least)
        set.high = -0.0;
    return set;
}

/* Widens a set by the liberties that any result may take: flushing, either zero and any NaN. */
static inline allowed loosened(const node_contract *rules, allowed set) {
    set = flushed(rules, set, FLT_MIN);
    if ((may(rules, LIBERTY_ZERO_SIGN) || may_rewrite(rules)) && (float)set.low <= 0 &&
        (float)set.high >= 0) {
        include_number(&set, -0.0);
        include_number(&set, 0.0);
    }
    if (may(rules, LIBERTY_ANY_NAN) && set.nan != NO_NAN)
        set.nan = ANY_NAN;
    return set;
}

/* `wider`, without the numbers on a side of zero where `set` has none. */
allowed keeping_sign(allowed wider, allowed set);

/* Widens a set by a bound on the error of `op`. An infinity stays exact. The sign stays too, except
 * for a sum under an absolute bound: when terms cancel, their errors decide the sign. */
allowed widened(ls_op op, allowed set, error_bound bound);

/* Removes the numbers that `op` can never give, such as a sigmoid above 1. */
allowed within_range(const node_contract *rules, ls_op op, allowed set);
