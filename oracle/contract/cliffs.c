#include "oracle/contract/cliffs.h"

#include "lib/ir/expansion.h"
#include "lib/tensor/tensor.h"
#include "oracle/contract/allowed.h"
#include "oracle/contract/backward.h"
#include "oracle/contract/noise.h"
#include "oracle/contract/resize.h"
#include "oracle/contract/rules.h"
#include "oracle/contract/spread.h"

/* A larger factor magnifies a flush past the least noise, or may overflow in a rewrite. */
#define LARGEST_TAME_FACTOR 0x1p32F

/* A smaller number is close enough to the least noise that it may have been a zero. */
#define LEAST_TAME_NUMBER 0x1p-80F

/* An angle that noise moves further may come round to where it was, and so hide the noise. */
#define LARGEST_TAME_SWING 1.0F

/* An exponential whose operand noise moves further is too lopsided for a few runs to sample, unless
 * it has underflowed. */
#define LARGEST_TAME_RISE 8.0F
#define LEAST_EXPONENT (-104.0F)

/* The magnitudes of an operand or a result that make no cliff. A NaN always does. */
typedef struct tame_range {
    float least, most;
    bool has_zero;
    bool lacks_negatives;
} tame_range;

static const tame_range any_number = {0, INFINITY, true};
static const tame_range any_finite = {0, FLT_MAX, true};

static bool is_tame(tame_range range, float cell) {
    float size = range.lacks_negatives ? cell : fabsf(cell);
    return ((size >= range.least) & (size <= range.most)) | (range.has_zero & (cell == 0));
}

static bool is_all_tame(tame_range range, const ls_tensor *tensor) {
    int64_t tame = 0;
    for (int64_t i = 0; i < tensor->count; i++)
        tame += is_tame(range, tensor->cells[i]);
    return tame == tensor->count;
}

static const ls_tensor *operand_value(const cliff_search *s, size_t parent) {
    return s->values[ls_graph_operand(s->graph, s->node, parent)];
}

static const ls_tensor *noisy_operand(const cliff_search *s, size_t parent, int run) {
    return s->noisy[run][ls_graph_operand(s->graph, s->node, parent)];
}

/* Under an exponent below 1, a power or its slope has a pole at zero. */
static bool is_smooth_power(const cliff_search *s) {
    return is_all_tame((tame_range){1, FLT_MAX, .lacks_negatives = true}, operand_value(s, 1));
}

/* The power of a negative base jumps between two signs and NaN as the exponent moves. */
static tame_range range_of_base(const cliff_search *s) {
    return (tame_range){is_smooth_power(s) ? 0 : LEAST_TAME_NUMBER, FLT_MAX,
                        .lacks_negatives = noisy_operand(s, 1, 0) != operand_value(s, 1)};
}

static tame_range range_of_operand(const cliff_search *s, size_t parent) {
    const ls_node *node = s->node;
    const error_rule *rule = error_rule_of(node->op);
    node_contract rules = node_contract_of(s->terms, s->graph, node);
    if (rule->step == STEP_CAST || rule->step == STEP_CHOICE)
        return any_number;
    if (rule->step == STEP_POWER)
        return parent == 0 ? range_of_base(s) : any_finite;
    bool multiplies = node->op == LS_OP_MATMUL || rule->rewrite == REWRITE_PRODUCT;
    if (rule->has_pole && parent + 1 == node->parents.length)
        return multiplies ? (tame_range){fmaxf(1 / LARGEST_TAME_FACTOR, rules.least_divisor),
                                         LARGEST_TAME_FACTOR}
                          : (tame_range){LEAST_TAME_NUMBER, FLT_MAX};
    if (multiplies &&
        (ls_node_is_step(node) || may(&rules, LIBERTY_ALGEBRA) || may(&rules, LIBERTY_FLUSH)))
        return (tame_range){0, LARGEST_TAME_FACTOR, true};
    // These ops may jump, or hide a product.
    if (ls_op_is_elementwise(node->op) && rule->rewrite == REWRITE_NONE && !rule->selects &&
        rule->step != STEP_COPY && rule->step != STEP_NEGATION)
        return (tame_range){LEAST_TAME_NUMBER, LARGEST_TAME_FACTOR, !rule->tests_equality};
    return any_number;
}

static bool has_wild_constant(const cliff_search *s) {
    if (error_rule_of(s->node->op)->step != STEP_FORMULA)
        return false;
    tame_range range = {1 / LARGEST_TAME_FACTOR, LARGEST_TAME_FACTOR};
    ls_expansion formula;
    ls_node_expand(s->graph, s->node, &formula);
    bool is_wild = false;
    for (int i = 0; i < formula.step_count; i++)
        is_wild |= formula.steps[i].op == LS_OP_CONST && formula.steps[i].word != 0 &&
                   !is_tame(range, formula.steps[i].word);
    return is_wild;
}

