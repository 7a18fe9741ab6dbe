#include "oracle/contract/backward.h"

#include "lib/ref/terms.h"
#include "oracle/contract/narrow.h"
#include "oracle/contract/resize.h"

/* A larger term may overflow in a formula that has a factor of its own, as e^x in that of softplus.
 */
#define LARGEST_TERM 0x1p96

/* A term as it is compared, turned so that the greatest wins. One that may be a NaN may win. */
static allowed contender(const node_contract *rules, ls_op op, allowed term) {
    term = flushed(rules, rounded(tamed(as_operand(rules, rules->type, term))), FLT_MIN);
    if (term.nan != NO_NAN)
        return EVERYTHING;
    return op == LS_OP_REDUCE_MIN ? (allowed){-term.high, -term.low} : term;
}

static void allow_line(const node_contract *rules, ls_op op, const ls_ref_split *split,
                       int64_t line, const allowed *terms, allowed *out) {
    int64_t count = ls_shape_count(&split->reduced);
    double least = -INFINITY; // that the winner can be
    bool may_be_nan = false;
    for (int64_t i = 0; i < count; i++) {
        int64_t cell = ls_ref_term_index(split, line, i);
        out[cell] = contender(rules, op, terms[cell]);
        least = greater(least, out[cell].low);
        may_be_nan |= out[cell].nan != NO_NAN;
    }
    int64_t candidates = 0;
    for (int64_t i = 0; i < count; i++)
        candidates += out[ls_ref_term_index(split, line, i)].high >= least;
    for (int64_t i = 0; i < count; i++) {
        allowed *share = &out[ls_ref_term_index(split, line, i)];
        bool may_win = share->high >= least;
        *share = may_be_nan ? EVERYTHING : (allowed){may_win && candidates == 1, may_win};
    }
}

void allow_shares(const node_contract *rules, const ls_node *extreme, operand terms, allowed *out) {
    ls_ref_split split = ls_ref_split_of(extreme->op, &extreme->attrs, terms.shape);
    for (int64_t line = ls_shape_count(&split.kept); line-- > 0;)
        allow_line(rules, extreme->op, &split, line, terms.sets, out);
}

static bool sums(const ls_node *step) {
    return step->op == LS_OP_SCATTER ? step->attrs.of[LS_KEY_ADD].integer : op_adds(step->op);
}

static bool rounds(const ls_node *step) {
    ls_op op = step->op;
    return ls_is_float(step->shape.type) && ls_role_rounds(step->backward.role) &&
           ((ls_op_rounds(op) && !error_rule_of(op)->selects) || sums(step) ||
            ls_ops[op].rule == LS_RULE_NORMALISE ||
            (op == LS_OP_CAST && step->shape.type != LS_F32));
}

static const ls_node *forward_node(const ls_graph *graph, const ls_node *step) {
    return ls_graph_node(graph, step->backward.forward_id);
}

error_bound bound_of_backward_step(const contract *terms, const ls_node *step) {
    ls_type type = step->shape.type;
    if (!ls_node_is_backward(step) || !rounds(step))
        return (error_bound){0};
    return type == LS_F32 ? terms->bounds[LS_OP_GRADIENT]
                          : terms->typed_bounds[type][LS_OP_GRADIENT];
}

bool may_multiply_by_mask(const node_contract *rules, const ls_graph *graph, const ls_node *step) {
    return step->op == LS_OP_WHERE && ls_node_is_backward(step) && ls_is_float(rules->type) &&
           may(rules, LIBERTY_ALGEBRA) && forward_node(graph, step)->op != LS_OP_WHERE;
}

bool is_masked_safely(const node_contract *rules, const allowed *operands) {
    // What attention computes again puts -inf or 0 in place of a score, or of a row of NaN.
    if (rules->role == LS_STEP_RECOMPUTED)
        return operands[1].nan == NO_NAN && !operands[1].is_wild && operands[1].high <= FLT_MAX;
    return is_finite_set(operands[1]) && is_finite_set(operands[2]);
}

double doubt_of_backward_step(const contract *terms, const ls_graph *graph, const ls_node *step) {
    const ls_node *resize = ls_node_is_backward(step) ? forward_node(graph, step) : step;
    if (step->op != LS_OP_SCATTER || resize->op != LS_OP_RESIZE ||
        !is_bounded(terms->bounds[LS_OP_RESIZE]))
        return 0;
    const ls_shape *x = &graph->nodes[resize->parents.items[0]].shape;
    if (!resize->attrs.of[LS_KEY_LINEAR].integer)
        return has_doubtful_nearest(terms, resize, x) ? INFINITY : 0;
    // The places within two cells to either side count. An update is half an adjoint or more, in
    // one of the two scatters of an axis.
    double updates = (double)graph->nodes[step->parents.items[2]].shape.extents[1];
    return doubt_of_resize(terms, resize, x) * 2 *
           (4 * updates / (double)step->shape.extents[1] + 1);
}

