#include "oracle/backends/liberal/arithmetic.h"

#include "oracle/backends/faulty/scene.h"
#include "oracle/case/data.h"

#include <math.h>

enum {
    ULP = 4,
};

uint64_t liberal_roll(liberal_choices *w, uint64_t sides) {
    return splitmix64(w->seed, w->drawn++) % sides;
}

static float maybe_flushed(liberal_choices *w, float word) {
    float least = w->beyond == EXCESS_FLUSH ? 1.0001F * FLT_MIN : FLT_MIN;
    return fabsf(word) < least && liberal_roll(w, 2) ? copysignf(0, word) : word;
}

float liberal_result(liberal_choices *w, float word) {
    word = maybe_flushed(w, word);
    if (isnan(word) && w->beyond == EXCESS_NAN && liberal_roll(w, 8) == 0)
        return INFINITY;
    if (isnan(word))
        return ls_cell_of(LS_WORD_NAN | (uint32_t)liberal_roll(w, UINT32_MAX));
    if (word == 0 && w->beyond == EXCESS_ZERO && liberal_roll(w, 8) == 0)
        return FLT_TRUE_MIN;
    return word == 0 && liberal_roll(w, 2) ? -word : word;
}

float liberal_move(liberal_choices *w, float word) {
    return w->beyond == EXCESS_MOVE ? liberal_result(w, word) : word;
}

/* Moves a word by up to `ulp`, most often by all of it, and never past zero. */
static float nudged(liberal_choices *w, float word, uint64_t ulp) {
    float towards = liberal_roll(w, 2) ? copysignf(INFINITY, word) : copysignf(0, word);
    for (uint64_t steps = liberal_roll(w, 2) ? ulp : liberal_roll(w, ulp);
         isfinite(word) && steps > 0; steps--)
        word = nextafterf(word, towards);
    return word;
}

static float plain(ls_op op, float left, float right) {
    return ls_ref_scalar(op, NULL, left, right);
}

static term product(liberal_choices *w, float left, float right) {
    return (term){liberal_result(w, left * right), true, {left, right}};
}

static term negated(liberal_choices *w, term t) {
    return (term){liberal_result(w, plain(LS_OP_NEG, t.word, 0)),
                  t.is_product,
                  {-t.factors[0], t.factors[1]}};
}

static term add(liberal_choices *w, term left, term right) {
    bool turns = liberal_roll(w, 2);
    term first = turns ? right : left;
    float second = maybe_flushed(w, (turns ? left : right).word);
    if (!first.is_product || liberal_roll(w, 3) == 0)
        return (term){liberal_result(w, maybe_flushed(w, first.word) + second)};
    float factor = first.factors[0];
    if (w->beyond == EXCESS_FMA)
        factor = nudged(w, factor, 1);
    return (term){liberal_result(w, fmaf(factor, first.factors[1], second))};
}

/* Gives a function's result the error that the contract `loose` bounds. */
static float approximated(liberal_choices *w, ls_op op, float exact) {
    bool has_absolute_error =
        op == LS_OP_TANH || op == LS_OP_ERF || op == LS_OP_SIN || op == LS_OP_COS;
    bool is_within_one = has_absolute_error || op == LS_OP_SIGMOID;
    float result = exact;
    if (has_absolute_error && liberal_roll(w, 2))
        result += (liberal_roll(w, 2) ? 1e-7F : -1e-7F) * (w->beyond == EXCESS_ABSOLUTE ? 1.1F : 1);
    else if (is_within_one || op == LS_OP_EXP || op == LS_OP_LOG || op == LS_OP_POW)
        result = nudged(w, result, ULP + (w->beyond == EXCESS_ULP));
    if (has_absolute_error && w->beyond != EXCESS_SIGN && !isnan(exact) &&
        !signbit(result) != !signbit(exact))
        result = copysignf(0, exact);
    if (is_within_one && w->beyond != EXCESS_RANGE && fabsf(result) > 1)
        result = copysignf(1, result);
    return result;
}

static term step(liberal_choices *w, ls_op op, term left, term right) {
    if (op == LS_OP_NEG)
        return negated(w, left);
    if (op == LS_OP_ADD || op == LS_OP_SUB)
        return add(
            w, left,
            op == LS_OP_ADD
                ? right
                : (term){-right.word, right.is_product, {-right.factors[0], right.factors[1]}});
    float l = maybe_flushed(w, left.word);
    float r = maybe_flushed(w, right.word);
    if (op == LS_OP_MUL)
        return product(w, l, r);
    if (op == LS_OP_DIV && liberal_roll(w, 2))
        return product(
            w, l, maybe_flushed(w, w->beyond == EXCESS_RECIPROCAL ? nudged(w, 1 / r, 1) : 1 / r));
    float result = approximated(w, op, plain(op, l, r));
    return (term){liberal_result(w, result)};
}

