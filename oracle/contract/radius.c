#include "oracle/contract/radius.h"

#include <stdlib.h>

#include "lib/tensor/error.h"
#include "oracle/contract/sampled.h"
#include "oracle/contract/sums.h"

enum {
    LEAST_TERMS = 1 << 16,
    MOST_TERMS_IN_A_SUM = 1 << 22, /* Beyond this, a sum in floats bounds nothing. */
    /* The centre is added up in this many blocks, which keeps its own error small. */
    CENTRE_BLOCKS = 16,
};

/* An operand, as centres and radii. */
typedef struct factors {
    ls_tensor *centre;
    ls_tensor *size;   /* The greatest magnitude of each. */
    ls_tensor *radius; /* NULL if each is one word. */
    double quantum;    /* A power of two that divides each, or 0 if none is known. */
    int growth, shrinkage;
    bool has_negative;
} factors;

/* Whether a matmul has enough terms to repay the method. */
static bool is_large_matmul(const ls_shape *left, const ls_shape *result) {
    int64_t terms = left->extents[left->rank - 1];
    return terms <= MOST_TERMS_IN_A_SUM &&
           (double)terms * (double)ls_shape_count(result) >= LEAST_TERMS;
}

/* Gives up at the first word with many bits, since only small integers and their like add up
 * exactly. */
static double quantum_of(const ls_tensor *words) {
    double quantum = INFINITY;
    for (int64_t i = 0; i < words->count; i++) {
        double word = words->cells[i];
        if (word != 0 && lowest_bit(word) < fabs(word) * 0x1p-12)
            return 0;
        quantum = word == 0 ? quantum : lesser(quantum, lowest_bit(word));
    }
    return quantum;
}

static bool take_words(const node_contract *rules, const float *words, factors *f) {
    uint32_t least = LS_WORD_ONE;
    uint32_t most = LS_WORD_ONE;
    uint32_t negatives = 0;
    float *sizes = f->size->cells;
    for (int64_t i = 0; i < f->size->count; i++) {
        uint32_t size = ls_word_of(words[i]) & ~LS_WORD_SIGN;
        sizes[i] = ls_cell_of(size);
        least = size != 0 && size < least ? size : least;
        most = size > most ? size : most;
        negatives |= ls_word_of(words[i]) > LS_WORD_SIGN;
    }
    allowed smallest = only_word(ls_cell_of(least));
    allowed largest = only_word(ls_cell_of(most));
    f->has_negative = negatives;
    f->growth = growth_of(largest);
    f->shrinkage = shrinkage_of(smallest);
    // A subnormal may have been flushed on its way here, so it is more than one word.
    return smallest.low >= FLT_MIN && is_ordinary_factor(rules, smallest) &&
           is_ordinary_factor(rules, largest);
}

static float rounded_up(double number) {
    float word = (float)number;
    return word < number ? ls_cell_of(ls_word_of(word) + 1) : word;
}

static bool take_sets(const node_contract *rules, const allowed *sets, factors *f) {
    bool has_range = false;
    for (int64_t i = 0; i < f->size->count; i++) {
        allowed set = flushed(rules, rounded(sets[i]), FLT_MIN);
        if (!is_ordinary_factor(rules, set))
            return false;
        float centre = f->centre->cells[i] = (float)((set.low + set.high) / 2);
        f->radius->cells[i] = rounded_up(greater(set.high - centre, centre - set.low));
        f->size->cells[i] = (float)greater(fabs(set.low), fabs(set.high));
        has_range |= set.low != set.high;
        f->has_negative |= set.low < 0;
        if (may_regroup(rules) && growth_of(set) > f->growth)
            f->growth = growth_of(set);
        if (may_regroup(rules) && shrinkage_of(set) > f->shrinkage)
            f->shrinkage = shrinkage_of(set);
    }
    if (!has_range) {
        ls_tensor_free(f->radius);
        f->radius = NULL;
    }
    return true;
}

static radius_result take(const node_contract *rules, operand from, factors *f, ls_error *error) {
    f->size = ls_tensor_allocate(from.shape, error);
    f->radius = from.sets ? ls_tensor_allocate(from.shape, error) : NULL;
    f->centre = from.sets ? ls_tensor_allocate(from.shape, error)
                          : ls_tensor_wrap((size_t)from.shape->rank, from.shape->extents, NULL,
                                           (float *)from.words, error);
    if (!f->size || !f->centre || (from.sets && !f->radius))
        return RADIUS_FAILED;
    if (!(from.sets ? take_sets(rules, from.sets, f) : take_words(rules, from.words, f)))
        return RADIUS_UNFIT;
    f->quantum = f->radius ? 0 : quantum_of(f->centre);
    return RADIUS_DONE;
}

