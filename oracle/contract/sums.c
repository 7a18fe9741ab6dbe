#include "oracle/contract/sums.h"

#include "lib/ref/convert.h"
#include "lib/ref/exact_sum.h"
#include "oracle/contract/algebra.h"
#include "oracle/contract/elementwise.h"

static survey survey_of(const node_contract *rules, const allowed *terms, int64_t count,
                        bool rounds) {
    survey all = {.quantum = INFINITY, .keeps_negative_zero = count > 0};
    for (int64_t i = 0; i < count; i++)
        survey_term(rules, &all, flushed(rules, rounds ? rounded(terms[i]) : terms[i], FLT_MIN));
    return all;
}

/* The type with the least range that the partial sums may be kept in. */
static ls_type shortest_accumulator(const node_contract *rules) {
    if (may(rules, LIBERTY_F16_ACCUMULATOR))
        return LS_F16;
    return may(rules, LIBERTY_BF16_ACCUMULATOR) ? LS_BF16 : LS_F32;
}

/* The least magnitude that a partial sum is sure to keep. */
static double least_partial_sum(const node_contract *rules) {
    ls_type type = shortest_accumulator(rules);
    return may(rules, LIBERTY_FLUSH) ? ls_types[type].least_normal : ls_least_subnormal(type);
}

/* Any partial sum is a multiple of the quantum, and lies between the sums of the terms of each
 * sign. */
static bool is_exact_in_any_order(const node_contract *rules, const survey *all) {
    double reach = greater(all->sides[0].downward, all->sides[1].downward);
    return all->quantum >= least_partial_sum(rules) &&
           reach <= lesser(all->quantum / accumulator_roundoff(rules),
                           ls_types[shortest_accumulator(rules)].most);
}

/* In any order, n floats add up to within (n - 1) u of the sum of their sizes, and n products to
 * within n u, for any n (Jeannerod and Rump, 2013). The margin is for the doubles here, and for a
 * backend that has wider accumulators and so rounds twice. Two floats have but one sum. A narrow
 * accumulator rounds each term first, as if it were a product. */
static double error_of(const node_contract *rules, const survey *all, double size) {
    double slack = all->slack + regrouping_error(rules, size);
    bool rounds_terms = all->has_product || may_accumulate_narrowly(rules);
    // A scale that moves into the terms leaves no sum exact.
    if (!may_regroup(rules) &&
        (is_exact_in_any_order(rules, all) || (all->count <= 2 && !rounds_terms)))
        return slack;
    if (isinf(size + slack)) // A lone term would otherwise give 0 times infinity.
        return INFINITY;
    double count = (double)all->count;
    double least = may(rules, LIBERTY_FLUSH) || rounds_terms ? least_partial_sum(rules) : 0;
    return (count - !rounds_terms) * accumulator_roundoff(rules) * (size + slack) * (1 + 0x1p-20) +
           count * least + slack;
}

/* The least that one side can come to, before it is rounded and if nothing overflows. */
static double least_of(const node_contract *rules, const survey *all, const side *s) {
    double least = s->sum - error_of(rules, all, s->size);
    // Adding what is not negative never lowers a sum.
    bool keeps_terms = !may_regroup(rules) && !may_accumulate_narrowly(rules);
    return s->downward == 0 ? greater(least, keeps_terms ? s->largest : 0) : least;
}

static bool may_overflow_down(const node_contract *rules, const survey *all, const side *s) {
    double reach = s->downward + error_of(rules, all, s->downward);
    return isinf(ls_ref_round(shortest_accumulator(rules), reach));
}

/* Gives a finite sum its infinities and its NaN. */
static allowed with_specials(const survey *all, allowed sum, bool may_go_down, bool may_go_up) {
    bool is_up = all->sides[0].is_at_top;
    bool is_down = all->sides[1].is_at_top;
    if (is_up || is_down || all->must_be_nan)
        sum = NOTHING;
    if ((is_up || may_go_up) && !is_down && !all->must_be_nan)
        include_number(&sum, INFINITY);
    if ((is_down || may_go_down) && !is_up && !all->must_be_nan)
        include_number(&sum, -INFINITY);
    if (all->may_be_nan || ((is_up || may_go_up) && (is_down || may_go_down)))
        include_nan(&sum, LS_WORD_NAN);
    return all->is_wild ? EVERYTHING : sum;
}

/* The allowed sums in any order. `unrounded`, if not NULL, gets them without rounding or
 * overflow. */
