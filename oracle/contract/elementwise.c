/* The allowed results of an elementwise op on floats, from its results at the corners of its
 * operands' sets. */
#include "oracle/contract/elementwise.h"

#include "lib/ref/scalar.h"
#include "oracle/contract/algebra.h"
#include "oracle/contract/corners.h"

#define QUIET_BIT 0x00400000U /* of a NaN */

/* Rounds a + b to a float as if only once. An inexact sum is first rounded to the odd double, which
 * rounds to the same float as the exact sum. */
static float fused_sum(double a, double b) {
    double sum = a + b;
    double b_part = sum - a;
    double lost = (a - (sum - b_part)) + (b - b_part);
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    if (isfinite(sum) && lost != 0 && !(bits & 1))
        sum = nextafter(sum, copysign(INFINITY, lost));
    return isnan(sum) ? ls_cell_of(LS_WORD_NAN) : (float)sum;
}

/* The op's result before it is rounded, or infinity if the op neither overflows nor underflows. */
static double unrounded(ls_op op, double a, double b) {
    const error_rule *rule = error_rule_of(op);
    return rule->unrounded ? rule->unrounded(a, b) : INFINITY;
}

static bool adds(ls_op op) {
    return op == LS_OP_ADD || op == LS_OP_SUB;
}

static void include_result(const node_contract *rules, ls_op op, allowed *result, float word,
                           double a, double b) {
    include_word(result, word);
    if (isnan(a) || isnan(b))
        return;
    if (op == LS_OP_MUL && may(rules, LIBERTY_FMA) && !isnan(word))
        include_number(result, a * b);
    // The exact result may have been below the least normal number, or barely past the largest.
    if (fabsf(word) == FLT_MIN && may(rules, LIBERTY_FLUSH) && fabs(unrounded(op, a, b)) < FLT_MIN)
        include_number(result, copysign(0, word));
    int64_t ulp = rules->terms->bounds[op].ulp;
    if (isinf(word) && ulp > 0 && isfinite(a) &&
        fabs(unrounded(op, a, b)) < 0x1p128 + (double)ulp * 0x1p104)
        include_number(result, copysignf(FLT_MAX, word));
    if (may_rewrite(rules) && isfinite(a) && isfinite(b)) {
        double exact = unrounded(op, a, b);
        result->is_wild |= !isfinite(word);
        if (exact != 0 && fabs(exact) < FLT_MIN) { // so that the set holds the exact result
            include_number(result, copysign(0, exact));
            include_number(result, copysign(FLT_MIN, exact));
        }
    }
}

/* A comparison that takes subnormals for zeros may still pass one of them on as it is. */
static void include_unflushed(allowed *result, allowed operand) {
    if (result->low <= 0 && result->high >= 0 && operand.low < FLT_MIN && operand.high > -FLT_MIN) {
        include_number(result, operand.low > -FLT_MIN ? operand.low : -FLT_MIN);
        include_number(result, operand.high < FLT_MIN ? operand.high : FLT_MIN);
    }
}

static bool may_signal(allowed set) {
    return set.nan != NO_NAN && !(set.nan & QUIET_BIT);
}

static allowed at_corners(const node_contract *rules, ls_op op, allowed left, allowed right) {
    corners a;
    corners b;
    find_corners(left, &a);
    find_right_corners(op, right, &b);
    allowed result = NOTHING;
    for (int i = 0; i < a.count; i++) {
        for (int j = 0; j < b.count; j++) {
            double x = a.numbers[i];
            double y = b.numbers[j];
            include_result(rules, op, &result,
                           adds(op) ? fused_sum(x, op == LS_OP_SUB ? -y : y)
                                    : ls_ref_scalar(op, NULL, a.words[i], b.words[j]),
                           x, y);
        }
    }
    if (error_rule_of(op)->step == STEP_PERIODIC)
        include_peaks(op, left, &result);
    // In IEEE 754, only a quiet NaN to the power 0 is 1, and likewise 1 to the power of a NaN.
    if (op == LS_OP_POW && may(rules, LIBERTY_ANY_NAN) && (may_signal(left) || may_signal(right)))
        include_nan(&result, ANY_NAN);
    // A set that reaches past an underflow is wide enough for it, as is any set around zero.
    result.is_wild |= may_rewrite(rules) && has_numbers(result) &&
                      greater(fabs(result.low), fabs(result.high)) == FLT_MIN;
    return result;
}

static allowed matching(allowed left, allowed right) {
    bool share_number = has_numbers(left) && has_numbers(right) &&
                        !is_below(left.high, right.low) && !is_below(right.high, left.low);
    bool share_nan = left.nan != NO_NAN && right.nan != NO_NAN &&
                     (left.nan == right.nan || left.nan == ANY_NAN || right.nan == ANY_NAN);
    allowed all = either(left, right);
    bool is_one_word =
        has_numbers(all) ? !is_below(all.low, all.high) && all.nan == NO_NAN : all.nan != ANY_NAN;
    return (allowed){is_one_word, share_number || share_nan};
}

