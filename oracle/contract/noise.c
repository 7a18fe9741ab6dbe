#include "oracle/contract/noise.h"

#include "lib/ref/terms.h"
#include "oracle/contract/backward.h"
#include "oracle/contract/flash.h"
#include "oracle/contract/narrow.h"
#include "oracle/contract/resize.h"
#include "oracle/contract/sampled.h"

enum {
    LANES = 8,      /* A sum is probed in this many blocks, and in as many interleaved lanes. */
    FEW_TERMS = 32, /* A sum of no more terms is taken at its worst, without a probe. */
    FORMULA_ULP = 2,
};

/* This covers underflow and flushing, and keeps the noisy runs clear of slow subnormals. */
#define LEAST_NOISE 0x1p-90F

/* The noise of storing two factors in a narrow type, in its roundoffs. Unlike F32's, this noise is
 * not there to stand for other errors too, so it is no more than the spread's limit needs. */
#define STORING_NOISE 0.35

bool has_noise(const contract *terms, const ls_node *node) {
    const error_rule *rule = error_rule_of(node->op);
    if (!ls_is_float(node->shape.type) || node->op == LS_OP_GRADIENT ||
        !ls_role_rounds(node->backward.role))
        return false;
    if (node->op == LS_OP_SCATTER || node->op == LS_OP_RESIZE)
        return node->attrs.of[node->op == LS_OP_SCATTER ? LS_KEY_ADD : LS_KEY_LINEAR].integer;
    if (node->shape.type != LS_F32 && (ls_op_is_composite(node->op) || node->op == LS_OP_CAST))
        return true;
    return is_bounded(terms->bounds[node->op]) || rule->adds || rule->rewrite != REWRITE_NONE ||
           rule->step == STEP_FORMULA || ls_ops[node->op].rule == LS_RULE_NORMALISE;
}

ls_tensor *count_writes(const ls_node *scatter, ls_tensor *const *values, ls_error *error) {
    const ls_tensor *indices = values[scatter->parents.items[1]];
    float one = 1;
    ls_tensor ones = {
        .shape = indices->shape, .count = indices->count, .cells = &one, .strided = true};
    ones.shape.type = LS_F32;
    ls_attr attrs[] = {{LS_KEY_AXIS, .integer = scatter->attrs.of[LS_KEY_AXIS].integer},
                       {LS_KEY_ADD, .integer = 1}};
    ls_tensor *zeros = ls_tensor_new((size_t)scatter->shape.rank, scatter->shape.extents, error);
    ls_tensor *counts = zeros
                            ? ls_apply(LS_OP_SCATTER, (const ls_tensor *[]){zeros, indices, &ones},
                                       3, attrs, 2, NULL, NULL, error)
                            : NULL;
    ls_tensor_free(zeros);
    return counts;
}

static ls_tensor *magnitudes_of(const ls_tensor *tensor, ls_error *error) {
    return ls_apply(LS_OP_ABS, &tensor, 1, NULL, 0, NULL, NULL, error);
}

/* Adds up the magnitudes of partial sums, for the two usual ways of splitting a sum. Their mean
 * says how large the running totals get, and so how coarsely they are rounded. It also takes
 * the blocks' sums, which are the more exact, from the sums in order that `drifts` holds. */
static bool probe(float *reach, float *drifts, const ls_tensor *left, const ls_tensor *right,
                  int64_t terms, ls_error *error) {
    for (int64_t i = 0; i < (int64_t)2 * LANES; i++) {
        term_range range = i < LANES ? (term_range){terms * i / LANES, terms * (i + 1) / LANES, 1}
                                     : (term_range){i - LANES, terms, LANES};
        ls_tensor *part = sampled_matmul(left, right, range, error);
        if (!part)
            return false;
        for (int64_t cell = 0; cell < part->count; cell++) {
            reach[cell] += fabsf(part->cells[cell]) / 2;
            drifts[cell] -= i < LANES ? part->cells[cell] : 0;
        }
        ls_tensor_free(part);
    }
    return true;
}

/* What the range of an f16 accumulator adds, in units of its roundoff. Terms below its normal
 * numbers may all be rounded one way, and an overflow is beyond any noise. */
