#include "oracle/backends/liberal/rewrite.h"

#include "oracle/backends/faulty/scene.h"
#include "oracle/case/data.h"
#include "oracle/support/status.h"

#include <math.h>

enum {
    MOST_DEPTH = 8,
};

typedef const expression *value;

static bool rolls(rewriter *r, uint64_t sides) {
    return splitmix64(r->seed, r->drawn++) % sides == 0;
}

static bool tries_a_rewrite(rewriter *r) {
    return r->room > 0 && r->depth < MOST_DEPTH && !rolls(r, 4);
}

static value kept(rewriter *r, expression made) {
    expression *copy = required(ls_arena_new(&r->arena, 1, sizeof made));
    *copy = made;
    r->room--;
    return copy;
}

value rewrite_word(rewriter *r, float word) {
    return kept(r, (expression){word, LS_OP_CONST});
}

value *rewrite_terms(rewriter *r, int64_t count) {
    r->room -= count / 4;
    return required(ls_arena_new(&r->arena, (size_t)count + 1, sizeof(value)));
}

static value as_written(rewriter *r, ls_op op, value a, value b) {
    return kept(r, (expression){ls_ref_scalar(op, NULL, a->word, b->word), op, a, b});
}

static value sum_as_written(rewriter *r, value *terms, int64_t count) {
    float total = 0;
    for (int64_t i = 0; i < count; i++)
        total = ls_ref_scalar(LS_OP_ADD, NULL, total, terms[i]->word);
    return kept(r, (expression){total, LS_OP_SUM, .terms = terms, .count = count});
}

static bool is_scaling(value a) {
    return a->op == LS_OP_MUL || a->op == LS_OP_DIV;
}

// NOLINTBEGIN(misc-no-recursion): a rewrite builds steps, which are rewritten to MOST_DEPTH.

/* (x + y) c = x c + y c, and the same for a quotient or for a longer sum. No rewrite looks into c
 * afterwards, so that two sums are never multiplied out. */
static value distributed(rewriter *r, ls_op op, value sum, value c) {
    if (r->beyond != OVERREACH_EXPAND)
        c = rewrite_word(r, c->word);
    if (sum->op == LS_OP_ADD)
        return as_written(r, LS_OP_ADD, rewrite_step(r, op, sum->left, c),
                          rewrite_step(r, op, sum->right, c));
    if (r->beyond == OVERREACH_SCALE)
        c = rewrite_word(r, c->word * (1 + 0x1p-17F));
    value *terms = rewrite_terms(r, sum->count);
    for (int64_t i = 0; i < sum->count; i++)
        terms[i] = rewrite_step(r, op, sum->terms[i], c);
    return sum_as_written(r, terms, sum->count);
}

/* (x y) c = x (y c), with any of the products a quotient. The inner one is how constants fold. */
static value regrouped(rewriter *r, ls_op op, value a, value c) {
    bool turns = a->op == LS_OP_MUL && rolls(r, 2);
    value x = turns ? a->right : a->left;
    value y = turns ? a->left : a->right;
    if (a->op == LS_OP_DIV && rolls(r, 2))
        return as_written(r, LS_OP_DIV, rewrite_step(r, op, x, c), y);
    if (a->op == LS_OP_MUL)
        return as_written(r, LS_OP_MUL, rewrite_step(r, op, y, c), x);
    if (op == LS_OP_MUL)
        return as_written(r, LS_OP_MUL, rewrite_step(r, LS_OP_DIV, c, y), x);
    return as_written(r, LS_OP_DIV, x, rewrite_step(r, LS_OP_MUL, y, c));
}

static value rewritten_product(rewriter *r, ls_op op, value a, value b) {
    if (op == LS_OP_MUL && a->op == LS_OP_EXP && b->op == LS_OP_EXP) {
        value sum = as_written(r, LS_OP_ADD, a->left, b->left);
        return rewrite_word(r, ls_ref_scalar(LS_OP_EXP, NULL, sum->word, 0));
    }
    if (op == LS_OP_MUL && rolls(r, 2)) {
        value first = a;
        a = b;
        b = first;
    }
    if (a->op == LS_OP_ADD || (a->op == LS_OP_SUM && a->count > 0))
        return distributed(r, op, a, b);
    if (is_scaling(a))
        return regrouped(r, op, a, b);
    if (op == LS_OP_DIV && b->op == LS_OP_DIV)
        return as_written(r, LS_OP_DIV, rewrite_step(r, LS_OP_MUL, a, b->right), b->left);
    if (r->beyond == OVERREACH_RELU && a->op == LS_OP_RELU)
        return as_written(r, LS_OP_RELU, as_written(r, op, a->left, b), b);
    return NULL;
}