static bool is_all_finite(const ls_tensor *value) {
    for (int64_t i = 0; ls_is_float(value->shape.type) && i < value->count; i++)
        if (!isfinite(value->cells[i]))
            return false;
    return true;
}

/* The kernels of these ops also add terms whose weight is 0, such as those of the padding. */
static bool may_spread_a_nan(const backward_step *s, const allowed *out) {
    const ls_node *whole = forward_node(s->graph, s->node);
    if (!sums(s->node) ||
        (whole->op != LS_OP_CONV && whole->op != LS_OP_RESIZE && whole->op != LS_OP_ATTENTION))
        return false;
    for (size_t i = 0; i < whole->parents.length; i++)
        if (!ls_op_has_mask_in(whole->op, i) && !is_all_finite(s->values[whole->parents.items[i]]))
            return true;
    for (int64_t cell = ls_shape_count(&s->node->shape); cell-- > 0;)
        if (!is_finite_set(out[cell]))
            return true;
    return false;
}

/* How far the places of a resize may move each cell of its gradient. */
static double error_of_places(const backward_step *s) {
    double doubt = doubt_of_backward_step(s->rules->terms, s->graph, s->node);
    if (doubt == 0 || isinf(doubt))
        return doubt;
    int64_t updates = s->node->parents.items[2];
    double largest = 0;
    for (int64_t i = ls_shape_count(&s->graph->nodes[updates].shape); i-- > 0;)
        largest = greater(largest, greater(-s->sets[updates][i].low, s->sets[updates][i].high));
    return doubt * largest;
}

/* In another order, a gradient's terms make partial sums of another size. */
static double error_of_order(const backward_step *s, int64_t cell) {
    if (s->rules->role != LS_STEP_TOTAL || !may(s->rules, LIBERTY_ANY_ORDER))
        return 0;
    double size = 0;
    for (size_t i = 0; i < 2; i++) {
        allowed term = s->sets[s->node->parents.items[i]][cell];
        size += is_finite_set(term) ? greater(-term.low, term.high) : 0;
    }
    return 2 * size * roundoff_of(s->rules->type); // The set has been rounded already.
}

/* An operand that is nearly subnormal loses bits to a first factor below 1, such as a half. */
static allowed with_early_underflow(ls_type type, allowed set) {
    double size = greater(-set.low, set.high);
    bool is_tiny = size > 0 && size < 2 * ls_types[type].least_normal;
    return is_tiny ? keeping_sign(moved_by(set, ls_least_subnormal(type)), set) : set;
}

static bool is_moderate(allowed set) {
    return is_finite_set(set) && greater(-set.low, set.high) <= LARGEST_TERM;
}

bool rounds_to_step_type(const node_contract *rules, const ls_node *step) {
    return rules->step_type != LS_F32 && rounds(step);
}

/* Autodiffs skip a term that is zero, or multiply by it, each in its own places. So no rule says
 * how a NaN or an infinity spreads through a backward graph that may be rewritten. */
void widen_backward_step(const backward_step *s, allowed *out) {
    const node_contract *rules = s->rules;
    error_bound bound = bound_of_backward_step(rules->terms, s->node);
    bool needs_finite =
        rules->role != LS_STEP_RECOMPUTED && rounds(s->node) && may(rules, LIBERTY_ALGEBRA);
    double error = needs_finite && may_spread_a_nan(s, out) ? INFINITY : error_of_places(s);
    bool is_narrowed = rounds_to_step_type(rules, s->node);
    for (int64_t cell = ls_shape_count(&s->node->shape); cell-- > 0;) {
        allowed set =
            isfinite(error) ? moved_by(out[cell], error + error_of_order(s, cell)) : EVERYTHING;
        if (is_narrowed)
            set = rounded_somewhere(rules->step_type, set);
        else if (rules->step_type != LS_F32 && rules->role == LS_STEP_EXACT)
            set = either(set, narrowed(rules->step_type, set));
        else if (rules->step_type != LS_F32 && rules->op == LS_OP_CAST)
            set = with_early_underflow(rules->step_type, set);
        if (is_bounded(bound) && rules->type == LS_F32)
            set = widened(rules->op, set, bound);
        else if (is_bounded(bound))
            set = either(set, with_narrow_bound(rules, as_output(rules->type, set), bound));
        out[cell] = needs_finite && !is_moderate(set) ? EVERYTHING : set;
    }
}
