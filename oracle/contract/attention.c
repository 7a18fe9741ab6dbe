#include "oracle/contract/attention.h"

#include "lib/ref/cell.h"
#include "oracle/contract/ball.h"

#include <stdlib.h>

#define NEGLIGIBLE 0x1p-60 /* A smaller share of the weights leaves every partial sum as it is. */
/* What a vectorised exp may give for a weight that underflows, as a share of the greatest. */
#define LEAST_WEIGHT 0x1p-120

/* A weight, as a share of the greatest one. */
typedef struct weight {
    double least, usual, most;
} weight;

typedef struct attender {
    const node_contract *rules;
    const ls_node *node;
    const operand *parents;
    ls_shape scores;
    int64_t keys, width, value_width;
    double scale;
    double factor_roundoff; /* How far a factor of either product may be cut. */
    ls_type score_type;     /* The type that the scores may be rounded to. */
    ball *query, *k, *v;    /* One row of q, and the head of k and of v that it reads. */
    int64_t head;           /* Which head of k that is. */
    ball *row;              /* The scores. A masked one is at -inf. */
    weight *weights;
} attender;

static void load(const attender *a, ball *to, size_t parent, int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] = ball_of(a->rules, a->parents[parent].sets[first + i]);
}

static bool has_nan(const attender *a, size_t parent, int64_t first, int64_t count) {
    bool has = false;
    for (int64_t i = 0; i < count; i++)
        has |= must_be_nan(a->parents[parent].sets[first + i]);
    return has;
}

/* What an f16 accumulator may lose in one step, below its normal numbers. */
static double accumulator_underflow(const attender *a) {
    return may(a->rules, LIBERTY_F16_ACCUMULATOR) ? ls_least_subnormal(LS_F16) : 0;
}

/* The scale may be applied to either factor or to their sum, and may take in log2(e). */
static ball scaled_product(const attender *a, const ball *key) {
    ball sum = {0};
    double size = 0;
    double sizes = 0;
    for (int64_t i = 0; i < a->width; i++) {
        ball product = ball_product(a->query[i], key[i]);
        sum.centre += product.centre;
        sum.radius += product.radius;
        size += size_of_ball(product);
        sizes += size_of_ball(a->query[i]) + size_of_ball(key[i]) + 1;
    }
    double gain = fabs(a->scale) + 1;
    if (!((size + sizes + 1) * gain < LARGEST_SAFE && 2 * size * gain < largest_sum_of(a->rules)))
        return (ball){0, INFINITY};
    double relative =
        (double)a->width * accumulator_roundoff(a->rules) + 10 * ROUNDOFF + 3 * a->factor_roundoff;
    return (ball){sum.centre * a->scale, (sum.radius + relative * size) * fabs(a->scale) +
                                             sizes * gain * underflow_of(a->rules) +
                                             (double)a->width * gain * accumulator_underflow(a)};
}

/* What the masks add to a score. */
static ball mask_at(const attender *a, const ls_ref_coordinates *at) {
    static const ball masked = {-INFINITY};
    int rank = a->scores.rank;
    bool is_ahead = a->node->attrs.of[LS_KEY_CAUSAL].integer && at->at[rank - 1] > at->at[rank - 2];
    if (a->node->parents.length < 4)
        return is_ahead ? masked : (ball){0};
    const operand *mask = &a->parents[3];
    allowed set = mask->sets[ls_ref_broadcast_index(mask->shape, &a->scores, at)];
    if (mask->shape->type == LS_BOOL)
        return is_ahead || set.high == 0 ? masked : (ball){0, set.low == 0 ? INFINITY : 0};
    if (set.high == -INFINITY && set.nan == NO_NAN && !set.is_wild)
        return masked;
    ball added = ball_of(a->rules, set);
    added.radius += 4 * ROUNDOFF * size_of_ball(added);
    return is_ahead && isfinite(added.radius) ? masked : added;
}

typedef enum row_kind {
    ROW_ORDINARY,
    ROW_MASKED, /* It may look at no key. */
    ROW_NAN,
    ROW_OPEN, /* Algorithms differ, as when a masked score is not finite. */
} row_kind;