term liberal_elementwise(liberal_choices *w, ls_op op, const ls_attrs *attrs, term left,
                         term right) {
    if (op == LS_OP_DETACH || op == LS_OP_KEEP_LEFT)
        return (term){liberal_move(w, left.word)};
    if (op == LS_OP_MSE_GRAD)
        return step(w, LS_OP_MUL, step(w, LS_OP_MUL, (term){attrs->of[LS_KEY_SCALE].word}, right),
                    left);
    if (op == LS_OP_DESCEND)
        return step(w, LS_OP_SUB, left,
                    step(w, LS_OP_MUL, (term){attrs->of[LS_KEY_LR].word}, right));
    if (op != LS_OP_ONE_HOT_GRAD && op != LS_OP_SOFTMAX_GRAD)
        return step(w, op, left, right);
    term share = step(w, LS_OP_DIV, left, (term){attrs->of[LS_KEY_COUNT].word});
    if (op == LS_OP_ONE_HOT_GRAD)
        return step(w, LS_OP_PICK_NEGATED, share, right);
    term target = negated(w, share);
    if (!attrs->of[LS_KEY_SINGLE].integer)
        target = add(w, target, (term){0});
    return negated(w, step(w, LS_OP_MUL, step(w, LS_OP_EXP, right, right), target));
}

/* Joins random pairs, or else adds to one total in a random order. */
static term fold(liberal_choices *w, ls_op op, term *terms, int64_t count) {
    bool is_chain = liberal_roll(w, 2);
    for (; count > 1; count--) {
        int64_t taken = 1 + (int64_t)liberal_roll(w, (uint64_t)count - 1);
        term other = terms[taken];
        terms[taken] = terms[count - 1];
        term *into = &terms[is_chain ? 0 : liberal_roll(w, (uint64_t)count - 1)];
        *into = step(w, op, *into, other);
    }
    return terms[0];
}

float liberal_reduce(liberal_choices *w, ls_op op, term *terms, int64_t count) {
    if (op == LS_OP_REDUCE_MAX || op == LS_OP_REDUCE_MIN) {
        bool is_max = op == LS_OP_REDUCE_MAX;
        term start = {is_max ? -INFINITY : INFINITY};
        ls_op pick = is_max ? LS_OP_MAX : LS_OP_MIN;
        return count > 0 ? step(w, pick, start, fold(w, pick, terms, count)).word : start.word;
    }
    // One term in thousands is well within the bound for inexact data.
    bool drops = w->beyond == EXCESS_ORDER && count > 4096;
    term total = count > 0 ? fold(w, LS_OP_ADD, terms, count - drops) : (term){0};
    if (op == LS_OP_REDUCE_MEAN)
        total = step(w, LS_OP_DIV, total, (term){(float)count});
    return liberal_result(w, total.word);
}

/* Each sum takes the terms of its own block in a random order, with the total of those before. */
void liberal_scan(liberal_choices *w, term *line, int64_t count) {
    enum {
        BLOCK = 8
    };
    for (int64_t first = 0; first < count; first += BLOCK) {
        for (int64_t length = count - first < BLOCK ? count - first : BLOCK; length > 0; length--) {
            term terms[BLOCK + 1] = {first > 0 ? line[first - 1] : (term){0}};
            memcpy(terms + 1, line + first, (size_t)length * sizeof *line);
            line[first + length - 1] = (term){liberal_reduce(w, LS_OP_CUMSUM, terms, length + 1)};
        }
    }
}

float liberal_exp(liberal_choices *w, float x) {
    float exact = plain(LS_OP_EXP, x, 0);
    return x == 0 || isinf(x) ? exact : maybe_flushed(w, nudged(w, exact, ULP));
}

/* The online algorithm, which scales the sum so far whenever the peak rises. */
void liberal_softmax(liberal_choices *w, ls_op op, term *line, int64_t count) {
    float peak = -INFINITY;
    float total = 0;
    int64_t start = (int64_t)liberal_roll(w, (uint64_t)count);
    for (int64_t i = 0; i < count; i++) {
        float x = line[(start + i) % count].word;
        if (x > peak) {
            total *= liberal_exp(w, peak - x);
            peak = x;
        }
        total += x == -INFINITY ? 0 : liberal_exp(w, x - peak);
    }
    if (w->beyond == EXCESS_SOFTMAX)
        total *= 1 + 0x1p-18F;
    float logarithm = nudged(w, plain(LS_OP_LOG, total, 0), ULP);
    for (int64_t i = 0; i < count; i++) {
        float shifted = line[i].word - peak;
        float power = liberal_exp(w, shifted);
        float result = liberal_roll(w, 2) ? power / total : power * (1 / total);
        line[i] = (term){liberal_result(w, op == LS_OP_SOFTMAX ? result : shifted - logarithm)};
    }
}
