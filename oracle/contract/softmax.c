#include "oracle/contract/softmax.h"

#include "oracle/contract/elementwise.h"
#include "oracle/contract/sums.h"

#define NEGLIGIBLE (-50.0) /* so far below the peak, a term is under 2^-72 of the sum */

static void step_by_step(const node_contract *rules, allowed *line, int64_t count,
                         allowed *powers) {
    allowed peak = allowed_extreme(rules, LS_OP_MAX, line, count);
    for (int64_t i = 0; i < count; i++) {
        line[i] = allowed_step(rules, LS_OP_SUB, line[i], peak);
        powers[i] = allowed_step(rules, LS_OP_EXP, line[i], line[i]);
    }
    allowed total = allowed_sum(rules, powers, count);
    if (rules->op == LS_OP_LOG_SOFTMAX)
        total = allowed_step(rules, LS_OP_LOG, total, total);
    for (int64_t i = 0; i < count; i++)
        line[i] = rules->op == LS_OP_SOFTMAX ? allowed_step(rules, LS_OP_DIV, powers[i], total)
                                             : allowed_step(rules, LS_OP_SUB, line[i], total);
}

/* The sum of the exponentials of one end of each term, as its peak and the logarithm of the rest.
 */
typedef struct denominator {
    double peak, log_rest;
} denominator;

static double end_of(allowed term, bool is_high) {
    return fminf((float)(is_high ? term.high : term.low), FLT_MAX);
}

static denominator denominator_of(const allowed *line, int64_t count, bool is_high) {
    denominator d = {-FLT_MAX, 0};
    double rest = 0;
    for (int64_t i = 0; i < count; i++)
        d.peak = fmax(d.peak, end_of(line[i], is_high));
    for (int64_t i = 0; i < count; i++)
        rest += exp(end_of(line[i], is_high) - d.peak);
    d.log_rest = log(fmax(rest, 1));
    return d;
}

/* The relative error of a computed denominator, where one exponential is off by `each`.
 *
 * Each term that counts is added with one rounding. The online algorithm also scales the sum so far
 * whenever the peak rises, which can happen once for each term, but only to the share of the sum
 * that is not the peak's own. The differences from the peak are rounded too, and their mean is at
 * most log n. */
static double denominator_error(const node_contract *rules, const allowed *line, int64_t count,
                                denominator low, denominator high, double each) {
    double counted = 0;
    double at_peak = 0;
    for (int64_t i = 0; i < count; i++) {
        counted += line[i].high - low.peak > NEGLIGIBLE;
        at_peak += line[i].low == high.peak;
    }
    double lower_share = fmax(1 - at_peak / exp(high.log_rest), 0);
    double negligible = (double)count * (double)count * exp(NEGLIGIBLE);
    return each + counted * (accumulator_roundoff(rules) + lower_share * each) +
           3 * ROUNDOFF * log(counted + 1) + negligible;
}

static void as_a_whole(const node_contract *rules, allowed *line, int64_t count) {
    error_bound bound = rules->terms->bounds[rules->op];
    bool may_be_nan = false;
    bool must_be_nan = false;
    allowed peak = {-INFINITY, -INFINITY};
    for (int64_t i = 0; i < count; i++) {
        line[i] = flushed(rules, rounded(tamed(line[i])), FLT_MIN);
        may_be_nan |= line[i].nan != NO_NAN || line[i].high == INFINITY;
        must_be_nan |= line[i].low == INFINITY;
        peak = (allowed){fmax(peak.low, line[i].low), fmax(peak.high, line[i].high)};
    }
    may_be_nan |= peak.low == -INFINITY;
    must_be_nan |= peak.high == -INFINITY;

    denominator low = denominator_of(line, count, false);
    denominator high = denominator_of(line, count, true);
    double each = (double)(2 * bound.ulp + 1) * ROUNDOFF;
    double shared =
        denominator_error(rules, line, count, low, high, each) + each * (2 + high.log_rest);
    shared = shared < 1 ? -log1p(-shared) : INFINITY;
    for (int64_t i = 0; i < count; i++) {
        // The logarithm of the result. Its own difference from the peak is rounded as well.
        double least =
            (end_of(line[i], false) - high.peak) * (1 + 3 * ROUNDOFF) - high.log_rest - shared;
        double most =
            fmin((end_of(line[i], true) - low.peak) * (1 - 3 * ROUNDOFF) - low.log_rest, 0);
        most += most == -INFINITY ? 0 : shared;
        allowed result = {least, most};
        if (rules->op == LS_OP_SOFTMAX)
            result = widened(rules->op, (allowed){exp(least), exp(most)},
                             (error_bound){most > -INFINITY ? 2 * bound.ulp + 2 : 0});
        result = must_be_nan ? NOTHING
                             : widened(rules->op, rounded(result),
                                       (error_bound){.absolute = bound.absolute});
        include_nan(&result, may_be_nan ? LS_WORD_NAN : NO_NAN);
        line[i] = loosened(rules, result);
    }
}

void allow_softmax(const node_contract *rules, allowed *line, int64_t count, allowed *scratch) {
    if (is_bounded(rules->terms->bounds[rules->op]))
        as_a_whole(rules, line, count);
    else
        step_by_step(rules, line, count, scratch);
    // The denominator, which is at most `count`, may be regrouped as a factor of what follows.
    bool hides_divisor = rules->op == LS_OP_SOFTMAX && may_rewrite(rules);
    for (int64_t i = 0; i < count; i++) {
        line[i] = within_range(rules, rules->op, line[i]);
        if (hides_divisor && line[i].shrinkage <= ilogb((double)count))
            line[i].shrinkage = (uint8_t)(ilogb((double)count) + 1);
    }
}
