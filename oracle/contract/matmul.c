/* Ordinary factors, whose products are finite, are surveyed in plain loops over packed rows and
 * columns. Any other factor is packed as zero, and its products take a whole step each. */
#include "oracle/contract/matmul.h"

#include "lib/ref/terms.h"
#include "lib/tensor/arena.h"
#include "oracle/contract/elementwise.h"
#include "oracle/contract/sums.h"

#include <stdlib.h>

enum {
    MOST_ORDINARY_GROWTH = 40, /* No sum of products of two such factors can overflow. */
    LEAST_PACKED_TERMS = 256,  /* A smaller matmul does not repay its packing. */
    BLOCK_FACTORS = 16384,     /* The columns of one block stay in cache while the rows pass. */
};

#define MOST_ORDINARY 0x1p62

/* A row of the left operand, or a column of the right one. */
typedef struct line {
    const allowed *sets; /* Factor k is sets[k * step]. */
    int64_t step;
    float *low, *high; /* A zero follows the last factor, to fill a pair. */
    int64_t *specials; /* The places of the factors that are not ordinary, in order. */
    int64_t special_count;
    /* The maxima over the packed factors, if the products may be regrouped. */
    int growth, shrinkage;
    double quantum; /* A power of two that divides every packed factor, or 0 if one is a range. */
} line;

typedef struct ends {
    double low, high;
} ends;

/* Two terms at a time, in the vectors that every processor has. */
typedef double pair __attribute__((vector_size(16)));
typedef int64_t pair_mask __attribute__((vector_size(16)));

typedef struct pair_ends {
    pair low, high;
} pair_ends;

bool allow_matmul_by_terms(const node_contract *rules, operand left, operand right,
                           const ls_shape *result, allowed *out) {
    allowed *terms = calloc((size_t)left.shape->extents[left.shape->rank - 1] + 1, sizeof *terms);
    for (int64_t cell = 0, count = ls_shape_count(result); terms && cell < count; cell++) {
        ls_ref_factors factors = ls_ref_factors_of(left.shape, right.shape, result, cell);
        for (int64_t k = 0; k < factors.terms; k++)
            terms[k] = allowed_step(rules, LS_OP_MUL, left.sets[factors.left + k],
                                    right.sets[factors.right + k * factors.right_step]);
        out[cell] = allowed_sum(rules, terms, factors.terms);
    }
    free(terms);
    return terms != NULL;
}

bool is_ordinary_factor(const node_contract *rules, allowed set) {
    double size = greater(fabs(set.low), fabs(set.high));
    return set.nan == NO_NAN && !set.is_wild && size <= MOST_ORDINARY &&
           (size >= 1 / MOST_ORDINARY || size == 0 || !may_rewrite(rules)) &&
           (!may_regroup(rules) || growth_of(set) <= MOST_ORDINARY_GROWTH);
}

static bool pack(const node_contract *rules, ls_arena *arena, line *into, int64_t terms) {
    into->quantum = INFINITY;
    for (int64_t k = 0; k < terms; k++) {
        allowed set = flushed(rules, rounded(into->sets[k * into->step]), FLT_MIN);
        if (!is_ordinary_factor(rules, set)) {
            if (!into->specials &&
                !(into->specials = ls_arena_new(arena, (size_t)(terms - k), sizeof(int64_t))))
                return false;
            into->specials[into->special_count++] = k;
            set = only_word(0);
        }
        if (may_regroup(rules) && growth_of(set) > into->growth)
            into->growth = growth_of(set);
        if (may_regroup(rules) && shrinkage_of(set) > into->shrinkage)
            into->shrinkage = shrinkage_of(set);
        into->low[k] = (float)set.low;
        into->high[k] = (float)set.high;
        if (set.low != set.high)
            into->quantum = 0;
        else if (set.low != 0)
            into->quantum = lesser(into->quantum, lowest_bit(set.low));
    }
    return true;
}

/* Packs every line of an operand whose matrices have `width` lines side by side: 1 for rows. */
static line *pack_lines(const node_contract *rules, ls_arena *arena, operand from, int64_t terms,
                        int64_t width) {
    int64_t cells = ls_shape_count(from.shape);
    line *lines = ls_arena_new(arena, (size_t)(cells / terms), sizeof *lines);
    float *low = ls_arena_new(arena, (size_t)(cells + cells / terms), sizeof *low);
    float *high = ls_arena_new(arena, (size_t)(cells + cells / terms), sizeof *high);
    if (!lines || !low || !high)
        return NULL;
    for (int64_t i = 0; i < cells / terms; i++) {
        lines[i] = (line){from.sets + i / width * width * terms + i % width, width,
                          low + i * (terms + 1), high + i * (terms + 1)};
        if (!pack(rules, arena, &lines[i], terms))
            return NULL;
    }
    return lines;
}

