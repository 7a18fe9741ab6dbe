#include "oracle/contract/norms.h"

#include "lib/ref/cell.h"
#include "oracle/contract/ball.h"
#include "oracle/contract/cursor.h"

/* What a stable algorithm may find for one line. */
typedef struct statistics {
    ball mean;
    ball scale; /* 1 / sqrt(variance + eps) */
    bool is_nan;
} statistics;

/* In two passes the mean is off by at most n u times the mean magnitude, and that error adds its
 * square to the variance. Welford's variance is off by n u kappa (Chan, Golub and LeVeque, 1983),
 * which moves the deviation by about as much as the mean. The textbook E[x^2] - E[x]^2 is off by
 * n u kappa^2, and falls outside once the mean is large. */
static statistics statistics_of(const node_contract *rules, const allowed *line, int64_t count,
                                double eps) {
    double n = (double)count;
    statistics found = {0};
    double magnitude = 0;
    double squared_radii = 0;
    double squared_sizes = 0;
    for (int64_t i = 0; i < count; i++) {
        ball x = ball_of(rules, line[i]);
        found.is_nan |= must_be_nan(line[i]);
        found.mean.centre += x.centre / n;
        found.mean.radius += x.radius / n;
        magnitude += size_of_ball(x) / n;
        squared_radii += x.radius * x.radius;
        squared_sizes += size_of_ball(x) * size_of_ball(x);
    }
    double relative = (n + 4) * accumulator_roundoff(rules);
    double drift = relative * magnitude + (n + 1) * underflow_of(rules);
    if (rules->op == LS_OP_RMS_NORM) {
        found.mean = (ball){0};
        drift = 0;
    }
    found.mean.radius += drift;
    double squares = 0;
    for (int64_t i = 0; i < count; i++) {
        double deviation = ball_of(rules, line[i]).centre - found.mean.centre;
        squares += deviation * deviation;
    }
    double deviation = sqrt(squares / n);
    double doubt = sqrt(squared_radii / n) + 2 * drift;
    double least = greater(deviation - doubt, 0);
    double most = deviation + doubt;
    double lost =
        may(rules, LIBERTY_F16_ACCUMULATOR) ? ls_types[LS_F16].least_normal : underflow_of(rules);
    least = (least * least * (1 - relative) + eps - 4 * lost) * (1 - ROUNDOFF);
    most = (most * most * (1 + relative) + eps + 4 * lost) * (1 + ROUNDOFF);
    bool is_tame = least > 0 && relative < 1 && 4 * squared_sizes < largest_sum_of(rules) &&
                   most < LARGEST_SAFE;
    least = 1 / sqrt(least);
    most = 1 / sqrt(most);
    found.scale =
        is_tame ? (ball){least / 2 + most / 2, least / 2 - most / 2} : (ball){0, INFINITY};
    return found;
}

/* A kernel may subtract the mean first, or fold it into the bias. So the roundings are those of
 * terms as large as x and the mean, and not of their difference. */
static allowed normalised(const node_contract *rules, const statistics *line, ball x, ball weight,
                          ball bias) {
    if (line->is_nan)
        return ONLY_NAN;
    error_bound bound = rules->terms->bounds[rules->op];
    bound.ulp += rules->terms->bounds[LS_OP_SQRT].ulp + rules->terms->bounds[LS_OP_DIV].ulp;
    double reach = size_of_ball(x) + size_of_ball(line->mean);
    double scale = size_of_ball(line->scale);
    double gain = greater(scale, 1) * greater(size_of_ball(weight), 1);
    if (!(greater(reach, 1) * gain < LARGEST_SAFE))
        return EVERYTHING;
    ball centred = {x.centre - line->mean.centre, x.radius + line->mean.radius};
    ball y = ball_product(ball_product(centred, line->scale), weight);
    double own = (2 * (double)bound.ulp + 2) * ROUNDOFF + 2 * roundoff_of(rewrite_type(rules));
    double terms = reach * scale * size_of_ball(weight) + size_of_ball(bias);
    double lost =
        rewrite_type(rules) == LS_F32 ? underflow_of(rules) : ls_least_subnormal(rules->type);
    y.radius += own * size_of_ball(y) + 4 * ROUNDOFF * terms + bias.radius +
                2 * lost * (gain + reach) + bound.absolute;
    y.centre += bias.centre;
    return set_of_ball(y);
}

/* The broadcast of a weight or a bias. */
typedef struct stretch {
    ls_shape from;
    const ls_shape *to;
} stretch;

static int64_t stretched_cell(const void *context, int64_t cell) {
    const stretch *s = context;
    ls_ref_coordinates at = ls_ref_coordinates_of(s->to, cell);
    return ls_ref_broadcast_index(&s->from, s->to, &at);
}

static cursor affine_cells(const ls_node *node, const operand *parents, size_t parent) {
    stretch s = {.to = &node->shape};
    if (parent < node->parents.length)
        s.from = *parents[parent].shape;
    while (node->op == LS_OP_GROUP_NORM && s.from.rank > 0 && s.from.rank < node->shape.rank - 1)
        s.from.extents[s.from.rank++] = 1;
    return cursor_start(&node->shape, stretched_cell, &s);
}

/* The lines of each norm lie one after the other. */
static int64_t length_of_lines(const ls_node *node) {
    if (node->op == LS_OP_GROUP_NORM)
        return ls_count_from(&node->shape, 1) / node->attrs.of[LS_KEY_GROUPS].integer;
    int64_t axis =
        ls_attrs_omit(&node->attrs, LS_KEY_AXIS) ? -1 : node->attrs.of[LS_KEY_AXIS].integer;
    return ls_count_from(&node->shape, ls_ref_axis(axis, node->shape.rank));
}

bool allow_norm(const node_contract *rules, const ls_node *node, const operand *parents,
                allowed *out) {
    double eps =
        ls_attrs_omit(&node->attrs, LS_KEY_EPS) ? LS_USUAL_EPS : node->attrs.of[LS_KEY_EPS].word;
    int64_t length = length_of_lines(node);
    cursor weights = affine_cells(node, parents, 1);
    cursor biases = affine_cells(node, parents, 2);
    for (int64_t first = 0, count = ls_shape_count(&node->shape); first < count; first += length) {
        statistics line = statistics_of(rules, parents[0].sets + first, length, eps);
        for (int64_t cell = first; cell < first + length; cell++) {
            ball weight = {1};
            ball bias = {0};
            if (node->parents.length > 1)
                weight = ball_of(rules, parents[1].sets[cursor_next(&weights)]);
            if (node->parents.length > 2)
                bias = ball_of(rules, parents[2].sets[cursor_next(&biases)]);
            out[cell] =
                normalised(rules, &line, ball_of(rules, parents[0].sets[cell]), weight, bias);
        }
    }
    return true;
}
