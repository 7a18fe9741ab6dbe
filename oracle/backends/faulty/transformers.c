/* Faults in norms, attention, rotary embeddings and the loss. */
#include "oracle/backends/faulty/recompute.h"

#include <stdlib.h>

/* The mean of the `power`th powers of the terms less `centre`. */
static double moment(const float *terms, int64_t count, double centre, int power) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += power == 1 ? terms[i] - centre : (terms[i] - centre) * (terms[i] - centre);
    return sum / (double)count;
}

/* Normalises one line of x again, with another divisor. */
static void divide_line(scene *s, int64_t first, int64_t count, double mean, double sound,
                        double wrong) {
    for (int64_t cell = first; cell < first + count; cell++) {
        double term = parent_cells(s, 0)[cell] - mean;
        if (s->parent_count > 1)
            term *= stretched_cell(s, 1, &s->node->shape, cell);
        double bias = s->parent_count > 2 ? stretched_cell(s, 2, &s->node->shape, cell) : 0;
        spoil(s, cell, term / sound + bias, term / wrong + bias);
    }
}

/* Only a line whose mean is 100 deviations or more from zero is touched. */
static void layer_norm_one_pass(scene *s) {
    int64_t line =
        s->op == LS_OP_LAYER_NORM && s->count > 0 ? cells_from(&s->node->shape, own_axis(s)) : 0;
    for (int64_t first = 0; line > 0 && first < s->count; first += line) {
        const float *terms = parent_cells(s, 0) + first;
        double mean = moment(terms, line, 0, 1);
        double variance = moment(terms, line, mean, 2);
        double eps = word_or(s, LS_KEY_EPS, LS_USUAL_EPS);
        float squares = (float)moment(terms, line, 0, 2);
        float cancelled = squares - (float)mean * (float)mean;
        if (isfinite(squares) && mean * mean >= 1e4 * variance)
            divide_line(s, first, line, mean, sqrt(variance + eps), sqrt(fmax(cancelled, 0) + eps));
    }
}

static void rms_norm_eps(scene *s) {
    int64_t line =
        s->op == LS_OP_RMS_NORM && s->count > 0 ? cells_from(&s->node->shape, own_axis(s)) : 0;
    for (int64_t first = 0; line > 0 && first < s->count; first += line) {
        double squares = moment(parent_cells(s, 0) + first, line, 0, 2);
        double eps = word_or(s, LS_KEY_EPS, LS_USUAL_EPS);
        divide_line(s, first, line, 0, sqrt(squares + eps), sqrt(squares) + eps);
    }
}

/* What an attention kernel does wrong. A zeroed one is sound. */
typedef struct mistake {
    bool aligns_last_query, deals_heads_in_turn, keeps_stale_sum, opens_shut_rows;
} mistake;

enum {
    KEY_TILE = 32,
};

static int64_t extent_back(const ls_shape *shape, int back) {
    return back <= shape->rank ? shape->extents[shape->rank - back] : 1;
}

/* `row` counts the queries of all heads, and `first` is the first key of that row's head. */
static double score_of(const scene *s, mistake m, int64_t row, int64_t first, int64_t key) {
    ls_shape scores = *parent_shape(s, 0);
    int64_t width = extent_back(&scores, 1);
    int64_t queries = extent_back(&scores, 2);
    int64_t keys = scores.extents[scores.rank - 1] = extent_back(parent_shape(s, 1), 2);
    if (integer_at(s, LS_KEY_CAUSAL) &&
        key > row % queries + (m.aligns_last_query ? keys - queries : 0))
        return -INFINITY;
    double score = 0;
    for (int64_t i = 0; i < width; i++)
        score += (double)parent_cells(s, 0)[row * width + i] *
                 parent_cells(s, 1)[(first + key) * width + i];
    score *= word_or(s, LS_KEY_SCALE, width > 0 ? 1 / sqrt((double)width) : 1);
    if (s->parent_count < 4)
        return score;
    float mask = stretched_cell(s, 3, &scores, row * keys + key);
    if (parent_shape(s, 3)->type != LS_BOOL)
        return score + mask;
    return ls_integer_of(mask) ? score : -INFINITY;
}

/* The first key of the head that a row of queries reads. */
static int64_t first_key(const scene *s, mistake m, int64_t row) {
    const ls_shape *q = parent_shape(s, 0);
    const ls_shape *v = parent_shape(s, 2);
    int64_t heads = extent_back(q, 3);
    int64_t key_heads = extent_back(v, 3);
    int64_t head = row / extent_back(q, 2);
    int64_t key_head = m.deals_heads_in_turn ? head % key_heads : head % heads * key_heads / heads;
    return (head / heads * key_heads + key_head) * extent_back(v, 2);
}

/* One row of the result, by an online softmax, whose running sums are rescaled whenever the peak
 * rises. */