bool may_cancel_twins(const contract *terms, const ls_graph *graph, const ls_node *node) {
    node_contract rules = node_contract_of(terms, graph, node);
    return (rules.op == LS_OP_ADD || rules.op == LS_OP_SUB || rules.op == LS_OP_DIV) &&
           (may(&rules, LIBERTY_ALGEBRA) ||
            (ls_is_narrow_float(rules.type) && contract_mentions(terms, LIBERTY_EXTRA_PRECISION)));
}

static bool is_one_cliff(const cliff_search *s) {
    ls_op op = s->node->op;
    if (op == LS_OP_MATMUL)
        return !is_all_tame(range_of_operand(s, 0), operand_value(s, 0)) ||
               !is_all_tame(range_of_operand(s, 1), operand_value(s, 1));
    bool has_twins = may_cancel_twins(s->terms, s->graph, s->node) && op != LS_OP_ADD &&
                     operand_value(s, 0) == operand_value(s, 1);
    return has_wild_constant(s) ||
           (s->has_noisy_operand && (has_twins || error_rule_of(op)->tests_equality));
}

/* Marks the cells that come from a cell of `from` outside the range. `from` may be broadcast. */
static bool mark(const cliff_search *s, const ls_tensor *from, tame_range range, ls_tensor **cliffs,
                 ls_error *error) {
    if (!ls_is_float(from->shape.type) || is_all_tame(range, from))
        return true;
    const ls_shape *shape = &s->node->shape;
    if (!*cliffs)
        *cliffs = ls_tensor_new((size_t)shape->rank, shape->extents, error);
    ls_tensor *marks =
        *cliffs ? ls_tensor_new((size_t)from->shape.rank, from->shape.extents, error) : NULL;
    for (int64_t i = 0; marks && i < from->count; i++)
        marks->cells[i] = is_tame(range, from->cells[i]) ? 0 : NAN;
    bool is_marked = marks && ls_binary(LS_OP_ADD, *cliffs, marks, *cliffs, NULL, error);
    ls_tensor_free(marks);
    return is_marked;
}

/* An operand may move by `absolute`, plus `relative` of its own size; below `least`, freely. */
typedef struct tame_swing {
    float absolute, relative, least;
} tame_swing;

/* Marks the cells whose operand some noisy run moves further. */
static bool mark_swings(const cliff_search *s, size_t parent, tame_swing tame, ls_tensor **cliffs,
                        ls_error *error) {
    const ls_tensor *clean = operand_value(s, parent);
    if (noisy_operand(s, parent, 0) == clean)
        return true;
    ls_tensor *swings = ls_tensor_new((size_t)clean->shape.rank, clean->shape.extents, error);
    for (int run = 0; swings && run < NOISY_RUNS; run++) {
        const float *moved = noisy_operand(s, parent, run)->cells;
        for (int64_t i = 0; i < swings->count; i++)
            if (clean->cells[i] >= tame.least &&
                fabsf(moved[i] - clean->cells[i]) >
                    tame.absolute + tame.relative * fabsf(clean->cells[i]))
                swings->cells[i] = NAN;
    }
    bool is_marked = swings && mark(s, swings, any_number, cliffs, error);
    ls_tensor_free(swings);
    return is_marked;
}

/* The noisy runs may step over a whole period, or over a pole, and show nothing of what lies
 * between. */
static bool mark_what_noise_skips(const cliff_search *s, ls_tensor **cliffs, ls_error *error) {
    const error_rule *rule = error_rule_of(s->node->op);
    if (rule->step == STEP_PERIODIC)
        return mark_swings(s, 0, (tame_swing){LARGEST_TAME_SWING, 0, -INFINITY}, cliffs, error);
    if (s->node->op == LS_OP_EXP)
        return mark_swings(s, 0, (tame_swing){LARGEST_TAME_RISE, 0, LEAST_EXPONENT}, cliffs, error);
    tame_swing own_size = {0, 1, -INFINITY};
    if (rule->step == STEP_POWER && !is_smooth_power(s))
        return mark_swings(s, 0, own_size, cliffs, error);
    return !rule->has_pole || mark_swings(s, s->node->parents.length - 1, own_size, cliffs, error);
}