static allowed negated(allowed set) {
    return (allowed){-set.high,   -set.low,   set.nan > ANY_NAN ? set.nan ^ LS_WORD_SIGN : set.nan,
                     set.is_wild, set.growth, set.shrinkage};
}

static allowed finished(const node_contract *rules, ls_op op, allowed result) {
    return within_range(rules, op, loosened(rules, widened(op, result, rules->terms->bounds[op])));
}

static bool is_normal_word(allowed set) {
    return set.low == set.high && set.nan == NO_NAN && !set.is_wild && (float)set.low == set.low &&
           isnormal((float)set.low);
}

/* A fast path for a step whose operands and result are each one normal word, so that only a fused
 * product or a bound applies. Returns false for any other step. */
static bool step_on_words(const node_contract *rules, ls_op op, allowed left, allowed right,
                          allowed *result) {
    if (!is_normal_word(left) || (ls_ops[op].arity > 1 && !is_normal_word(right)) ||
        may_rewrite(rules) || (op == LS_OP_DIV && may(rules, LIBERTY_RECIPROCAL)))
        return false;
    float word = ls_ref_scalar(op, NULL, (float)left.low, (float)right.low);
    if (!isnormal(word) || fabsf(word) == FLT_MIN)
        return false;
    *result = (allowed){word, word};
    if (op == LS_OP_MUL && may(rules, LIBERTY_FMA))
        include_number(result, left.low * right.low);
    if (is_bounded(rules->terms->bounds[op]))
        *result = finished(rules, op, *result);
    return true;
}

/* The reciprocal may be rounded to F32, or to the node's own type. */
static allowed reciprocal_of(const node_contract *rules, allowed divisor) {
    allowed wide = flushed(rules, at_corners(rules, LS_OP_DIV, only_word(1), divisor), FLT_MIN);
    return either(wide, as_output(rules->type, wide));
}

allowed allowed_step(const node_contract *rules, ls_op op, allowed left, allowed right) {
    const error_rule *rule = error_rule_of(op);
    if (rule->step == STEP_COPY || rule->step == STEP_NEGATION)
        return finished(rules, op, rule->step == STEP_NEGATION ? negated(left) : left);
    allowed result;
    if (step_on_words(rules, op, left, right, &result))
        return result;
    if (ls_ops[op].arity == 1)
        right = only_word(1);
    if ((left.is_wild || right.is_wild) && may_rewrite(rules) &&
        (rule->rewrite == REWRITE_SUM || rule->rewrite == REWRITE_PRODUCT))
        return EVERYTHING;
    left = tamed(left);
    right = tamed(right);
    left = flushed(rules, adds(op) ? left : rounded(left), FLT_MIN);
    right = flushed(rules, adds(op) ? right : rounded(right), FLT_MIN);

    result =
        rule->step == STEP_MATCHING ? matching(left, right) : at_corners(rules, op, left, right);
    if (op == LS_OP_DIV && may(rules, LIBERTY_RECIPROCAL))
        result = either(result, at_corners(rules, LS_OP_MUL, left, reciprocal_of(rules, right)));
    if (may(rules, LIBERTY_FLUSH) && rule->selects) {
        include_unflushed(&result, left);
        include_unflushed(&result, right);
    }
    if (may_rewrite(rules))
        result = rewritten(rules, op, result, left, right);
    return finished(rules, op, result);
}

/* Follows a formula step by step. It has several steps, so it counts as a chain by itself. */
static allowed allowed_formula(const node_contract *rules, const ls_expansion *formula,
                               const allowed *operands) {
    node_contract inner = *rules;
    inner.chain.is_chained = true;
    inner.chain.other_roundings += may(rules, LIBERTY_ALGEBRA) ? 2 : 0;
    allowed sets[LS_FIRST_STEP + LS_MOST_EXPANDED_STEPS];
    memcpy(sets, operands, formula->parent_count * sizeof *sets);
    for (int i = 0; i < formula->step_count; i++) {
        const ls_expanded_step *step = &formula->steps[i];
        sets[LS_FIRST_STEP + i] = step->op == LS_OP_CONST
                                      ? only_word(step->word)
                                      : allowed_step(&inner, step->op, sets[step->parents[0]],
                                                     sets[step->parents[step->parent_count > 1]]);
    }
    return finished(rules, rules->op, sets[formula->result]);
}

allowed allowed_elementwise(const node_contract *rules, const ls_expansion *expansion,
                            const allowed *operands) {
    if (error_rule_of(rules->op)->step == STEP_FORMULA)
        return allowed_formula(rules, expansion, operands);
    return allowed_step(rules, rules->op, operands[0], operands[ls_ops[rules->op].arity > 1]);
}