static double noise_of_range(const node_contract *rules, double size, int64_t terms) {
    const ls_type_info *f16 = &ls_types[LS_F16];
    if (!may(rules, LIBERTY_F16_ACCUMULATOR))
        return 0;
    if (size * (1 + (double)terms * roundoff_of(LS_F16)) > f16->most)
        return INFINITY;
    double lost = may(rules, LIBERTY_FLUSH) ? f16->least_normal : ls_least_subnormal(LS_F16);
    return lesser(size, (double)terms * lost) / 8 / accumulator_roundoff(rules);
}

/* Roundings that are independent grow with the root of their number. Where the terms have one
 * sign, they may all err the same way. `size` is the sum of their magnitudes, and `reach` how large
 * the partial sums get. */
static double noise_of_sum(const node_contract *rules, int64_t terms, double size, double reach) {
    double alignment = size > 0 ? reach / size : 0;
    double roundings = reach * (sqrt((double)terms) / 4 + (double)terms / 16 * alignment);
    return ROUNDOFF * (roundings + noise_of_range(rules, size, terms));
}

/* Terms that take only a few values, as quantised ones do, may all be rounded the same way though
 * they cancel. So a sum's noise is at least a quarter of its drift: the error that it is seen to
 * have when its terms are added in order. */
static double with_drift(double noise, double drift) {
    return fabs(drift) / 4 > noise ? fabs(drift) / 4 : noise;
}

/* Gives the magnitudes of factors a floor, above which storing them has only a relative error. One
 * that overflows is beyond any noise. */
static void raise_to_normal(ls_tensor *sizes, ls_type type) {
    float floor = (float)(stored_factor_underflow(type) / roundoff_of(type));
    for (float *size = sizes->cells; size < sizes->cells + sizes->count; size++)
        *size = *size > ls_types[type].most ? INFINITY : *size + (*size > 0 ? floor : 0);
}

/* The noise of a matmul if all its stored factors were rounded the same way, or no cells if it
 * stores none. It changes the factors' magnitudes, `a` and `b`. */
static ls_tensor *noise_of_stored_factors(const node_contract *rules, ls_tensor *a, ls_tensor *b,
                                          ls_error *error) {
    ls_type type = stored_factor_type(rules);
    if (type == LS_F32)
        return ls_tensor_new(1, &(int64_t){0}, error);
    raise_to_normal(a, type);
    raise_to_normal(b, type);
    ls_tensor *noise =
        sampled_matmul(a, b, (term_range){0, a->shape.extents[a->shape.rank - 1], 1}, error);
    for (int64_t i = 0; noise && i < noise->count; i++)
        noise->cells[i] *= (float)(STORING_NOISE * roundoff_of(type));
    return noise;
}

/* `noise` starts as zeros. */
static bool noise_of_products(ls_tensor *noise, const node_contract *rules, const ls_tensor *left,
                              const ls_tensor *right, float scale, ls_error *error) {
    int64_t terms = left->shape.extents[left->shape.rank - 1];
    if (terms == 0)
        return true;
    ls_tensor *a = magnitudes_of(left, error);
    ls_tensor *b = magnitudes_of(right, error);
    ls_tensor *sizes = a && b ? sampled_matmul(a, b, (term_range){0, terms, 1}, error) : NULL;
    ls_tensor *storing = sizes ? noise_of_stored_factors(rules, a, b, error) : NULL;
    ls_tensor_free(a);
    ls_tensor_free(b);
    ls_tensor *drifts = storing && terms > FEW_TERMS
                            ? sampled_matmul(left, right, (term_range){0, terms, 1}, error)
                            : NULL;
    bool is_done = drifts ? probe(noise->cells, drifts->cells, left, right, terms, error)
                          : storing && terms <= FEW_TERMS;
    double root = sqrt((double)terms);
    for (int64_t i = 0; is_done && i < noise->count; i++) {
        double size = sizes->cells[i];
        double reach = terms <= FEW_TERMS ? size : greater(noise->cells[i], size / root);
        double stored = storing->count > 0 ? storing->cells[i] * (size > 0 ? reach / size : 1) : 0;
        double of_sum =
            with_drift(noise_of_sum(rules, terms, size, reach), drifts ? drifts->cells[i] : 0);
        noise->cells[i] = (float)(scale * of_sum + stored);
    }
    ls_tensor_free(drifts);
    ls_tensor_free(storing);
    ls_tensor_free(sizes);
    return is_done;
}

