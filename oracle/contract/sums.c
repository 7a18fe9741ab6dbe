#include "oracle/contract/sums.h"

#include "lib/ref/exact_sum.h"
#include "oracle/contract/elementwise.h"

/* The terms' low ends, or their high ends negated, so that one piece of code bounds both sides. */
typedef struct side {
    double sum, size;
    double downward; /* the size of the negative terms alone */
    double largest;
    bool is_at_top; /* some term can be no number but infinity */
} side;

typedef struct survey {
    side sides[2];
    int64_t count;  /* of the terms that need not be zero */
    double quantum; /* a power of two that divides them all, or 0 if some term has several values */
    bool has_product, may_be_nan, must_be_nan, is_wild;
    bool keeps_negative_zero;
} survey;

static void add_end(side *s, double end) {
    s->is_at_top |= end == INFINITY;
    if (end == INFINITY)
        return;
    s->sum += end;
    s->size += fabs(end);
    s->downward += end < 0 ? -end : 0;
    s->largest = fmax(s->largest, end);
}

static double lowest_bit(double number) {
    int exponent;
    uint64_t digits = (uint64_t)ldexp(frexp(fabs(number), &exponent), DBL_MANT_DIG);
    return ldexp((double)(digits & -digits), exponent - DBL_MANT_DIG);
}

static survey survey_of(const leave *l, const allowed *terms, int64_t count, bool rounds) {
    survey all = {.quantum = INFINITY, .keeps_negative_zero = count > 0};
    for (int64_t i = 0; i < count; i++) {
        allowed term = flushed(l, rounds ? rounded(terms[i]) : terms[i], FLT_MIN);
        all.is_wild |= term.is_wild;
        all.may_be_nan |= term.nan != NO_NAN;
        all.must_be_nan |= !has_numbers(term);
        all.keeps_negative_zero &= has_number(rounded(term), -0.0);
        if (!has_numbers(term) || (term.low == 0 && term.high == 0))
            continue;
        all.count++;
        add_end(&all.sides[0], term.low);
        add_end(&all.sides[1], -term.high);
        all.has_product |= (float)term.low != term.low || (float)term.high != term.high;
        if (all.quantum > 0)
            all.quantum = term.low == term.high && isfinite(term.low)
                              ? fmin(all.quantum, lowest_bit(term.low))
                              : 0;
    }
    return all;
}

/* Any partial sum is a multiple of the quantum, and lies between the sums of the terms of each
 * sign. */
static bool is_exact_in_any_order(const leave *l, const survey *all) {
    double reach = fmax(all->sides[0].downward, all->sides[1].downward);
    return all->quantum >= (may(l, LIBERTY_FLUSH) ? FLT_MIN : FLT_TRUE_MIN) &&
           reach <= fmin(all->quantum / ROUNDOFF, FLT_MAX);
}

/* In any order, n floats add up to within (n - 1) u of the sum of their sizes, and n products to
 * within n u, for any n (Jeannerod and Rump, 2013). The margin is for the doubles here, and for a
 * backend that has wider accumulators and so rounds twice. Two floats have but one sum. */
static double error_of(const leave *l, const survey *all, double size) {
    if (is_exact_in_any_order(l, all) || (all->count <= 2 && !all->has_product))
        return 0;
    double count = (double)all->count;
    double least = may(l, LIBERTY_FLUSH) ? FLT_MIN : FLT_TRUE_MIN * (double)all->has_product;
    return (count - !all->has_product) * ROUNDOFF * size * (1 + 0x1p-20) + count * least;
}

/* The least that one side can come to, before it is rounded and if nothing overflows. */
static double least_of(const leave *l, const survey *all, const side *s) {
    double least = s->sum - error_of(l, all, s->size);
    // Adding what is not negative never lowers a sum.
    return s->downward == 0 ? fmax(least, s->largest) : least;
}

static bool may_overflow_down(const leave *l, const survey *all, const side *s) {
    return isinf((float)(s->downward + error_of(l, all, s->downward)));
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

/* `*unrounded` is the same without the limits of a float's range. */
static allowed in_any_order(const leave *l, const allowed *terms, int64_t count,
                            allowed *unrounded) {
    survey all = survey_of(l, terms, count, false);
    allowed sum = {least_of(l, &all, &all.sides[0]), -least_of(l, &all, &all.sides[1])};
    // Terms that cancel give +0, and fmax may have given either zero.
    sum.low = sum.low == 0 ? 0 : sum.low;
    sum.high = sum.high == 0 ? 0 : sum.high;
    if (all.keeps_negative_zero)
        include_number(&sum, -0.0); // from a sum that starts with its first term
    *unrounded = with_specials(&all, sum, false, false);
    bool may_go_down = may_overflow_down(l, &all, &all.sides[0]);
    bool may_go_up = may_overflow_down(l, &all, &all.sides[1]);
    sum = with_specials(&all, rounded(sum), may_go_down, may_go_up);
    sum.is_wild |= may_rewrite(l) && (may_go_down || may_go_up);
    return sum;
}

static allowed exactly(const leave *l, const allowed *terms, int64_t count) {
    ls_ref_exact_sum low;
    ls_ref_exact_sum high;
    ls_ref_exact_start(&low);
    ls_ref_exact_start(&high);
    for (int64_t i = 0; i < count; i++) {
        allowed term = flushed(l, rounded(terms[i]), FLT_MIN);
        ls_ref_exact_add(&low, isinf(term.low) ? 0 : (float)term.low);
        ls_ref_exact_add(&high, isinf(term.high) ? 0 : (float)term.high);
    }
    survey all = survey_of(l, terms, count, true);
    allowed sum =
        either(only_word(ls_ref_exact_result(&low)), only_word(ls_ref_exact_result(&high)));
    // A term that may be infinite may also be as large as any number.
    return with_specials(&all, sum, isinf(all.sides[0].downward), isinf(all.sides[1].downward));
}

allowed allowed_sum(const leave *l, const allowed *terms, int64_t count) {
    allowed sum = only_word(0);
    if (may(l, LIBERTY_ANY_ORDER))
        sum = in_any_order(l, terms, count, &(allowed){0});
    else if (l->op != LS_OP_SUM && l->op != LS_OP_MATMUL)
        sum = exactly(l, terms, count);
    else
        for (int64_t i = 0; i < count; i++)
            sum = allowed_step(l, LS_OP_ADD, sum, terms[i]);
    return loosened(l, sum);
}

/* With a wider accumulator, a mean is finite where its sum is not. */
allowed allowed_mean(const leave *l, const allowed *terms, int64_t count) {
    allowed divisor = only_word((float)count);
    if (!may(l, LIBERTY_ANY_ORDER) || count == 0)
        return allowed_step(l, LS_OP_DIV, allowed_sum(l, terms, count), divisor);
    allowed wide;
    allowed sum = loosened(l, in_any_order(l, terms, count, &wide));
    wide.low /= (double)count;
    wide.high /= (double)count;
    return either(allowed_step(l, LS_OP_DIV, sum, divisor), loosened(l, rounded(wide)));
}

allowed allowed_extreme(const leave *l, ls_op op, const allowed *terms, int64_t count) {
    allowed extreme = only_word(op == LS_OP_MAX ? -INFINITY : INFINITY);
    for (int64_t i = 0; i < count; i++)
        extreme = allowed_step(l, op, extreme, terms[i]);
    return extreme;
}
