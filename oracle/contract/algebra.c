#include "oracle/contract/algebra.h"

static int larger(int a, int b) {
    return a > b ? a : b;
}

/* The largest finite magnitude in a set, or 0 if it has no finite number. */
static double largest_finite(allowed set) {
    if (!has_numbers(set) || set.low == INFINITY || set.high == -INFINITY)
        return 0;
    return lesser(greater(fabs(set.low), fabs(set.high)), FLT_MAX);
}

static double rewrite_roundoff(const node_contract *rules) {
    return roundoff_of(rewrite_type(rules));
}

static double rewrite_error(const node_contract *rules) {
    return REWRITE_ERROR / ROUNDOFF * rewrite_roundoff(rules);
}

int growth_of(allowed set) {
    double size = largest_finite(set);
    return larger(set.growth, size > 1 ? ilogb(size) + 1 : 0);
}

int shrinkage_of(allowed set) {
    double size = lesser(fabs(set.low), fabs(set.high));
    return larger(set.shrinkage, size > 0 && size < 1 ? -ilogb(size) : 0);
}

double regrouping_error(const node_contract *rules, double size) {
    return may_regroup(rules) ? rules->chain.other_roundings * rewrite_roundoff(rules) * size : 0;
}

allowed grown(const node_contract *rules, allowed set, int growth, int shrinkage) {
    if (growth > ilogb(ls_types[rewrite_type(rules)].most) && has_numbers(set))
        return EVERYTHING;
    set.growth = (uint8_t)(growth < UINT8_MAX ? growth : UINT8_MAX);
    set.shrinkage = (uint8_t)(shrinkage < UINT8_MAX ? shrinkage : UINT8_MAX);
    return set;
}

static allowed moved(allowed set, double relative, double absolute) {
    if (isfinite(set.low))
        set.low = (float)(set.low - fabs(set.low) * relative - absolute);
    if (isfinite(set.high))
        set.high = (float)(set.high + fabs(set.high) * relative + absolute);
    return set;
}

static bool has_infinity(allowed set) {
    return has_numbers(set) && (isinf(set.low) || isinf(set.high));
}

/* Infinities obey no law: inf - inf becomes an infinity once a factor is taken out of both. */
static bool makes_a_nan(allowed result, allowed left, allowed right) {
    return result.nan != NO_NAN && has_numbers(left) && has_numbers(right) &&
           (!has_numbers(result) || (left.nan == NO_NAN && right.nan == NO_NAN));
}

static bool has_whole_ends(allowed set) {
    return set.low == floor(set.low) && set.high == floor(set.high);
}

static allowed rewritten_sum(const node_contract *rules, allowed result, allowed left,
                             allowed right) {
    double size = largest_finite(left) + largest_finite(right);
    // A lone sum of small integers, as when a zero point is added, is exact in any form. The least
    // error here would be a whole step after a cast to an integer.
    if (!may_regroup(rules) && size * rewrite_roundoff(rules) <= 1 && has_whole_ends(left) &&
        has_whole_ends(right))
        return result;
    result = moved(result, 0, 2 * rewrite_roundoff(rules) * size + regrouping_error(rules, size));
    if (!may_regroup(rules))
        return result;
    return makes_a_nan(result, left, right)
               ? EVERYTHING
               : grown(rules, result, larger(growth_of(left), growth_of(right)) + 1,
                       larger(left.shrinkage, right.shrinkage));
}

static allowed rewritten_product(const node_contract *rules, ls_op op, allowed result, allowed left,
                                 allowed right) {
    if (op == LS_OP_DIV && lesser(fabs(right.low), fabs(right.high)) < rules->least_divisor)
        return EVERYTHING;
    // For a root r the slope is 1 / (2 r^3). The steps divide by r, r and 2r, whose cubes add up to
    // five times its reciprocal, and each step takes its part of the loss.
    if (op == LS_OP_DIV && rules->lost_slope > 0)
        result = moved(result, rules->lost_slope / 5 * pow(largest_finite(right), 3), 0);
    if (!may_regroup(rules))
        return moved(result, rewrite_error(rules), 0);
    if (makes_a_nan(result, left, right))
        return EVERYTHING;
    // An infinite factor, spread over a sum, meets terms of both signs.
    if (has_infinity(result) || has_infinity(right))
        include_nan(&result, LS_WORD_NAN);
    int growth = growth_of(left) + (op == LS_OP_MUL ? growth_of(right) : shrinkage_of(right));
    int shrinkage = shrinkage_of(left) + (op == LS_OP_MUL ? shrinkage_of(right) : growth_of(right));
    // The divisors may be multiplied first, and overflow in terms of both signs.
    if (op == LS_OP_DIV && shrinkage > ilogb(ls_types[rewrite_type(rules)].most))
        include_nan(&result, LS_WORD_NAN);
    // The small factors may come first and underflow, and the large ones then magnify the loss.
    double lost =
        ldexp(ls_types[rewrite_type(rules)].least_normal, growth) * rules->chain.other_roundings;
    return grown(rules, moved(result, rewrite_error(rules), largest_finite(result) > 0 ? lost : 0),
                 growth, shrinkage);
}

/* A power is e^t, and a rounding of t moves it by |t| roundings of its own. */
static double rewritten_power_end(const node_contract *rules, double end, double outwards) {
    if (!isfinite(end) || end == 0)
        return end;
    double share = 2 * rewrite_roundoff(rules) * (1 + 2 * fabs(log(fabs(end))));
    return (float)(end * exp(end > 0 ? outwards * share : -outwards * share));
}

/* The errors are of the size of a sum's terms, or of a function's result times its condition
 * number. */
allowed rewritten(const node_contract *rules, ls_op op, allowed result, allowed left,
                  allowed right) {
    switch (error_rule_of(op)->rewrite) {
    case REWRITE_SUM:
        return rewritten_sum(rules, result, left, right);
    case REWRITE_PRODUCT:
        return rewritten_product(rules, op, result, left, right);
    case REWRITE_LOGARITHM:
        return moved(result, 2 * rewrite_roundoff(rules), 2 * rewrite_roundoff(rules));
    case REWRITE_EXPONENTIAL:
        return moved(result, 2 * rewrite_roundoff(rules) * (1 + lesser(largest_finite(left), 128)),
                     0);
    case REWRITE_POWER:
        result.low = rewritten_power_end(rules, result.low, -1);
        result.high = rewritten_power_end(rules, result.high, 1);
        return result;
    case REWRITE_FUNCTION:
        return moved(result, 2 * rewrite_roundoff(rules), 0);
    case REWRITE_NONE:
        break;
    }
    return result;
}