static allowed in_any_order(const node_contract *rules, const survey *all, allowed *unrounded) {
    allowed sum = {least_of(rules, all, &all->sides[0]), -least_of(rules, all, &all->sides[1])};
    // Terms that cancel give +0, and a maximum may have given either zero.
    sum.low = sum.low == 0 ? 0 : sum.low;
    sum.high = sum.high == 0 ? 0 : sum.high;
    // A narrow accumulator may also round negative terms to -0.
    if (all->keeps_negative_zero ||
        (may_accumulate_narrowly(rules) && sum.high == 0 && all->sides[0].downward > 0))
        include_number(&sum, -0.0); // from a sum that starts with its first term
    if (unrounded)
        *unrounded = with_specials(all, sum, false, false);
    bool may_go_down = may_overflow_down(rules, all, &all->sides[0]);
    bool may_go_up = may_overflow_down(rules, all, &all->sides[1]);
    sum = with_specials(all, rounded(sum), may_go_down, may_go_up);
    sum.is_wild |= may_rewrite(rules) && (may_go_down || may_go_up);
    if (!may_regroup(rules) || all->must_be_nan)
        return sum;
    // Infinities of both signs give an infinity, and not NaN, once a factor is taken out of them.
    if (all->sides[0].is_at_top && all->sides[1].is_at_top)
        return EVERYTHING;
    return grown(rules, sum, all->growth + (all->count > 1 ? ilogb((double)all->count - 1) + 1 : 0),
                 all->shrinkage);
}

allowed allowed_surveyed_sum(const node_contract *rules, const survey *all) {
    return loosened(rules, in_any_order(rules, all, NULL));
}

static allowed exactly(const node_contract *rules, const allowed *terms, int64_t count) {
    ls_ref_exact_sum low;
    ls_ref_exact_sum high;
    ls_ref_exact_start(&low);
    ls_ref_exact_start(&high);
    for (int64_t i = 0; i < count; i++) {
        allowed term = flushed(rules, rounded(terms[i]), FLT_MIN);
        ls_ref_exact_add(&low, isinf(term.low) ? 0 : (float)term.low);
        ls_ref_exact_add(&high, isinf(term.high) ? 0 : (float)term.high);
    }
    survey all = survey_of(rules, terms, count, true);
    allowed sum =
        either(only_word(ls_ref_exact_result(&low)), only_word(ls_ref_exact_result(&high)));
    // A term that may be infinite may also be as large as any number.
    return with_specials(&all, sum, isinf(all.sides[0].downward), isinf(all.sides[1].downward));
}

allowed allowed_sum(const node_contract *rules, const allowed *terms, int64_t count) {
    if (may_reorder(rules)) {
        survey all = survey_of(rules, terms, count, false);
        return allowed_surveyed_sum(rules, &all);
    }
    allowed sum = only_word(0);
    if (rules->op != LS_OP_SUM && rules->op != LS_OP_MATMUL)
        sum = exactly(rules, terms, count);
    else
        for (int64_t i = 0; i < count; i++)
            sum = allowed_step(rules, LS_OP_ADD, sum, terms[i]);
    return loosened(rules, sum);
}

allowed allowed_sum_from_first(const node_contract *rules, const allowed *terms, int64_t count) {
    if (may_reorder(rules))
        return allowed_sum(rules, terms, count);
    allowed sum = terms[0];
    for (int64_t i = 1; i < count; i++)
        sum = allowed_step(rules, LS_OP_ADD, sum, terms[i]);
    return sum;
}

void allow_scan(const node_contract *rules, allowed *line, int64_t count) {
    survey all = {.quantum = INFINITY, .keeps_negative_zero = true};
    allowed sum = only_word(0);
    for (int64_t i = 0; i < count; i++) {
        if (may_reorder(rules)) {
            survey_term(rules, &all, flushed(rules, line[i], FLT_MIN));
            sum = allowed_surveyed_sum(rules, &all);
        } else {
            sum = allowed_step(rules, LS_OP_ADD, sum, line[i]);
        }
        line[i] = sum;
    }
}

/* With a wider accumulator, a mean is finite where its sum is not. */
allowed allowed_mean(const node_contract *rules, const allowed *terms, int64_t count) {
    allowed divisor = only_word((float)count);
    if (count == 0) // There is nothing to rewrite, and so no way round 0 / 0.
        return allowed_step(&(node_contract){rules->terms, rules->op}, LS_OP_DIV, only_word(0),
                            divisor);
    if (!may_reorder(rules))
        return allowed_step(rules, LS_OP_DIV, allowed_sum(rules, terms, count), divisor);
    allowed wide;
    survey all = survey_of(rules, terms, count, false);
    allowed sum = loosened(rules, in_any_order(rules, &all, &wide));
    wide.low /= (double)count;
    wide.high /= (double)count;
    return either(allowed_step(rules, LS_OP_DIV, sum, divisor), loosened(rules, rounded(wide)));
}

allowed allowed_extreme(const node_contract *rules, ls_op op, const allowed *terms, int64_t count) {
    float top = count > 0 ? INFINITY : ls_top_of(rules->type);
    allowed extreme = only_word(op == LS_OP_MAX ? -top : top);
    for (int64_t i = 0; i < count; i++)
        extreme = allowed_step(rules, op, extreme, terms[i]);
    return extreme;
}