/* A reduction is the product of its lines with a vector of ones. */
static bool noise_of_lines(ls_tensor *noise, const node_contract *rules, const ls_node *node,
                           const ls_tensor *parent, ls_error *error) {
    int rank = parent->shape.rank;
    int64_t axes[LS_MAX_RANK];
    size_t placed = 0;
    for (int is_reduced = 0; is_reduced < 2; is_reduced++)
        for (int axis = 0; axis < rank; axis++)
            if (ls_ref_reduces(node->op, &node->attrs, axis, rank) == is_reduced)
                axes[placed++] = axis;
    int64_t terms = parent->count / noise->count;
    ls_attr order = {LS_KEY_AXES, .list = axes, .length = placed};
    ls_tensor *sorted = ls_apply(LS_OP_PERMUTE, &parent, 1, &order, 1, NULL, NULL, error);
    ls_tensor *ones = ls_tensor_new(1, &terms, error);
    bool is_done = sorted && ones;
    if (is_done) {
        for (int64_t i = 0; i < terms; i++)
            ones->cells[i] = 1;
        ls_tensor lines = ls_tensor_over(&(ls_shape){2, {noise->count, terms}}, sorted->cells);
        is_done = noise_of_products(noise, rules, &lines, ones,
                                    node->op == LS_OP_REDUCE_MEAN ? 1 / (float)terms : 1, error);
    }
    ls_tensor_free(sorted);
    ls_tensor_free(ones);
    return is_done;
}

/* Each cell of a cumsum is a sum of its own, whose partial sums are differences of earlier cells.
 */
static void noise_of_scan(ls_tensor *noise, const node_contract *rules, const ls_node *node,
                          const ls_tensor *terms, const ls_tensor *sums) {
    int axis = ls_ref_axis(node->attrs.of[LS_KEY_AXIS].integer, node->shape.rank);
    int64_t length = node->shape.extents[axis];
    int64_t step = ls_count_from(&node->shape, axis + 1);
    for (int64_t line = 0; line < noise->count / length; line++) {
        double size = 0;
        double reach = 0;
        double exact = 0;
        for (int64_t k = 0, cell = line / step * step * length + line % step; k < length;
             k++, cell += step) {
            size += fabsf(terms->cells[cell]);
            reach = greater(reach, lesser(2 * fabs((double)sums->cells[cell]), size));
            exact += terms->cells[cell];
            double drift = sums->shape.type == LS_F32 ? sums->cells[cell] - exact : 0;
            noise->cells[cell] = (float)with_drift(noise_of_sum(rules, k + 1, size, reach), drift);
        }
    }
}

static bool noise_of_scatter(ls_tensor *noise, const node_contract *rules, const ls_node *node,
                             ls_tensor *const *values, ls_error *error) {
    const int64_t *parents = node->parents.items;
    ls_tensor *x = magnitudes_of(values[parents[0]], error);
    ls_tensor *updates = magnitudes_of(values[parents[2]], error);
    ls_tensor *counts = count_writes(node, values, error);
    ls_attr attrs[] = {{LS_KEY_AXIS, .integer = node->attrs.of[LS_KEY_AXIS].integer},
                       {LS_KEY_ADD, .integer = 1}};
    bool is_done = x && updates && counts &&
                   ls_apply(LS_OP_SCATTER, (const ls_tensor *[]){x, values[parents[1]], updates}, 3,
                            attrs, 2, x, NULL, error);
    for (int64_t i = 0; is_done && i < noise->count; i++)
        noise->cells[i] +=
            (float)noise_of_sum(rules, (int64_t)counts->cells[i] + 1, x->cells[i], x->cells[i]);
    ls_tensor_free(x);
    ls_tensor_free(updates);
    ls_tensor_free(counts);
    return is_done;
}

/* A place that is off moves a cell by a share of the step to its neighbour, which is taken to be as
 * large as the cells are. */
static void noise_of_places(ls_tensor *noise, double doubt, const ls_tensor *value) {
    double squares = 0;
    for (int64_t i = 0; i < value->count; i++)
        squares += isfinite(value->cells[i]) ? (double)value->cells[i] * value->cells[i] : 0;
    for (int64_t i = 0; i < value->count; i++)
        noise->cells[i] = (float)(doubt / 8 * sqrt(squares / (double)value->count));
}