static void attend_row(const scene *s, mistake m, int64_t row, double *sums) {
    int64_t width = extent_back(parent_shape(s, 2), 1);
    int64_t keys = extent_back(parent_shape(s, 2), 2);
    int64_t first = first_key(s, m, row);
    const float *values = parent_cells(s, 2) + first * width;
    double peak = -INFINITY;
    double total = 0;
    memset(sums, 0, (size_t)width * sizeof *sums);
    for (int64_t key = 0; key < keys; key++) {
        double score = score_of(s, m, row, first, key);
        if (score == -INFINITY)
            continue;
        double fading = score > peak ? exp(peak - score) : 1;
        peak = score > peak ? score : peak;
        double weight = exp(score - peak);
        total = total * fading + weight;
        if (m.keeps_stale_sum && key >= KEY_TILE && key >= keys - keys % KEY_TILE)
            fading = 1;
        for (int64_t i = 0; i < width; i++)
            sums[i] = sums[i] * fading + weight * values[key * width + i];
    }
    bool is_shut = total == 0 && integer_at(s, LS_KEY_SAFE);
    for (int64_t cell = 0; is_shut && m.opens_shut_rows && cell < keys * width; cell++)
        sums[cell % width] += values[cell];
    for (int64_t i = 0; i < width; i++)
        sums[i] /= is_shut ? (double)keys : total;
}

static void attend_with(scene *s, mistake m) {
    int64_t width = extent_back(parent_shape(s, 2), 1);
    double *sound = s->count > 0 ? calloc(2 * (size_t)width, sizeof *sound) : NULL;
    for (int64_t row = 0; sound && row < s->count / width; row++) {
        attend_row(s, (mistake){0}, row, sound);
        attend_row(s, m, row, sound + width);
        for (int64_t i = 0; i < width; i++)
            spoil(s, row * width + i, sound[i], sound[width + i]);
    }
    free(sound);
}

/* The number of keys if the node is an attention, and otherwise 0. */
static int64_t keys_of(const scene *s) {
    return s->op == LS_OP_ATTENTION ? extent_back(parent_shape(s, 1), 2) : 0;
}

static void causal_offset(scene *s) {
    if (s->op == LS_OP_ATTENTION && keys_of(s) > extent_back(parent_shape(s, 0), 2) &&
        integer_at(s, LS_KEY_CAUSAL))
        attend_with(s, (mistake){.aligns_last_query = true});
}

static void heads_in_turn(scene *s) {
    if (keys_of(s) > 0 && extent_back(parent_shape(s, 0), 3) != extent_back(parent_shape(s, 1), 3))
        attend_with(s, (mistake){.deals_heads_in_turn = true});
}

static void stale_tile(scene *s) {
    if (keys_of(s) > KEY_TILE)
        attend_with(s, (mistake){.keeps_stale_sum = true});
}

static void shut_row(scene *s) {
    if (keys_of(s) > 0 && integer_at(s, LS_KEY_SAFE) && s->parent_count > 3 &&
        parent_shape(s, 3)->type == LS_BOOL)
        attend_with(s, (mistake){.opens_shut_rows = true});
}

static void rope_tail(scene *s) {
    if (s->op != LS_OP_ROPE || !integer_at(s, LS_KEY_INTERLEAVED))
        return;
    ls_shape half = s->node->shape;
    int64_t pairs = half.extents[s->rank - 1] /= 2;
    for (int64_t pair = 0; pairs > 4 && pair < s->count / 2; pair++) {
        if (pair % pairs < pairs - pairs % 4)
            continue;
        const float *x = parent_cells(s, 0) + 2 * pair;
        double cosine = stretched_cell(s, 1, &half, pair);
        double sine = stretched_cell(s, 2, &half, pair);
        spoil(s, 2 * pair + 1, x[0] * sine + x[1] * cosine,
              (x[0] * cosine - x[1] * sine) * sine + x[1] * cosine);
    }
}

static void ignore_zero(scene *s) {
    if (s->op != LS_OP_CROSS_ENTROPY || !ls_attrs_omit(&s->node->attrs, LS_KEY_IGNORE) ||
        s->rank < 2)
        return;
    for (int64_t cell = 0; cell < s->count; cell++)
        if (ls_integer_of(parent_cells(s, 1)[cell]) == 0)
            spoil(s, cell, s->out[cell], 0);
}

const planted_fault transformer_faults[] = {
    FUSED_FAULT("layer-norm-one-pass", "layer_norm takes its variance as E[x^2] - E[x]^2",
                layer_norm_one_pass),
    FUSED_FAULT("rms-norm-eps", "rms_norm adds eps after the root", rms_norm_eps),
    FUSED_FAULT("causal-offset", "a causal mask lines the last query up with the last key",
                causal_offset),
    FUSED_FAULT("heads-in-turn", "grouped heads take the key heads in turn", heads_in_turn),
    FUSED_FAULT("stale-tile", "attention does not rescale its sum after the last tile of 32 keys",
                stale_tile),
    FUSED_FAULT("shut-row", "a safe attention gives the mean of v where a bool mask shuts a row",
                shut_row),
    FUSED_FAULT("rope-tail", "an interleaved rope rereads a turned cell after blocks of 4 pairs",
                rope_tail),
    FUSED_FAULT("ignore-zero", "a cross_entropy of images ignores class 0 by default", ignore_zero),
    {0},
};