static inline pair pair_at(const float *cells) {
    return (pair){cells[0], cells[1]};
}

static inline pair pair_min(pair a, pair b) {
    pair_mask is_less = (pair_mask)(a < b);
    return (pair)(((pair_mask)a & is_less) | ((pair_mask)b & ~is_less));
}

static inline pair pair_max(pair a, pair b) {
    pair_mask is_more = (pair_mask)(a > b);
    return (pair)(((pair_mask)a & is_more) | ((pair_mask)b & ~is_more));
}

static inline pair pair_rounded(pair a) {
    return (pair){(float)a[0], (float)a[1]};
}

/* The ends of products k and k + 1. A double holds the product of two floats exactly. */
static inline __attribute__((always_inline)) pair_ends
products_at(const line *a, const line *b, int64_t k, bool are_points, bool fuses) {
    pair low = pair_at(a->low + k) * pair_at(b->low + k);
    pair high = low;
    if (!are_points) {
        pair second = pair_at(a->low + k) * pair_at(b->high + k);
        pair third = pair_at(a->high + k) * pair_at(b->low + k);
        pair fourth = pair_at(a->high + k) * pair_at(b->high + k);
        high = pair_max(pair_max(low, second), pair_max(third, fourth));
        low = pair_min(pair_min(low, second), pair_min(third, fourth));
    }
    return fuses ? (pair_ends){low, high} : (pair_ends){pair_rounded(low), pair_rounded(high)};
}

static ends product_at(const line *a, const line *b, int64_t k, bool fuses) {
    pair_ends both = products_at(a, b, k, false, fuses);
    return (ends){both.low[0], both.high[0]};
}

static side side_of(pair upward, pair downward) {
    double up = upward[0] + upward[1];
    double down = downward[0] + downward[1];
    return (side){up - down, up + down, down};
}

/* Inlined, so that each choice of the flags gets a loop of its own. */
static inline __attribute__((always_inline)) survey
add_up(const line *a, const line *b, int64_t terms, bool are_points, bool fuses) {
    const pair zero = {0};
    pair_ends up = {0};
    pair_ends down = {0};
    pair_mask count = {0}; // A true comparison is -1.
    for (int64_t k = 0; k < terms; k += 2) {
        pair_ends term = products_at(a, b, k, are_points, fuses);
        up.low += pair_max(term.low, zero);
        down.low -= pair_min(term.low, zero);
        up.high += pair_max(term.high, zero);
        down.high -= pair_min(term.high, zero);
        count -= (pair_mask)((are_points ? term.low : pair_max(term.high, -term.low)) != zero);
    }
    return (survey){{side_of(up.low, down.low), side_of(down.high, up.high)}, count[0] + count[1]};
}

/* Finds whether every order is exact, and whether some product needs rounding. The lines alone tell
 * for small integers, and the first term does for most other data. */
static void find_quantum(survey *all, const line *a, const line *b, int64_t terms, bool fuses) {
    double needed = greater(all->sides[0].downward, all->sides[1].downward) * ROUNDOFF;
    all->quantum = all->count == 0 ? INFINITY : a->quantum * b->quantum;
    if (all->quantum >= greater(needed, FLT_MIN) && a->special_count + b->special_count == 0)
        return;
    all->quantum = INFINITY;
    for (int64_t k = 0; k < terms && (all->quantum > 0 || all->has_product != fuses); k++) {
        ends term = product_at(a, b, k, fuses);
        all->has_product |= (float)term.low != term.low || (float)term.high != term.high;
        if (term.low != term.high || (term.low != 0 && lowest_bit(term.low) < needed))
            all->quantum = 0;
        else if (term.low != 0)
            all->quantum = lesser(all->quantum, lowest_bit(term.low));
    }
}

/* A sum of terms of one sign is at least its largest term. That says more than the bound on the
 * error only while the other terms come to less than that bound. */
static void find_largest(survey *all, int which, const line *a, const line *b, int64_t terms) {
    side *s = &all->sides[which];
    double error = (double)all->count * ROUNDOFF * s->size;
    double seen = 0;
    double largest = 0;
    for (int64_t k = 0; s->downward == 0 && s->size > 0 && k < terms && seen - largest <= error;
         k++) {
        ends term = product_at(a, b, k, true);
        double end = which == 0 ? term.low : -term.high;
        seen += end;
        largest = greater(largest, end);
    }
    s->largest = largest < FLT_MIN ? 0 : lesser(largest, (float)largest);
}