static value rewritten_addition(rewriter *r, value a, value b) {
    if (rolls(r, 2)) {
        value first = a;
        a = b;
        b = first;
    }
    if (b->word == 0)
        return kept(r, *a);
    if (a->op == LS_OP_ADD) {
        bool turns = rolls(r, 2);
        return as_written(r, LS_OP_ADD, turns ? a->right : a->left,
                          rewrite_step(r, LS_OP_ADD, turns ? a->left : a->right, b));
    }
    if (a->op != LS_OP_SUM)
        return NULL;
    // The bias starts the accumulator, as in a Gemm.
    value *terms = rewrite_terms(r, a->count + 1);
    terms[0] = b;
    for (int64_t i = 0; i < a->count; i++)
        terms[i + 1] = a->terms[i];
    return sum_as_written(r, terms, a->count + 1);
}

/* A negation goes down to the terms or a factor, so that it stands in no rewrite's way. */
static value negation(rewriter *r, value a) {
    if (a->op == LS_OP_ADD)
        return as_written(r, LS_OP_ADD, rewrite_step(r, LS_OP_NEG, a->left, a->left),
                          rewrite_step(r, LS_OP_NEG, a->right, a->right));
    if (is_scaling(a))
        return as_written(r, a->op, rewrite_step(r, LS_OP_NEG, a->left, a->left), a->right);
    return NULL;
}

static value rewritten_step(rewriter *r, ls_op op, value a, value b) {
    switch (op) {
    case LS_OP_NEG:
        return negation(r, a);
    case LS_OP_ADD:
        return rewritten_addition(r, a, b);
    case LS_OP_SUB:
        return rewrite_step(r, LS_OP_ADD, a, rewrite_step(r, LS_OP_NEG, b, b));
    case LS_OP_MUL:
    case LS_OP_DIV:
        return rewritten_product(r, op, a, b);
    case LS_OP_LOG:
        return a->op == LS_OP_EXP ? rewrite_word(r, a->left->word) : NULL;
    case LS_OP_SQRT:
        return a->op == LS_OP_MUL && a->left == a->right ? as_written(r, LS_OP_ABS, a->left, a)
                                                         : NULL;
    default:
        return NULL;
    }
}

value rewrite_step(rewriter *r, ls_op op, value left, value right) {
    if (op == LS_OP_DETACH || op == LS_OP_KEEP_LEFT)
        return left;
    value made = NULL;
    if (tries_a_rewrite(r)) {
        r->depth++;
        made = rewritten_step(r, op, left, right);
        r->depth--;
    }
    return made ? made : as_written(r, op, left, right);
}

// NOLINTEND(misc-no-recursion)

/* Takes a common factor or divisor c out of a sum, as attention's late division does. */
static value factored(rewriter *r, value *terms, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (terms[i]->op != terms[0]->op || terms[i]->right->word != terms[0]->right->word)
            return NULL;
    value *rest = rewrite_terms(r, count);
    for (int64_t i = 0; i < count; i++)
        rest[i] = terms[i]->left;
    return as_written(r, terms[0]->op, sum_as_written(r, rest, count),
                      rewrite_word(r, terms[0]->right->word));
}

/* Splits a sum of x + b into the sum of x and the sum of b, as when a bias moves through a
 * matmul. */
static value separated(rewriter *r, value *terms, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (terms[i]->op != LS_OP_ADD)
            return NULL;
    value *lefts = rewrite_terms(r, count);
    value *rights = rewrite_terms(r, count);
    for (int64_t i = 0; i < count; i++) {
        lefts[i] = terms[i]->left;
        rights[i] = terms[i]->right;
    }
    return as_written(r, LS_OP_ADD, sum_as_written(r, lefts, count),
                      sum_as_written(r, rights, count - (r->beyond == OVERREACH_BIAS)));
}

/* Flattens a sum of sums into one long sum. */
static value merged(rewriter *r, value *terms, int64_t count) {
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        if (terms[i]->op != LS_OP_SUM)
            return NULL;
        total += terms[i]->count;
    }
    if (total > r->room)
        return NULL;
    value *all = rewrite_terms(r, total);
    for (int64_t i = 0, used = 0; i < count; i++)
        for (int64_t k = 0; k < terms[i]->count; k++)
            all[used++] = terms[i]->terms[k];
    return sum_as_written(r, all, total);
}

value rewrite_sum(rewriter *r, value *terms, int64_t count, bool is_alone) {
    value made = NULL;
    if (count > 0 && !is_alone && tries_a_rewrite(r))
        made = is_scaling(terms[0])        ? factored(r, terms, count)
               : terms[0]->op == LS_OP_ADD ? separated(r, terms, count)
                                           : merged(r, terms, count);
    return made ? made : sum_as_written(r, terms, count);
}