/* A choice that autodiff may make by multiplying lets through the NaN that it did not pick. */
static bool mark_masked_cliffs(const cliff_search *s, ls_tensor **cliffs, ls_error *error) {
    node_contract rules = node_contract_of(s->terms, s->graph, s->node);
    if (!may_multiply_by_mask(&rules, s->graph, s->node))
        return true;
    if (rules.role == LS_STEP_RECOMPUTED)
        return mark(s, noisy_operand(s, 1, 0), any_number, cliffs, error);
    return mark(s, noisy_operand(s, 1, 0), any_finite, cliffs, error) &&
           mark(s, noisy_operand(s, 2, 0), any_finite, cliffs, error);
}

bool find_cliffs(const cliff_search *s, ls_tensor **cliffs, ls_error *error) {
    const ls_node *node = s->node;
    const ls_tensor *result = s->values[node - s->graph->nodes];
    *cliffs = NULL;
    if (ls_op_is_composite(node->op) || !op_computes(node->op) || !ls_is_float(node->shape.type))
        return true;
    if (is_one_cliff(s))
        return mark(s, result, (tame_range){INFINITY, 0}, cliffs, error);
    for (size_t i = 0; ls_op_is_elementwise(node->op) && i < node->parents.length; i++)
        if (!mark(s, operand_value(s, i), range_of_operand(s, i), cliffs, error))
            return false;
    if (!mark_what_noise_skips(s, cliffs, error) || !mark_masked_cliffs(s, cliffs, error))
        return false;
    // This op gives a number for a NaN, and would so lose the mark of an earlier cliff.
    if (node->op == LS_OP_RELU_BACKWARD &&
        !mark(s, noisy_operand(s, 0, 0), any_number, cliffs, error))
        return false;
    // An infinity may be an overflow that another order avoids. One that is added, as an attention
    // mask is, stays as it is.
    bool may_be_mask = error_rule_of(node->op)->rewrite == REWRITE_SUM &&
                       !(is_all_tame(any_finite, operand_value(s, 0)) &&
                         is_all_tame(any_finite, operand_value(s, 1)));
    return mark(s, result,
                may_be_mask || error_rule_of(node->op)->selects || node->op == LS_OP_WHERE
                    ? any_number
                    : any_finite,
                cliffs, error);
}

/* A scatter whose writes cannot be counted is taken to have a repeated index. */
static bool repeats_an_index(const cliff_search *s) {
    ls_tensor *counts = count_writes(s->node, s->values, NULL);
    bool repeats = !counts || !is_all_tame((tame_range){0, 1}, counts);
    ls_tensor_free(counts);
    return repeats;
}

/* A kernel may give a neighbour a weight of 0, where the steps do not read it. */
static bool mixes_in_a_cliff(const cliff_search *s) {
    tame_range range = {0, FLT_MAX / 4, true};
    return s->node->within == LS_OP_RESIZE && is_bounded(s->terms->bounds[LS_OP_RESIZE]) &&
           ls_graph_node(s->graph, s->node->id)->attrs.of[LS_KEY_LINEAR].integer &&
           !(is_all_tame(range, operand_value(s, 0)) && is_all_tame(range, noisy_operand(s, 0, 0)));
}

bool is_beyond_noise(const cliff_search *s) {
    node_contract rules = node_contract_of(s->terms, s->graph, s->node);
    if (rules.op == LS_OP_SCATTER && !s->node->attrs.of[LS_KEY_ADD].integer)
        return may(&rules, LIBERTY_ANY_ORDER) && repeats_an_index(s);
    if (rules.op == LS_OP_RESIZE)
        return is_bounded(s->terms->bounds[rules.op]) &&
               has_doubtful_nearest(s->terms, s->node,
                                    &s->graph->nodes[s->node->parents.items[0]].shape);
    double doubt = doubt_of_backward_step(s->terms, s->graph, s->node);
    if (mixes_in_a_cliff(s) || isinf(doubt) ||
        (doubt > 0 && !is_all_tame(any_finite, noisy_operand(s, 2, 0))))
        return true;
    // No composite jumps where one of its comparisons turns.
    if (ls_node_is_step(s->node) && error_rule_of(rules.op)->step == STEP_COMPARISON)
        return false;
    bool gives_integers =
        !ls_is_float(rules.type) && (op_computes(rules.op) || rules.op == LS_OP_SCATTER);
    if (gives_integers && may(&rules, LIBERTY_SATURATE))
        return true;
    if (!(gives_integers && ls_is_float(rules.operand_type)) && !error_rule_of(rules.op)->has_steps)
        return false;
    return s->has_noisy_operand || may(&rules, LIBERTY_FLUSH) ||
           may(&rules, LIBERTY_UNDEFINED_CAST);
}