/* The exponent is rounded before it is raised, and the denominator is a sum of one sign. */
static void noise_of_softmax(ls_tensor *noise, const ls_node *node, const ls_tensor *value,
                             error_bound bound) {
    double terms = (double)ls_ref_term_count(node->op, &node->attrs, &value->shape);
    double shared = 2 * (double)bound.ulp + 2 + terms / 16 + sqrt(terms) / 2;
    for (int64_t i = 0; i < value->count; i++) {
        float cell = value->cells[i];
        double roundings = shared;
        if (node->op == LS_OP_SOFTMAX)
            roundings = cell > 0 ? cell * (shared - logf(cell)) : 0;
        noise->cells[i] = (float)(ROUNDOFF * roundings);
    }
}

/* A regrouped or fused sum rounds partial results of the size of its terms. */
static bool noise_of_regrouping(ls_tensor *noise, const ls_tensor *first, ls_error *error) {
    ls_tensor wide = *first;
    wide.shape.type = LS_F32;
    if (!ls_binary(LS_OP_KEEP_LEFT, &wide, noise, noise, NULL, error))
        return false;
    for (int64_t i = 0; i < noise->count; i++)
        noise->cells[i] = (float)ROUNDOFF * fabsf(noise->cells[i]);
    return true;
}

/* Each factor of an elementwise product multiplies what the other has lost to underflow. */
static bool noise_of_stored_pair(ls_tensor *noise, ls_type type, const ls_tensor *left,
                                 const ls_tensor *right, const ls_tensor *product,
                                 ls_error *error) {
    ls_tensor *a = magnitudes_of(left, error);
    ls_tensor *b = magnitudes_of(right, error);
    bool is_done = a && b;
    if (is_done) {
        a->shape.type = b->shape.type = LS_F32;
        is_done = ls_binary(LS_OP_ADD, a, b, noise, NULL, error);
    }
    for (int64_t i = 0; is_done && i < noise->count; i++)
        noise->cells[i] =
            (float)(STORING_NOISE *
                    (roundoff_of(type) * fabsf(product->cells[i]) +
                     (product->cells[i] != 0 ? stored_factor_underflow(type) * noise->cells[i]
                                             : 0)));
    ls_tensor_free(a);
    ls_tensor_free(b);
    return is_done;
}

/* The noise that does not follow from the size of the result alone. */
static bool noise_of_op(ls_tensor *noise, const node_contract *rules, const ls_graph *graph,
                        const ls_node *node, ls_tensor *const *values, ls_error *error) {
    const ls_tensor *first = values[ls_graph_operand(graph, node, 0)];
    if (ls_ops[node->op].rule == LS_RULE_NORMALISE)
        noise_of_softmax(noise, node, values[node - graph->nodes], rules->terms->bounds[node->op]);
    if (node->op == LS_OP_RESIZE)
        noise_of_places(
            noise, doubt_of_resize(rules->terms, node, &graph->nodes[node->parents.items[0]].shape),
            values[node - graph->nodes]);
    double doubt = doubt_of_backward_step(rules->terms, graph, node);
    if (doubt > 0)
        noise_of_places(noise, doubt, values[node - graph->nodes]);
    if (node->op == LS_OP_SCATTER)
        return noise_of_scatter(noise, rules, node, values, error);
    if (node->op == LS_OP_MUL && stored_factor_type(rules) != LS_F32)
        return noise_of_stored_pair(noise, stored_factor_type(rules), first,
                                    values[ls_graph_operand(graph, node, 1)],
                                    values[node - graph->nodes], error);
    if (node->op == LS_OP_CUMSUM)
        noise_of_scan(noise, rules, node, first, values[node - graph->nodes]);
    if (!op_adds(node->op) || node->op == LS_OP_CUMSUM)
        return true;
    if (node->op == LS_OP_MATMUL)
        return noise_of_products(noise, rules, first, values[ls_graph_operand(graph, node, 1)], 1,
                                 error);
    if (ls_op_folds(node->op))
        return noise_of_lines(noise, rules, node, first, error);
    bool may_regroup_terms = may(rules, LIBERTY_ALGEBRA) ||
                             contract_grants(rules->terms, LIBERTY_FMA, LS_OP_MUL) ||
                             ls_node_is_step(node) || error_rule_of(node->op)->step == STEP_FORMULA;
    return !may_regroup_terms || noise_of_regrouping(noise, first, error);
}

