#include "fuzz/generate/operands.h"

#include "fuzz/generate/edges.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/sources.h"

#include <math.h>

#define QUARTER_TURN 1.5707963267948966

enum {
    LONG_CYCLE = 23,    /* a prime, so that a cycle of this length visits every vector lane */
    F32_MEAN_BITS = 13, /* Beside the square of this power of two, F32 loses a variance of 1. */
};

/* A source, as one parent of a node. */
typedef struct operand {
    draft *d;
    case_node *source;
    int64_t cells;
    int64_t row; /* The parent's last extent. */
} operand;

typedef void aim(const operand *o);

static float nearest(const operand *o, double number) {
    return domain_nearest(o->source->values, number);
}

/* A template's source keeps its range. Any other loses the one that an earlier aim gave it. */
static float *start_words(const operand *o, size_t length) {
    if (!o->d->profile->template_text)
        o->source->values = (domain){o->source->values.type};
    return start_cycle(o->d, o->source, length);
}

static void fill_between(const operand *o, double least, double most) {
    dice *d = o->d->dice;
    float *words = start_words(o, LONG_CYCLE);
    domain values = {o->source->values.type, true, nearest(o, least), nearest(o, most)};
    if (!o->d->profile->template_text) {
        o->source->values = values;
        o->source->data = (case_data){DATA_UNIFORM, .seed = random_bits(d) >> 40};
        return;
    }
    for (size_t i = 0; i < LONG_CYCLE; i++)
        words[i] = domain_uniform(values, random_bits(d));
}

static void fill_from(const operand *o, const double *numbers, size_t count) {
    static const size_t lengths[] = {3, 5, 7, 11, 13, 17, LONG_CYCLE};
    size_t length = RANDOM_ITEM(o->d->dice, lengths);
    length = o->cells > 0 && o->cells < (int64_t)length ? (size_t)o->cells : length;
    float *words = start_words(o, length);
    for (size_t i = 0; i < length; i++)
        words[i] = nearest(o, numbers[random_index(o->d->dice, count)]);
}

/* One number everywhere, but for another in a few cells. */
static void fill_but_for(const operand *o, double usual, double rare, size_t count) {
    float *word = start_words(o, 1);
    *word = nearest(o, usual);
    count = o->cells > 0 ? count : 0;
    patch *patches = draft_new(o->d, count, sizeof *patches);
    for (size_t i = 0; i < count; i++)
        patches[i] = (patch){random_cell(o->d->dice, o->cells), nearest(o, rare)};
    o->source->data.patches = patches;
    o->source->data.patch_count = count;
}

/* One word in every cell would hide which cell is read, and raw bits overflow nearly any sum. */
static void aim_at_terms(const operand *o) {
    case_data *data = &o->source->data;
    bool is_flat = data->kind == DATA_CYCLE && data->words.length == 1 && data->patch_count == 0;
    if ((is_flat || data->kind == DATA_BITS) && chance(o->d->dice, 85))
        *data = random_data(o->d, o->source->values, o->cells);
}

/* Where all cells are below zero, padding that takes part wins. */
static void aim_at_maximum(const operand *o) {
    if (least_in(o->source->values) < 0 && chance(o->d->dice, 20))
        fill_between(o, -9, -1);
}

/* Data of unit scale, whose result is not all saturated or NaN. Its patches mostly go. */
static void aim_at_unit_scale(const operand *o) {
    case_data *data = &o->source->data;
    if (o->d->is_exact) {
        aim_at_terms(o);
        return;
    }
    size_t kept = chance(o->d->dice, 25) ? data->patch_count : 0;
    *data = (case_data){DATA_UNIFORM, .seed = random_bits(o->d->dice) >> 40, kept, data->patches};
}

/* Large scores make a running maximum matter. */
static void aim_at_scores(const operand *o) {
    double size = chance(o->d->dice, 75) ? 4 : 24;
    if (chance(o->d->dice, 30))
        fill_between(o, -size, size);
    else
        aim_at_unit_scale(o);
}

/* The knees, the seams and the tails of the activations lie outside the usual -1 to 1. */
static void aim_at_curve(const operand *o) {
    static const double sizes[] = {0x1p-10, 4, 4, 8, 8, 24, 100};
    static const double knees[] = {-3, 3, -2.5, 2.5, 0, -0.0, 6, -6, 20, -20, 1, -1};
    double size = RANDOM_ITEM(o->d->dice, sizes);
    if (chance(o->d->dice, 15))
        fill_from(o, knees, COUNT_OF(knees));
    else if (chance(o->d->dice, 65))
        fill_between(o, -size, size);
}

/* A function that is built on exp has a threshold wherever that leaves the range of its type, or
 * loses 1 beside it, and a kernel may have each a little off. Some take exp of twice their operand.
 */