static row_kind score_row(attender *a, int64_t row) {
    ls_ref_coordinates at = ls_ref_coordinates_of(&a->scores, row * a->keys);
    bool is_open = false;
    bool is_masked = true;
    for (int64_t key = 0; key < a->keys; key++) {
        at.at[a->scores.rank - 1] = key;
        ball mask = mask_at(a, &at);
        ball product = scaled_product(a, a->k + key * a->width);
        a->row[key] = (ball){product.centre + mask.centre, product.radius + mask.radius};
        if (a->score_type != LS_F32 && isfinite(mask.centre))
            a->row[key].radius +=
                roundoff_of(a->score_type) * (size_of_ball(product) + size_of_ball(a->row[key]));
        is_masked &= mask.centre == -INFINITY;
        if (isfinite(a->row[key].radius))
            continue;
        is_open = true;
        if (isfinite(size_of_ball(mask)) &&
            (has_nan(a, 0, row * a->width, a->width) ||
             has_nan(a, 1, (a->head * a->keys + key) * a->width, a->width)))
            return ROW_NAN;
    }
    if (is_open)
        return ROW_OPEN;
    return is_masked ? ROW_MASKED : ROW_ORDINARY;
}

/* Each exponential is off by the bound. An online softmax also scales the weights so far whenever
 * the peak rises, which can happen once for each. Returns how many weights count, or 0 if even the
 * greatest score may overflow. */
static double weigh_row(attender *a) {
    double peak = -INFINITY;
    double least_peak = -INFINITY;
    for (int64_t key = 0; key < a->keys; key++) {
        peak = greater(peak, a->row[key].centre + a->row[key].radius);
        least_peak = greater(least_peak, a->row[key].centre - a->row[key].radius);
    }
    if (!(greater(peak, -least_peak) < lesser(LARGEST_SAFE, ls_types[a->score_type].most)))
        return 0;
    double counted = 0;
    for (int64_t key = 0; key < a->keys; key++)
        counted += a->row[key].centre + a->row[key].radius - least_peak > log(NEGLIGIBLE);
    const error_bound *bounds = a->rules->terms->bounds;
    double ulp = greater((double)bounds[LS_OP_ATTENTION].ulp, (double)bounds[LS_OP_SOFTMAX].ulp);
    double each = (2 * ulp + 1) * ROUNDOFF;
    for (int64_t key = 0; key < a->keys; key++) {
        double exponent = a->row[key].centre - peak;
        double doubt =
            a->row[key].radius + each * (counted + 1) + 3 * ROUNDOFF * lesser(-exponent, 128);
        // A key that is far below the peak still counts if the peak itself is in doubt.
        double most = exponent > -INFINITY ? greater(exp(exponent + doubt), DBL_MIN) : 0;
        a->weights[key] = (weight){exp(exponent - doubt), exp(exponent), most};
    }
    return counted;
}

/* Errors in the weights move their mean only by how far each value lies from it, and never out of
 * the values' range. The roundings of the two sums come on top. */
static allowed mixed(const attender *a, int64_t column, double counted) {
    const ball *v = a->v + column;
    double total = 0;
    double sum = 0;
    double sizes = 0;
    for (int64_t key = 0; key < a->keys; key++) {
        total += a->weights[key].usual;
        sum += a->weights[key].usual * v[key * a->value_width].centre;
        sizes += size_of_ball(v[key * a->value_width]);
    }
    if (!(2 * sizes < largest_sum_of(a->rules)))
        return EVERYTHING;
    double mean = total > 0 ? sum / total : 0;
    double least_total = 0;
    double shift = 0;
    double size = 0;
    allowed range = NOTHING;
    for (int64_t key = 0; key < a->keys; key++) {
        weight w = a->weights[key];
        ball value = v[key * a->value_width];
        least_total += w.least;
        shift += (w.most - w.usual) * fabs(value.centre - mean) + w.most * value.radius;
        size += w.most * size_of_ball(value);
        range.low = w.most > 0 ? lesser(range.low, value.centre - value.radius) : range.low;
        range.high = w.most > 0 ? greater(range.high, value.centre + value.radius) : range.high;
    }
    bool is_weighed = least_total > 0 && isfinite(shift + size);
    double low = is_weighed ? greater(range.low, mean - shift / least_total) : range.low;
    double high = is_weighed ? lesser(range.high, mean + shift / least_total) : range.high;
    double largest = greater(fabs(range.low), fabs(range.high));
    double relative = (3 * counted + 4) * accumulator_roundoff(a->rules) + 2 * a->factor_roundoff;
    bool has_f16_weights = (a->rules->type == LS_F16 && a->factor_roundoff > 0) ||
                           stored_factor_type(a->rules) == LS_F16;
    double lost = has_f16_weights ? ls_least_subnormal(LS_F16) : NEGLIGIBLE * (double)a->keys;
    double rounding = relative * (is_weighed ? lesser(size / least_total, largest) : largest) +
                      lost * (double)a->keys * largest +
                      (LEAST_WEIGHT + a->rules->terms->bounds[LS_OP_SOFTMAX].absolute) * sizes +
                      2 * (double)a->keys * (underflow_of(a->rules) + accumulator_underflow(a)) +
                      a->rules->terms->bounds[a->rules->op].absolute;
    return relative < 1 ? set_of_ball((ball){low / 2 + high / 2, fabs(high - low) / 2 + rounding})
                        : EVERYTHING;
}

