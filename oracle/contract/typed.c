#include "oracle/contract/typed.h"

#include "lib/ref/scalar.h"
#include "oracle/contract/corners.h"
#include "oracle/contract/elementwise.h"
#include "oracle/contract/integers.h"
#include "oracle/contract/narrow.h"

/* An operand of a comparison or a cast, which no rewrite and no fused product reaches into. */
static allowed as_read(const node_contract *rules, allowed set) {
    return ls_is_float(rules->operand_type) ? flushed(rules, rounded(tamed(set)), FLT_MIN) : set;
}

static allowed truth(bool may_be_false, bool may_be_true) {
    return (allowed){!may_be_false, may_be_true};
}

static allowed compared(const node_contract *rules, allowed left, allowed right) {
    const error_rule *rule = error_rule_of(rules->op);
    bool are_numbers = has_numbers(left) && has_numbers(right);
    if (rules->role == LS_STEP_KINK) // Autodiffs differ on a NaN too.
        return left.nan != NO_NAN || right.nan != NO_NAN
                   ? truth(true, true)
                   : truth(left.high >= right.low, left.low <= right.high);
    bool may_be_less = are_numbers && left.low < right.high;
    bool may_be_equal = are_numbers && left.low <= right.high && right.low <= left.high;
    bool may_be_neither =
        left.nan != NO_NAN || right.nan != NO_NAN || (are_numbers && left.high > right.low);
    return truth(may_be_neither || (may_be_less && !rule->if_less) ||
                     (may_be_equal && !rule->if_equal),
                 (may_be_less && rule->if_less) || (may_be_equal && rule->if_equal));
}

static allowed chosen(const node_contract *rules, const allowed *operands) {
    allowed set = operands[0].high > 0 ? operands[1] : NOTHING;
    if (operands[0].low <= 0)
        set = either(set, operands[2]);
    return ls_is_float(rules->type) ? loosened(rules, set) : set;
}

static allowed truncated(const node_contract *rules, allowed set) {
    allowed all = {ls_types[rules->type].least, ls_types[rules->type].most};
    double low = trunc(set.low);
    double high = trunc(set.high);
    bool is_undefined = set.nan != NO_NAN || low < all.low || high > all.high;
    if (is_undefined && may(rules, LIBERTY_UNDEFINED_CAST))
        return any_integer(rules->type);
    allowed result = set.nan != NO_NAN ? (allowed){0, 0} : NOTHING;
    if (has_numbers(set)) {
        include_number(&result, lesser(greater(low, all.low), all.high) + 0.0);
        include_number(&result, lesser(greater(high, all.low), all.high) + 0.0);
    }
    return result;
}

/* A cast to a narrow float is left unrounded. */
static allowed converted(const node_contract *rules, allowed set) {
    bool is_from_float = ls_is_float(rules->operand_type);
    if (rules->type == LS_BOOL)
        return truth(set.low <= 0 && set.high >= 0,
                     set.nan != NO_NAN || set.low < 0 || set.high > 0);
    if (!ls_is_float(rules->type))
        return is_from_float ? truncated(rules, set) : allowed_integer_step(rules, set, set);
    if (!is_from_float)
        set = (allowed){set.low + 0.0, set.high + 0.0};
    if (rules->type == LS_F32)
        set = rounded(set);
    else if (may(rules, LIBERTY_DOUBLE_ROUNDING))
        set = either(set, rounded(set));
    // A fused kernel has no cast of its own, so the NaN of the step before shows as it is.
    if (set.nan != NO_NAN && !(set.nan == ANY_NAN && rules->within != LS_OP_INPUT))
        set.nan = LS_WORD_NAN;
    return loosened(rules, widened(rules->op, set, rules->terms->bounds[rules->op]));
}

/* A function's result in F32 may be a tie of the narrow type though its true value is not. */
static allowed rounded_once(const node_contract *rules, const allowed *in, allowed wide) {
    corners left;
    corners right;
    find_corners(in[0], &left);
    find_right_corners(rules->op, ls_ops[rules->op].arity > 1 ? in[1] : only_word(1), &right);
    allowed once = NOTHING;
    for (int i = 0; i < left.count * right.count; i++) {
        float cells[] = {left.words[i / right.count], right.words[i % right.count]};
        float result = ls_ref_elementwise(rules->op, &(ls_ref_operands){cells, NULL, rules->type});
        if (isfinite(result))
            include_number(&once, result);
    }
    bool is_one_word = left.count * right.count == 1 && !is_below(wide.low, wide.high) &&
                       wide.nan == NO_NAN && has_numbers(once);
    bool may_use_f32 = may(rules, LIBERTY_DOUBLE_ROUNDING) || may(rules, LIBERTY_EXTRA_PRECISION);
    return is_one_word && !may_use_f32 ? once : either(wide, once);
}

bool is_plain_f32(const node_contract *rules) {
    return rules->operand_type == LS_F32 && rules->type == LS_F32 &&
           error_rule_of(rules->op)->step < STEP_COMPARISON && !loosens_operands(rules);
}

static allowed before_rounding(const node_contract *rules, const ls_expansion *expansion,
                               const allowed *in) {
    const ls_op_info *info = &ls_ops[rules->op];
    step_kind step = error_rule_of(rules->op)->step;
    if (step == STEP_CHOICE)
        return chosen(rules, in);
    if (step == STEP_COMPARISON)
        return compared(rules, as_read(rules, in[0]), as_read(rules, in[1]));
    if (step == STEP_CAST)
        return converted(rules, as_read(rules, in[0]));
    if (!ls_is_float(rules->type))
        return info->only_copies ? in[0] : allowed_integer_step(rules, in[0], in[info->arity - 1]);
    allowed wide = allowed_elementwise(rules, expansion, in);
    bool is_function = (info->arity == 1 && info->is_approximated) || step == STEP_POWER;
    return is_function && rules->type != LS_F32 ? rounded_once(rules, in, wide) : wide;
}

allowed allowed_typed_elementwise(const node_contract *rules, const ls_expansion *expansion,
                                  const allowed *operands) {
    allowed in[LS_MOST_ELEMENTWISE_PARENTS] = {0};
    for (size_t i = 0; i < (size_t)ls_ops[rules->op].arity; i++)
        in[i] = i < ls_op_typed_parent(rules->op)
                    ? operands[i]
                    : as_operand(rules, rules->operand_type, operands[i]);
    allowed set = before_rounding(rules, expansion, in);
    // An op that keeps its operand's bits passes any extra precision on.
    bool rounds = ls_op_rounds(rules->op) || rules->op == LS_OP_CAST;
    return ls_is_narrow_float(rules->type) && rounds ? as_result(rules, set) : set;
}