static void aim_at_exponential(const operand *o) {
    dice *d = o->d->dice;
    ls_type type = chance(d, 75) ? o->source->values.type : LS_F32;
    if (!chance(d, 45))
        return;
    const double limits[] = {ls_types[type].most, ls_types[type].most, ls_types[type].least_normal,
                             ls_least_subnormal(type), ldexp(1, ls_types[type].precision)};
    double numbers[LONG_CYCLE];
    for (size_t i = 0; i < LONG_CYCLE; i++) {
        double off = ldexp((double)random_between(d, -64, 64), -(int)random_between(d, 6, 10));
        numbers[i] = (log(RANDOM_ITEM(d, limits)) + off) / (chance(d, 20) ? 2 : 1);
        numbers[i] *= chance(d, 30) ? -1 : 1;
    }
    if (chance(d, 60))
        fill_from(o, numbers, LONG_CYCLE);
    else
        aim_at_curve(o);
}

/* Near a multiple of a quarter turn, a range reduction that is too short leaves no right digit. */
static void aim_at_angles(const operand *o) {
    dice *d = o->d->dice;
    double turns[LONG_CYCLE];
    int64_t most = INT64_C(1) << random_between(d, 2, 24);
    for (size_t i = 0; i < LONG_CYCLE; i++)
        turns[i] = QUARTER_TURN * (double)random_between(d, -most, most);
    if (chance(d, 30))
        fill_from(o, turns, LONG_CYCLE);
    else if (chance(d, 40))
        fill_between(o, -(double)most, (double)most);
}

static void aim_at_positive(const operand *o) {
    double most = ldexp(1, (int)random_between(o->d->dice, -2, 6));
    if (chance(o->d->dice, 60))
        fill_between(o, most / 64, most);
}

/* Optimisers rewrite these powers. */
static void aim_at_exponents(const operand *o) {
    static const double exponents[] = {2, 2, 3, 0.5, -0.5, -1, -2, 1, 0, 4, 1.5, 1 / 3.0};
    if (chance(o->d->dice, 60))
        fill_from(o, exponents, COUNT_OF(exponents));
}

/* Where the mean is large, a variance that is taken in one pass cancels. A narrow float is mostly
 * summed in F32, so its mean must often be as large as still leaves a spread. Where all is small or
 * constant, eps decides. */
static void aim_at_rows(const operand *o) {
    dice *d = o->d->dice;
    int precision = ls_types[o->source->values.type].precision;
    int64_t roll = random_between(d, 0, 99);
    int64_t most = precision > F32_MEAN_BITS ? F32_MEAN_BITS : precision - 1;
    int64_t least = chance(d, 50) && most > 4 ? most - 2 : 2;
    double mean = ldexp(chance(d, 70) ? 1 : -1, (int)random_between(d, least, most));
    double small = ldexp(1, (int)random_between(d, -12, -5));
    if (roll < 25)
        fill_between(o, mean - 1, mean + 1);
    else if (roll < 34)
        fill_between(o, -small, small);
    else if (roll < 42)
        fill_but_for(o, (double)random_between(d, -3, 7) / 3, 4, random_index(d, 3));
    else if (roll < 80)
        aim_at_unit_scale(o);
}

static void aim_at_variances(const operand *o) {
    static const double variances[] = {1, 4, 0.25, 0, 1e-5, 1e-3, 0.3, 9};
    if (chance(o->d->dice, 35))
        fill_from(o, variances, COUNT_OF(variances));
    else
        fill_between(o, 0.125, 4);
}

/* Every second row is shut, and the others are mostly open. */
static void shut_every_other_row(const operand *o, double open, double shut) {
    float *words = start_words(o, 2 * (size_t)o->row);
    int64_t shut_row = chance(o->d->dice, 50);
    for (int64_t i = 0; i < 2 * o->row; i++)
        words[i] = nearest(o, i / o->row == shut_row || chance(o->d->dice, 15) ? shut : open);
}

/* A mask that is shut nearly everywhere has rows that see nothing, and rows whose first tiles are
 * shut. Masks of padding shut the first or the last keys of each row. */
static void aim_at_mask(const operand *o) {
    dice *d = o->d->dice;
    ls_type type = o->source->values.type;
    const double floors[] = {-INFINITY, -INFINITY, -INFINITY, -10000, ls_types[type].least};
    double open = type == LS_BOOL;
    double shut = type == LS_BOOL ? 0 : RANDOM_ITEM(d, floors);
    int64_t roll = random_between(d, 0, 99);
    if (roll < 15) {
        fill_but_for(o, shut, open, 1 + random_index(d, 5));
    } else if (roll < 40 && o->row > 1 && o->row <= LONG_CYCLE) {
        float *words = start_words(o, (size_t)o->row);
        int64_t edge = random_between(d, 1, o->row - 1);
        bool opens_first = chance(d, 60);
        for (int64_t key = 0; key < o->row; key++)
            words[key] = nearest(o, (key < edge) == opens_first ? open : shut);
    } else if (roll < 60 && o->row > 0 && 2 * o->row <= LONG_CYCLE) {
        shut_every_other_row(o, open, shut);
    } else if (roll < 75) {
        fill_between(o, type == LS_BOOL ? 0 : -2, type == LS_BOOL ? 1 : 2);
    } else {
        fill_from(o, (const double[]){open, open, shut}, 3);
    }
}