static allowed allow_cell(const attender *a, row_kind kind, int64_t column, double counted) {
    bool is_finite = true;
    for (int64_t key = 0; key < a->keys; key++) {
        int64_t cell = key * a->value_width + column;
        if (isfinite(a->v[cell].radius))
            continue;
        is_finite = false;
        if (kind == ROW_ORDINARY && a->weights[key].least > NEGLIGIBLE &&
            has_nan(a, 2, a->head * a->keys * a->value_width + cell, 1))
            return ONLY_NAN;
    }
    if (kind == ROW_NAN || (kind == ROW_MASKED && !a->node->attrs.of[LS_KEY_SAFE].integer))
        return ONLY_NAN;
    if (kind == ROW_OPEN || !is_finite)
        return EVERYTHING;
    return kind == ROW_MASKED ? set_of_ball((ball){0}) : mixed(a, column, counted);
}

static void allow_rows(attender *a, allowed *out) {
    int64_t rows = ls_shape_count(&a->node->shape) / a->value_width;
    int64_t rows_of_a_head =
        rows / (ls_shape_count(a->parents[2].shape) / a->keys / a->value_width);
    for (int64_t row = 0; row < rows; row++) {
        if (row % rows_of_a_head == 0) {
            a->head = row / rows_of_a_head;
            load(a, a->k, 1, a->head * a->keys * a->width, a->keys * a->width);
            load(a, a->v, 2, a->head * a->keys * a->value_width, a->keys * a->value_width);
        }
        load(a, a->query, 0, row * a->width, a->width);
        row_kind kind = score_row(a, row);
        double counted = kind == ROW_ORDINARY ? weigh_row(a) : 1;
        for (int64_t column = 0; column < a->value_width; column++)
            *out++ = allow_cell(a, counted > 0 ? kind : ROW_OPEN, column, counted);
    }
}

bool allow_attention(const node_contract *rules, const ls_node *node, const operand *parents,
                     allowed *out) {
    int last = node->shape.rank - 1;
    attender a = {rules,
                  node,
                  parents,
                  node->shape,
                  parents[1].shape->extents[last - 1],
                  parents[1].shape->extents[last],
                  node->shape.extents[last]};
    if (a.keys == 0) {
        for (int64_t cell = ls_shape_count(&node->shape); cell-- > 0;)
            out[cell] = set_of_ball((ball){0});
        return true;
    }
    a.scores.extents[last] = a.keys;
    a.scale = ls_attrs_omit(&node->attrs, LS_KEY_SCALE) ? 1 / sqrt(greater((double)a.width, 1))
                                                        : node->attrs.of[LS_KEY_SCALE].word;
    if (may(rules, LIBERTY_BF16_OPERANDS) || may(rules, LIBERTY_TF32_OPERANDS))
        a.factor_roundoff = 2 * roundoff_of(may(rules, LIBERTY_BF16_OPERANDS) ? LS_BF16 : LS_F16);
    if (stored_factor_type(rules) != LS_F32)
        a.factor_roundoff = greater(a.factor_roundoff, roundoff_of(stored_factor_type(rules)) / 2);
    a.score_type = may(rules, LIBERTY_NARROW_SCORES) ? rules->type : LS_F32;
    a.row = calloc((size_t)(a.keys * (1 + a.width + a.value_width) + a.width), sizeof(ball));
    a.weights = calloc((size_t)a.keys, sizeof(weight));
    bool has_memory = a.row && a.weights;
    if (has_memory) {
        a.query = a.row + a.keys;
        a.k = a.query + a.width;
        a.v = a.k + a.keys * a.width;
        allow_rows(&a, out);
    }
    free(a.row);
    free(a.weights);
    return has_memory;
}
