#include "oracle/contract/allowed.h"

#include "lib/ref/convert.h"

/* This liberty is about the op that is differentiated, and not about the ops of the steps. */
static bool has_narrow_backward(const contract *terms, const ls_node *forward) {
    op_set ops = ops_union(terms->ops[LIBERTY_NARROW_BACKWARD],
                           terms->typed_ops[forward->shape.type][LIBERTY_NARROW_BACKWARD]);
    return ls_is_narrow_float(forward->shape.type) &&
           (ops_have(ops, forward->op) || ops_have(ops, LS_OP_GRADIENT));
}

/* A `for` line speaks of a node whose first operand or whose result has its type. A step goes by
 * the types of its composite, or of the node that it differentiates. */
/* A node with too many ancestors is taken to read one. */
static bool may_read_float_input(const ls_graph *graph, const ls_node *node) {
    enum {
        MOST_VISITS = 64
    };
    const ls_node *visited[MOST_VISITS] = {node};
    for (size_t next = 0, count = 1; next < count; next++) {
        node = visited[next];
        if (ls_op_is_bound(node->op) && ls_is_float(node->shape.type))
            return true;
        if (count + node->parents.length > MOST_VISITS)
            return true;
        for (size_t i = 0; i < node->parents.length; i++)
            visited[count++] = &graph->nodes[node->parents.items[i]];
    }
    return false;
}

node_contract node_contract_of(const contract *terms, const ls_graph *graph, const ls_node *node) {
    bool is_backward = ls_node_is_backward(node);
    const ls_node *whole = ls_graph_node(graph, is_backward ? node->backward.forward_id : node->id);
    bool is_source = ls_op_is_source(node->op);
    node_contract rules = {terms,
                           node->op,
                           .within = node->within,
                           .operand_type =
                               is_source ? node->shape.type : ls_operand_type(graph, node),
                           .type = node->shape.type,
                           .role = node->backward.role};
    const op_set *of_result = terms->typed_ops[whole->shape.type];
    const op_set *of_operand =
        ls_op_is_source(whole->op) ? of_result : terms->typed_ops[ls_operand_type(graph, whole)];
    for (liberty which = 0; which < LIBERTY_TOTAL; which++) {
        op_set ops = ops_union(of_result[which], of_operand[which]);
        rules.typed_liberties |= (unsigned)(ops_have(ops, node->op) || ops_have(ops, whole->op))
                                 << which;
        if (!is_backward)
            continue;
        rules.typed_liberties |= (unsigned)ops_have(ops, LS_OP_GRADIENT) << which;
        rules.backward_liberties |= (unsigned)(contract_grants(terms, which, LS_OP_GRADIENT) ||
                                               contract_grants(terms, which, whole->op))
                                    << which;
    }
    if (is_backward && has_narrow_backward(terms, whole))
        rules.step_type = whole->shape.type;
    if (rules.step_type != LS_F32 && (whole->op == LS_OP_DIV || whole->op == LS_OP_RSQRT))
        rules.least_divisor = (float)pow(ls_types[rules.step_type].most / 2,
                                         whole->op == LS_OP_DIV ? -0.5 : -1.0 / 3);
    if (rules.step_type != LS_F32 && whole->op == LS_OP_RSQRT)
        rules.lost_slope = (float)ls_least_subnormal(rules.step_type);
    rules.is_of_no_float_input =
        stored_factor_type(&rules) != LS_F32 && !may_read_float_input(graph, node);
    bool undoes_broadcast = node->op == LS_OP_REDUCE_SUM && rules.type == rules.step_type;
    if (rules.step_type != LS_F32 && (node->op == LS_OP_SCATTER || undoes_broadcast))
        rules.backward_liberties |=
            1U << (rules.step_type == LS_F16 ? LIBERTY_F16_ACCUMULATOR : LIBERTY_BF16_ACCUMULATOR);
    return rules;
}