static void drop(const factors *f) {
    ls_tensor_free(f->centre);
    ls_tensor_free(f->size);
    ls_tensor_free(f->radius);
}

/* Adds a matmul to `sums`, in blocks of `block` terms. A factor that is NULL counts as zeros. */
static bool add_product(double *sums, const ls_tensor *left, const ls_tensor *right, int64_t block,
                        ls_error *error) {
    int64_t terms = left && right ? left->shape.extents[left->shape.rank - 1] : 0;
    for (int64_t first = 0; first < terms; first += block) {
        term_range range = {first, first + block < terms ? first + block : terms, 1};
        ls_tensor *part = sampled_matmul(left, right, range, error);
        if (!part)
            return false;
        for (int64_t i = 0; i < part->count; i++)
            sums[i] += part->cells[i];
        ls_tensor_free(part);
    }
    return true;
}

/* What the fast runtime found for one cell. */
typedef struct dot {
    double centre, size, radius;
} dot;

/* A sum of `terms` products in floats is within this share of the sum of their sizes. */
static double error_of_sum(int64_t terms) {
    double first_order = (double)(terms + 2) * ROUNDOFF;
    return first_order / (1 - 2 * first_order);
}

static allowed allowed_dot(const node_contract *rules, const factors *a, const factors *b,
                           int64_t terms, int64_t block, dot found) {
    double quantum =
        found.size == 0 ? lesser(a->quantum, 1) * lesser(b->quantum, 1) : a->quantum * b->quantum;
    bool is_exact = quantum >= FLT_MIN && found.size < quantum / ROUNDOFF;
    double underflow = (double)terms * FLT_TRUE_MIN;
    double size = is_exact ? found.size : found.size * (1 + error_of_sum(terms)) + underflow;
    bool has_negative = a->has_negative || b->has_negative;
    survey all = {{{found.centre, size, has_negative ? size : 0}, {-found.centre, size, size}},
                  .count = terms,
                  .quantum = is_exact ? quantum : 0,
                  .has_product = !is_exact,
                  .keeps_negative_zero = found.size < FLT_MIN};
    if (may_regroup(rules)) {
        all.growth = a->growth + b->growth;
        all.shrinkage = a->shrinkage + b->shrinkage;
    }
    add_slack_of_products(rules, &all);
    if (!is_exact)
        all.slack +=
            size * error_of_sum(block) + found.radius * (1 + error_of_sum(terms)) + 3 * underflow;
    return allowed_surveyed_sum(rules, &all);
}

static radius_result multiply(const node_contract *rules, const factors *a, const factors *b,
                              int64_t count, allowed *out, ls_error *error) {
    int64_t terms = a->size->shape.extents[a->size->shape.rank - 1];
    int64_t block = (terms - 1) / CENTRE_BLOCKS + 1;
    double *centres = calloc(3 * (size_t)count, sizeof *centres);
    if (!centres) {
        ls_out_of_memory(error);
        return RADIUS_FAILED;
    }
    double *sizes = centres + count;
    double *radii = sizes + count;
    bool is_multiplied = add_product(centres, a->centre, b->centre, block, error) &&
                         add_product(sizes, a->size, b->size, terms, error) &&
                         add_product(radii, a->radius, b->size, terms, error) &&
                         add_product(radii, a->size, b->radius, terms, error);
    radius_result result = is_multiplied ? RADIUS_DONE : RADIUS_FAILED;
    for (int64_t i = 0; result == RADIUS_DONE && i < count; i++) {
        if (sizes[i] + radii[i] < FLT_MAX / 4)
            out[i] = allowed_dot(rules, a, b, terms, block, (dot){centres[i], sizes[i], radii[i]});
        else
            result = RADIUS_UNFIT;
    }
    free(centres);
    return result;
}

radius_result allow_matmul_by_radius(const node_contract *rules, operand left, operand right,
                                     const ls_shape *result, allowed *out, ls_error *error) {
    if (!may_reorder(rules) || is_bounded(rules->terms->bounds[LS_OP_MUL]) ||
        !is_large_matmul(left.shape, result))
        return RADIUS_UNFIT;
    factors a = {0};
    factors b = {0};
    radius_result outcome = take(rules, left, &a, error);
    if (outcome == RADIUS_DONE)
        outcome = take(rules, right, &b, error);
    if (outcome == RADIUS_DONE)
        outcome = multiply(rules, &a, &b, ls_shape_count(result), out, error);
    drop(&a);
    drop(&b);
    return outcome;
}