/* The extreme comes more than once, and mostly neither first nor last. */
static void aim_at_ties(const operand *o) {
    static const double few[] = {0, -0.0, 1, 1, 2, -1};
    dice *d = o->d->dice;
    if (chance(d, 25))
        fill_from(o, few, COUNT_OF(few));
    else if (chance(d, 25))
        fill_but_for(o, 1, chance(d, 50) ? 2 : 0, 2 + random_index(d, 4));
}

static void aim_at_low_limit(const operand *o) {
    static const double limits[] = {0, 0, -1, -0.5, -3, 0.25, -INFINITY};
    if (chance(o->d->dice, 75))
        fill_from(o, limits, COUNT_OF(limits));
}

static void aim_at_high_limit(const operand *o) {
    static const double limits[] = {6, 6, 1, 0.5, 3, 0, INFINITY};
    if (chance(o->d->dice, 75))
        fill_from(o, limits, COUNT_OF(limits));
}

/* A parent that is not listed keeps the data that it has. */
static aim *const aims[LS_OP_TOTAL][LS_MOST_EXPANDED_PARENTS] = {
    [LS_OP_EXP] = {aim_at_exponential},
    [LS_OP_TANH] = {aim_at_exponential},
    [LS_OP_SIGMOID] = {aim_at_exponential},
    [LS_OP_SILU] = {aim_at_exponential},
    [LS_OP_ERF] = {aim_at_curve},
    [LS_OP_SIN] = {aim_at_angles},
    [LS_OP_COS] = {aim_at_angles},
    [LS_OP_POW] = {aim_at_positive, aim_at_exponents},
    [LS_OP_ARGMAX] = {aim_at_ties},
    [LS_OP_ARGMIN] = {aim_at_ties},
    [LS_OP_CONV] = {aim_at_terms, aim_at_terms, aim_at_terms},
    [LS_OP_MAX_POOL] = {aim_at_maximum},
    [LS_OP_AVG_POOL] = {aim_at_terms},
    [LS_OP_RESIZE] = {aim_at_terms},
    [LS_OP_GELU] = {aim_at_curve},
    [LS_OP_CLIP] = {aim_at_curve, aim_at_low_limit, aim_at_high_limit},
    [LS_OP_ELU] = {aim_at_curve},
    [LS_OP_SOFTPLUS] = {aim_at_curve},
    [LS_OP_HARD_SIGMOID] = {aim_at_curve},
    [LS_OP_HARD_SWISH] = {aim_at_curve},
    [LS_OP_RSQRT] = {aim_at_positive},
    [LS_OP_LAYER_NORM] = {aim_at_rows, aim_at_unit_scale, aim_at_unit_scale},
    [LS_OP_RMS_NORM] = {aim_at_rows, aim_at_unit_scale},
    [LS_OP_GROUP_NORM] = {aim_at_rows, aim_at_unit_scale, aim_at_unit_scale},
    [LS_OP_BATCH_NORM] = {aim_at_terms, aim_at_unit_scale, aim_at_variances, aim_at_unit_scale,
                          aim_at_unit_scale},
    [LS_OP_ATTENTION] = {aim_at_scores, aim_at_unit_scale, aim_at_unit_scale, aim_at_mask},
    [LS_OP_ROPE] = {aim_at_terms, aim_at_unit_scale, aim_at_unit_scale},
    [LS_OP_CROSS_ENTROPY] = {aim_at_scores},
};

void aim_at_operands(draft *d, int percent) {
    // A target that is about special words keeps most of them.
    percent -= d->profile->special_percent > 50 ? percent / 2 : 0;
    for (const case_node *node = d->c->nodes; node < d->c->nodes + d->c->node_count; node++) {
        for (size_t i = 0; i < node->parents.length && i < LS_MOST_EXPANDED_PARENTS; i++) {
            aim *draw = aims[node->op][i];
            case_node *source = draw ? source_behind(d, node->parents.items[i]) : NULL;
            if (!source || !chance(d->dice, percent))
                continue;
            const ls_shape *parent = &d->shapes[node->parents.items[i]];
            draw(&(operand){d, source, cells_in(&d->shapes[source - d->c->nodes]),
                            parent->rank > 0 ? parent->extents[parent->rank - 1] : 1});
        }
    }
}