/* The type that the result of a step may be rounded to as the scores of an attention, or F32. */
static ls_type score_type_of(const node_contract *rules, const ls_graph *graph,
                             const ls_node *node) {
    bool is_score = node->within == LS_OP_ATTENTION && !ls_node_is_backward(node) &&
                    (node->op == LS_OP_MUL || node->op == LS_OP_ADD);
    return is_score && may(rules, LIBERTY_NARROW_SCORES)
               ? ls_graph_node(graph, node->id)->shape.type
               : LS_F32;
}

/* How much coarser than in F32 the partial results of the node may be rounded. */
static float coarseness_of(const node_contract *rules) {
    double roundoff = accumulator_roundoff(rules);
    if (rules->op == LS_OP_MATMUL && may(rules, LIBERTY_BF16_OPERANDS))
        roundoff = greater(roundoff, roundoff_of(LS_BF16));
    if (rules->op == LS_OP_MATMUL && may(rules, LIBERTY_TF32_OPERANDS))
        roundoff = greater(roundoff, roundoff_of(LS_F16));
    if (may(rules, LIBERTY_ALGEBRA) && !ls_op_folds(rules->op))
        roundoff = greater(roundoff, roundoff_of(rewrite_type(rules)));
    if (rules->role == LS_STEP_TOTAL)
        roundoff = greater(roundoff, roundoff_of(rules->type));
    if (rounds_its_terms(rules))
        roundoff = greater(roundoff, roundoff_of(rules->step_type));
    return (float)(roundoff / ROUNDOFF);
}

ls_tensor *noise_of(const contract *terms, const ls_graph *graph, size_t index,
                    ls_tensor *const *values, ls_error *error) {
    const ls_node *node = &graph->nodes[index];
    const error_rule *rule = error_rule_of(node->op);
    node_contract rules = node_contract_of(terms, graph, node);
    ls_tensor *noise = ls_tensor_new((size_t)node->shape.rank, node->shape.extents, error);
    if (!noise || !noise_of_op(noise, &rules, graph, node, values, error)) {
        ls_tensor_free(noise);
        return NULL;
    }

    error_bound bound = terms->bounds[node->op];
    if (rule->step == STEP_FORMULA)
        bound.ulp += FORMULA_ULP + terms->bounds[LS_OP_EXP].ulp;
    float relative = (float)(ROUNDOFF * (double)(1 + 2 * bound.ulp));
    float absolute = (float)bound.absolute + LEAST_NOISE;
    if (rules.type != LS_F32) {
        error_bound typed = terms->typed_bounds[rules.type][node->op];
        relative += (float)(roundoff_of(rules.type) * (double)(1 + 2 * typed.ulp));
        absolute +=
            (float)(typed.absolute + (may(&rules, LIBERTY_FLUSH) ? ls_types[rules.type].least_normal
                                                                 : ls_least_subnormal(rules.type)));
    }
    error_bound of_gradient = bound_of_backward_step(terms, node);
    relative += (float)(roundoff_of(rules.type) * (double)(2 * of_gradient.ulp));
    absolute += (float)of_gradient.absolute;
    if (rounds_to_step_type(&rules, node)) {
        relative += (float)roundoff_of(rules.step_type);
        absolute += (float)ls_least_subnormal(rules.step_type);
    }
    ls_type score_type = score_type_of(&rules, graph, node);
    relative += score_type != LS_F32 ? (float)roundoff_of(score_type) : 0;
    float scale = coarseness_of(&rules);
    const float *cells = values[index]->cells;
    for (int64_t i = 0; i < noise->count; i++)
        noise->cells[i] =
            isinf(cells[i]) ? 0 : scale * noise->cells[i] + relative * fabsf(cells[i]) + absolute;
    for (int64_t i = 0; score_type != LS_F32 && i < noise->count; i++)
        noise->cells[i] = cells[i] > ls_types[score_type].most ? INFINITY : noise->cells[i];
    add_noise_of_flash(&rules, graph, node, values, noise->cells);
    return noise;
}

ls_tensor *noise_of_folding(fold_error folding, const ls_tensor *constant, ls_error *error) {
    ls_tensor *noise = ls_tensor_new((size_t)constant->shape.rank, constant->shape.extents, error);
    for (int64_t i = 0; noise && i < noise->count; i++) {
        allowed set = as_folded(constant->shape.type, folding, only_word(constant->cells[i]));
        if (isfinite(constant->cells[i]))
            noise->cells[i] = (float)(STORING_NOISE * (set.high - set.low) / 2);
    }
    return noise;
}
