/* Between the zeros, the least subnormals, the largest numbers and the infinities, each op is
 * monotonic in each operand, and so is its rounding. The words at the corners of those stretches
 * therefore give the ends of its results. */
#include "oracle/contract/elementwise.h"

#include "lib/ref/scalar.h"
#include "oracle/contract/algebra.h"

enum {
    MOST_CORNERS = 13,
};

typedef struct corners {
    int count;
    double numbers[MOST_CORNERS]; /* NaN where the word is one */
    float words[MOST_CORNERS];
} corners;

static void add_corner(corners *all, double number) {
    all->numbers[all->count] = number;
    all->words[all->count++] = (float)number;
}

static void add_nan(corners *all, uint32_t word) {
    all->numbers[all->count] = NAN;
    all->words[all->count++] = ls_cell_of(word);
}

/* One is among them for the ops that ask whether a word is one. */
static void find_corners(allowed set, corners *all) {
    static const double seams[] = {-FLT_MAX, -FLT_TRUE_MIN, -0.0, 0.0, FLT_TRUE_MIN, 1, FLT_MAX};
    all->count = 0;
    if (has_numbers(set))
        add_corner(all, set.low);
    if (is_below(set.low, set.high)) {
        add_corner(all, set.high);
        for (size_t i = 0; i < sizeof seams / sizeof *seams; i++)
            if (is_below(set.low, seams[i]) && is_below(seams[i], set.high))
                add_corner(all, seams[i]);
    }
    if (set.nan != NO_NAN)
        add_nan(all, set.nan == ANY_NAN ? LS_WORD_NAN : set.nan);
    if (set.nan == ANY_NAN)
        add_nan(all, LS_WORD_NAN + 1);
}

/* The sum goes to the odd one of the doubles around it, which rounds to the same float as it. */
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

/* Of the ops that can overflow or underflow; 1 for the others. */
static double unrounded(ls_op op, double a, double b) {
    switch (op) {
    case LS_OP_ADD:
        return a + b;
    case LS_OP_SUB:
        return a - b;
    case LS_OP_MUL:
        return a * b;
    case LS_OP_DIV:
        return a / b;
    case LS_OP_EXP:
    case LS_OP_SIGMOID:
        return fmax(exp(op == LS_OP_EXP ? a : fmin(a, 0)), DBL_MIN);
    default:
        return 1;
    }
}

static bool adds(ls_op op) {
    return op == LS_OP_ADD || op == LS_OP_SUB;
}

