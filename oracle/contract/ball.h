/* A set of finite numbers as a centre and a radius, in which the rules for whole composites
 * compute. */
#pragma once

#include "oracle/contract/narrow.h"

typedef struct ball {
    double centre, radius;
} ball;

/* The radius is infinite unless the set holds only finite numbers. */
static inline ball ball_of(const node_contract *rules, allowed set) {
    set = as_operand(rules, rules->operand_type, flushed(rules, tamed(set), FLT_MIN));
    if (set.nan != NO_NAN || !isfinite(set.high - set.low))
        return (ball){0, INFINITY};
    // An end may be a product that is still to be rounded.
    set = either(set, rounded(set));
    return (ball){set.low / 2 + set.high / 2, set.high / 2 - set.low / 2};
}

static inline double size_of_ball(ball b) {
    return fabs(b.centre) + b.radius;
}

static inline ball ball_product(ball a, ball b) {
    return (ball){a.centre * b.centre, size_of_ball(a) * b.radius + a.radius * fabs(b.centre)};
}

static inline bool must_be_nan(allowed set) {
    return !has_numbers(set) && !set.is_wild;
}

#define ONLY_NAN ((allowed){INFINITY, -INFINITY, LS_WORD_NAN})

/* A partial result beyond this may overflow in some order. */
#define LARGEST_SAFE 0x1p126

/* The most that an underflow loses. */
static inline double underflow_of(const node_contract *rules) {
    return may(rules, LIBERTY_FLUSH) ? FLT_MIN : FLT_TRUE_MIN;
}

/* A sum beyond this may overflow its accumulator. */
static inline double largest_sum_of(const node_contract *rules) {
    return may(rules, LIBERTY_F16_ACCUMULATOR) ? ls_types[LS_F16].most : LARGEST_SAFE;
}

static inline allowed set_of_ball(ball b) {
    if (!(size_of_ball(b) < LARGEST_SAFE))
        return EVERYTHING;
    allowed set = rounded((allowed){b.centre - b.radius, b.centre + b.radius});
    if (set.low <= 0 && set.high >= 0) { // Which zero comes out depends on the algorithm.
        include_number(&set, -0.0);
        include_number(&set, 0.0);
    }
    return set;
}