/* Whether every product may be -0. No product may be below zero. */
static bool may_all_be_negative_zero(const line *a, const line *b, int64_t terms) {
    for (int64_t k = 0; k < terms; k++) {
        bool may_differ_in_sign = (signbit(a->low[k]) && !signbit(b->high[k])) ||
                                  (!signbit(a->high[k]) && signbit(b->low[k]));
        if (!may_differ_in_sign)
            return false;
    }
    return true;
}

static void survey_specials(const node_contract *rules, survey *all, const line *a, const line *b) {
    if (a->special_count + b->special_count == 0)
        return;
    // Without real algebra nothing is wild, so a NaN settles the sum.
    bool stops_at_nan =
        !contract_mentions(rules->terms, LIBERTY_ALGEBRA) && !may(rules, LIBERTY_ALGEBRA);
    int64_t i = 0;
    int64_t j = 0;
    while ((i < a->special_count || j < b->special_count) && !all->is_wild &&
           !(all->must_be_nan && stops_at_nan)) {
        int64_t in_a = i < a->special_count ? a->specials[i] : INT64_MAX;
        int64_t in_b = j < b->special_count ? b->specials[j] : INT64_MAX;
        int64_t k = in_a < in_b ? in_a : in_b;
        i += in_a == k;
        j += in_b == k;
        survey_term(rules, all,
                    allowed_step(rules, LS_OP_MUL, a->sets[k * a->step], b->sets[k * b->step]));
    }
}

void add_slack_of_products(const node_contract *rules, survey *all) {
    if (all->count == 0)
        return;
    if (may_rewrite(rules)) {
        all->quantum = 0;
        all->has_product = false; // The slack has room for their rounding.
        all->slack = (REWRITE_ERROR + ROUNDOFF) * greater(all->sides[0].size, all->sides[1].size);
        all->sides[0].largest = all->sides[1].largest = 0;
    }
    if (may_rewrite(rules) || (may(rules, LIBERTY_FLUSH) && all->quantum < FLT_MIN))
        all->slack += ldexp((double)all->count * FLT_MIN, all->growth) *
                      greater(rules->chain.other_roundings, 1);
}

static allowed dot_product(const node_contract *rules, const line *a, const line *b,
                           int64_t terms) {
    bool fuses = may(rules, LIBERTY_FMA);
    survey all = !fuses                             ? add_up(a, b, terms, false, false)
                 : a->quantum > 0 && b->quantum > 0 ? add_up(a, b, terms, true, true)
                                                    : add_up(a, b, terms, false, true);
    find_quantum(&all, a, b, terms, fuses);
    find_largest(&all, 0, a, b, terms);
    find_largest(&all, 1, a, b, terms);
    all.growth = a->growth + b->growth;
    all.shrinkage = a->shrinkage + b->shrinkage;
    add_slack_of_products(rules, &all);
    // Only a sum that is otherwise +0 at the least has a use for this. A special factor hides the
    // sign of its product here, and survey_specials asks for it.
    all.keeps_negative_zero =
        all.sides[0].size < FLT_MIN &&
        (a->special_count + b->special_count > 0 || may_all_be_negative_zero(a, b, terms));
    survey_specials(rules, &all, a, b);
    return allowed_surveyed_sum(rules, &all);
}

static void multiply(const node_contract *rules, const line *rows, int64_t height,
                     const line *columns, int64_t width, int64_t terms, allowed *out) {
    int64_t block = BLOCK_FACTORS / terms + 1;
    for (int64_t first = 0; first < width; first += block)
        for (int64_t i = 0; i < height; i++)
            for (int64_t j = first; j < width && j < first + block; j++)
                out[i * width + j] = dot_product(rules, &rows[i], &columns[j], terms);
}

bool allow_matmul(const node_contract *rules, operand left, operand right, const ls_shape *result,
                  allowed *out) {
    int64_t terms = left.shape->extents[left.shape->rank - 1];
    int64_t count = ls_shape_count(result);
    if (!may_reorder(rules) || is_bounded(rules->terms->bounds[LS_OP_MUL]) ||
        (double)terms * (double)count < LEAST_PACKED_TERMS)
        return allow_matmul_by_terms(rules, left, right, result, out);
    int64_t height = left.shape->rank > 1 ? left.shape->extents[left.shape->rank - 2] : 1;
    int64_t width = right.shape->rank > 1 ? right.shape->extents[right.shape->rank - 1] : 1;
    ls_arena arena = {0};
    const line *rows = pack_lines(rules, &arena, left, terms, 1);
    const line *columns = rows ? pack_lines(rules, &arena, right, terms, width) : NULL;
    for (int64_t cell = 0; columns && cell < count; cell += height * width) {
        ls_ref_factors first = ls_ref_factors_of(left.shape, right.shape, result, cell);
        multiply(rules, rows + first.left / terms, height, columns + first.right / terms, width,
                 terms, out + cell);
    }
    ls_arena_free(&arena);
    return columns != NULL;
}