static void include_result(const leave *l, ls_op op, allowed *result, float word, double a,
                           double b) {
    include_word(result, word);
    if (isnan(a) || isnan(b))
        return;
    if (op == LS_OP_MUL && may(l, LIBERTY_FMA) && !isnan(word))
        include_number(result, a * b);
    // The exact result may have been below the least normal number, or barely past the largest.
    if (fabsf(word) == FLT_MIN && may(l, LIBERTY_FLUSH) && fabs(unrounded(op, a, b)) < FLT_MIN)
        include_number(result, copysign(0, word));
    int64_t ulp = l->terms->bounds[op].ulp;
    if (isinf(word) && ulp > 0 && op != LS_OP_LOG && isfinite(a) &&
        fabs(unrounded(op, a, b)) < 0x1p128 + (double)ulp * 0x1p104)
        include_number(result, copysignf(FLT_MAX, word));
    if (may_rewrite(l) && isfinite(a) && isfinite(b)) {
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

static allowed at_corners(const leave *l, ls_op op, allowed left, allowed right) {
    corners a;
    corners b;
    find_corners(left, &a);
    find_corners(right, &b);
    allowed result = NOTHING;
    for (int i = 0; i < a.count; i++) {
        for (int j = 0; j < b.count; j++) {
            double x = a.numbers[i];
            double y = b.numbers[j];
            include_result(l, op, &result,
                           adds(op) ? fused_sum(x, op == LS_OP_SUB ? -y : y)
                                    : ls_ref_scalar(op, NULL, a.words[i], b.words[j]),
                           x, y);
        }
    }
    // A set that reaches past an underflow is wide enough for it, as is any set around zero.
    result.is_wild |= may_rewrite(l) && has_numbers(result) &&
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

static allowed finished(const leave *l, ls_op op, allowed result) {
    return within_range(l, op, loosened(l, widened(op, result, l->terms->bounds[op])));
}

static bool is_normal_word(allowed set) {
    return set.low == set.high && set.nan == NO_NAN && !set.is_wild && (float)set.low == set.low &&
           isnormal((float)set.low);
}

/* The usual step has one normal word for each operand and for its result, so that no liberty but a
 * fused product or a bound applies. False if this step is not such a one. */
static bool step_on_words(const leave *l, ls_op op, allowed left, allowed right, allowed *result) {
    if (!is_normal_word(left) || (ls_ops[op].arity > 1 && !is_normal_word(right)) ||
        may_rewrite(l) || (op == LS_OP_DIV && may(l, LIBERTY_RECIPROCAL)))
        return false;
    float word = ls_ref_scalar(op, NULL, (float)left.low, (float)right.low);
    if (!isnormal(word) || fabsf(word) == FLT_MIN)
        return false;
    *result = (allowed){word, word};
    if (op == LS_OP_MUL && may(l, LIBERTY_FMA))
        include_number(result, left.low * right.low);
    if (is_bounded(l->terms->bounds[op]))
        *result = finished(l, op, *result);
    return true;
}

allowed allowed_step(const leave *l, ls_op op, allowed left, allowed right) {
    if (op == LS_OP_DETACH || op == LS_OP_KEEP_LEFT || op == LS_OP_NEG)
        return finished(l, op, op == LS_OP_NEG ? negated(left) : left);
    allowed result;
    if (step_on_words(l, op, left, right, &result))
        return result;
    if (ls_ops[op].arity == 1)
        right = only_word(1);
    if ((left.is_wild || right.is_wild) && may_rewrite(l) &&
        (adds(op) || op == LS_OP_MUL || op == LS_OP_DIV))
        return EVERYTHING;
    left = tamed(left);
    right = tamed(right);
    left = flushed(l, adds(op) ? left : rounded(left), FLT_MIN);
    right = flushed(l, adds(op) ? right : rounded(right), FLT_MIN);

    result = op == LS_OP_MATCHES ? matching(left, right) : at_corners(l, op, left, right);
    if (op == LS_OP_DIV && may(l, LIBERTY_RECIPROCAL))
        result =
            either(result, at_corners(l, LS_OP_MUL, left,
                                      flushed(l, at_corners(l, op, only_word(1), right), FLT_MIN)));
    if (may(l, LIBERTY_FLUSH) && (op == LS_OP_RELU || op == LS_OP_MAX || op == LS_OP_MIN)) {
        include_unflushed(&result, left);
        include_unflushed(&result, right);
    }
    if (may_rewrite(l))
        result = rewritten(l, op, result, left, right);
    return finished(l, op, result);
}

static allowed attribute(const ls_attrs *attrs, ls_key key) {
    return only_word(attrs->of[key].word);
}

static allowed unary(const leave *l, ls_op op, allowed operand) {
    return allowed_step(l, op, operand, operand);
}

/* Each formula has steps enough to be rewritten by itself. */
static allowed formula(leave l, const ls_attrs *attrs, allowed left, allowed right) {
    l.chain.is_chained = true;
    l.chain.other_roundings += may(&l, LIBERTY_ALGEBRA) ? 2 : 0;
    if (l.op == LS_OP_MSE_GRAD)
        return allowed_step(&l, LS_OP_MUL,
                            allowed_step(&l, LS_OP_MUL, attribute(attrs, LS_KEY_SCALE), right),
                            left);
    if (l.op == LS_OP_DESCEND)
        return allowed_step(&l, LS_OP_SUB, left,
                            allowed_step(&l, LS_OP_MUL, attribute(attrs, LS_KEY_LR), right));
    allowed share = allowed_step(&l, LS_OP_DIV, left, attribute(attrs, LS_KEY_COUNT));
    if (l.op == LS_OP_ONE_HOT_GRAD)
        return allowed_step(&l, LS_OP_PICK_NEGATED, share, right);
    allowed target = unary(&l, LS_OP_NEG, share);
    if (!attrs->of[LS_KEY_SINGLE].integer)
        target = allowed_step(&l, LS_OP_ADD, target, only_word(0));
    return unary(&l, LS_OP_NEG, allowed_step(&l, LS_OP_MUL, unary(&l, LS_OP_EXP, right), target));
}

allowed allowed_elementwise(const leave *l, const ls_attrs *attrs, allowed left, allowed right) {
    if (!ls_ops[l->op].keys)
        return allowed_step(l, l->op, left, right);
    return finished(l, l->op, formula(*l, attrs, left, right));
}