node_contract with_liberties_of(node_contract rules, ls_op op) {
    rules.within = op;
    for (liberty which = 0; which < LIBERTY_TOTAL; which++)
        rules.typed_liberties |= (unsigned)ops_have(rules.terms->typed_ops[rules.type][which], op)
                                 << which;
    return rules;
}

allowed narrowed(ls_type type, allowed set) {
    const ls_type_info *info = &ls_types[type];
    if (!has_numbers(set))
        return set;
    // One word stands for every i64 past 32 bits, and it is the least of all.
    if (type == LS_I64 && (set.low < info->least || set.high > info->most))
        return (allowed){LS_I64_OVERFLOW, lesser(floor(set.high), info->most) + 0.0};
    if (!ls_is_float(type)) // Adding +0 leaves one zero.
        return (allowed){greater(ceil(set.low), info->least) + 0.0,
                         lesser(floor(set.high), info->most) + 0.0,
                         .has_only_ends = set.has_only_ends};
    double low = ls_ref_round(type, set.low);
    double high = ls_ref_round(type, set.high);
    if (isnan(low) || isnan(high)) {
        low = isnan(low) ? greater(set.low, info->least) : low;
        high = isnan(high) ? lesser(set.high, info->most) : high;
        include_nan(&set, LS_WORD_NAN);
    }
    set.low = is_below(high, low) ? INFINITY : low;
    set.high = is_below(high, low) ? -INFINITY : high;
    return set;
}

static double stepped(float word, int64_t ulp) {
    uint32_t sign = ls_word_of(word) & LS_WORD_SIGN;
    int64_t magnitude = (ls_word_of(word) ^ sign) + (sign ? -ulp : ulp);
    magnitude = magnitude < LS_WORD_INFINITY ? magnitude : LS_WORD_INFINITY;
    return isinf(word) ? word : ls_cell_of(sign | (uint32_t)(magnitude > 0 ? magnitude : 0));
}

static allowed clamped(allowed set, double least, double most) {
    if (has_numbers(set)) {
        set.low = is_below(set.low, least) ? least : set.low;
        set.high = is_below(most, set.high) ? most : set.high;
    }
    return set;
}

allowed keeping_sign(allowed wider, allowed set) {
    return clamped(wider, signbit(set.low) ? -INFINITY : 0.0, signbit(set.high) ? -0.0 : INFINITY);
}

allowed widened(ls_op op, allowed set, error_bound bound) {
    if (!is_bounded(bound) || !has_numbers(set))
        return set;
    allowed before = rounded(set);
    if (bound.absolute > 0) {
        allowed near = {(float)(before.low - bound.absolute),
                        (float)(before.high + bound.absolute)};
        set = either(set, op_adds(op) ? near : keeping_sign(near, before));
    }
    include_number(&set, stepped((float)before.low, -bound.ulp));
    include_number(&set, stepped((float)before.high, bound.ulp));
    return set;
}

allowed within_range(const node_contract *rules, ls_op op, allowed set) {
    double zero = may(rules, LIBERTY_ZERO_SIGN) ? -0.0 : 0.0;
    const error_rule *rule = error_rule_of(op);
    switch (rule->range) {
    case RANGE_FROM_MINUS_ZERO:
        // A comparison that takes a subnormal for zero may pass it on as it is.
        return clamped(set,
                       rule->selects && may(rules, LIBERTY_FLUSH) ? FLT_TRUE_MIN - FLT_MIN : -0.0,
                       INFINITY);
    case RANGE_NOT_NEGATIVE:
        return clamped(set, zero, INFINITY);
    case RANGE_NOT_POSITIVE:
        return clamped(set, -INFINITY, 0.0);
    case RANGE_UNIT:
        return clamped(set, zero, 1);
    case RANGE_SIGNED_UNIT:
        return clamped(set, -1, 1);
    case RANGE_ALL:
        break;
    }
    return set;
}
