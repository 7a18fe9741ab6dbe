#include "oracle/contract/backward.h"

#include "lib/ref/terms.h"
#include "oracle/contract/narrow.h"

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

static bool rounds(const ls_node *step) {
    ls_op op = step->op;
    return ls_is_float(step->shape.type) && step->backward.role <= LS_STEP_RECOMPUTED &&
           (ls_op_rounds(op) || op_adds(op) || ls_ops[op].rule == LS_RULE_NORMALISE ||
            (op == LS_OP_SCATTER && step->attrs.of[LS_KEY_ADD].integer) ||
            (op == LS_OP_CAST && step->shape.type != LS_F32));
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
           step->backward.role == LS_STEP_PLAIN && may(rules, LIBERTY_ALGEBRA) &&
           ls_graph_node(graph, step->backward.forward_id)->op != LS_OP_WHERE;
}

/* Autodiffs skip a term that is zero, or multiply by it, each in its own places. So no rule says
 * how a NaN or an infinity spreads through a backward graph that may be rewritten. */
void widen_backward_step(const node_contract *rules, const ls_node *step, allowed *out) {
    error_bound bound = bound_of_backward_step(rules->terms, step);
    bool needs_finite =
        step->backward.role == LS_STEP_PLAIN && rounds(step) && may(rules, LIBERTY_ALGEBRA);
    for (int64_t cell = ls_shape_count(&step->shape); cell-- > 0;) {
        if (is_bounded(bound) && rules->type == LS_F32)
            out[cell] = widened(step->op, out[cell], bound);
        else if (is_bounded(bound))
            out[cell] = either(out[cell],
                               with_narrow_bound(rules, as_output(rules->type, out[cell]), bound));
        if (needs_finite && !is_finite_set(out[cell]))
            out[cell] = EVERYTHING;
    }
}
