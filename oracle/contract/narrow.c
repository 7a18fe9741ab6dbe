#include "oracle/contract/narrow.h"

#include "lib/ref/convert.h"
#include "oracle/case/packed.h"

enum {
    TF32_PRECISION = 11,
};

static bool flushes_own_type(const node_contract *rules) {
    return rules->typed_liberties >> LIBERTY_FLUSH & 1;
}

/* The significant bits that the factors of a product keep, or 0 if they keep all. */
static int factor_precision(const node_contract *rules) {
    if (rules->op != LS_OP_MATMUL && rules->op != LS_OP_MUL)
        return 0;
    if (may(rules, LIBERTY_BF16_OPERANDS))
        return ls_types[LS_BF16].precision;
    return may(rules, LIBERTY_TF32_OPERANDS) ? TF32_PRECISION : 0;
}

bool loosens_operands(const node_contract *rules) {
    return ls_is_float(rules->operand_type) && !ls_op_is_source(rules->op) &&
           (factor_precision(rules) > 0 || rounds_its_terms(rules) ||
            stored_factor_type(rules) != LS_F32 ||
            (rules->operand_type != LS_F32 && flushes_own_type(rules)));
}

/* Hardware may round a factor or truncate it, so each end goes outwards. */
static double cut(double end, int precision, double (*outwards)(double)) {
    if (!isfinite(end) || end == 0)
        return end;
    double gap = ldexp(1, ilogb(greater(fabs(end), FLT_MIN)) + 1 - precision);
    return (float)(outwards(end / gap) * gap);
}

/* A kernel may store the factor before or after it scales it, so the error is no rounding to a
 * known grid. A value of the type itself loses nothing, unless the product is a matmul that is a
 * factor in turn: of (AB)C, a kernel may store BC. */
static allowed as_stored_factor(const node_contract *rules, ls_type type, allowed set) {
    bool is_matmul = rules->op == LS_OP_MATMUL;
    double size = greater(fabs(set.low), fabs(set.high));
    if (size == 0 || (set.low == set.high && is_value_of(type, (float)set.low) &&
                      !(is_matmul && rules->chain.is_factor)))
        return set;
    // A matrix unit reads nothing wider, so there an overflow cannot be avoided.
    if (is_matmul && size > ls_types[type].most && isfinite(size))
        return EVERYTHING;
    allowed wider = set;
    double lost = stored_factor_underflow(type);
    if (isfinite(set.low))
        wider.low = (float)(set.low - fabs(set.low) * roundoff_of(type) - lost);
    if (isfinite(set.high))
        wider.high = (float)(set.high + fabs(set.high) * roundoff_of(type) + lost);
    return keeping_sign(wider, set);
}

allowed rounded_somewhere(ls_type type, allowed set) {
    double size = greater(fabs(set.low), fabs(set.high));
    if (!has_numbers(set) || size == 0 || isinf(size))
        return set;
    if (size > ls_types[type].most)
        return EVERYTHING;
    return keeping_sign(moved_by(set, size * roundoff_of(type) + ls_least_subnormal(type) / 2),
                        set);
}

allowed as_operand(const node_contract *rules, ls_type type, allowed set) {
    if (!ls_is_float(type) || !has_numbers(set))
        return set;
    if (flushes_own_type(rules))
        set = flushed(rules, set, ls_types[type].least_normal);
    if (rounds_its_terms(rules))
        set = rounded_somewhere(rules->step_type, set);
    if (stored_factor_type(rules) != LS_F32 && rules->op != LS_OP_ATTENTION)
        set = as_stored_factor(rules, stored_factor_type(rules), set);
    int precision = factor_precision(rules);
    if (precision > 0) {
        set.low = cut(set.low, precision, floor);
        set.high = cut(set.high, precision, ceil);
    }
    return set;
}

/* The value that lies `ulp` places from a finite one, with its sign, and no further out than the
 * largest. */
static double stepped(ls_type type, double value, int64_t ulp) {
    int64_t most = (int64_t)packed_bits(type, (float)ls_types[type].most);
    int64_t size = (int64_t)packed_bits(type, fabsf((float)value)) + (signbit(value) ? -ulp : ulp);
    size = size < 0 ? 0 : size;
    size = size > most ? most + ls_types[type].has_infinities : size;
    return isinf(value) ? value : copysign(unpacked_cell(type, (uint64_t)size), value);
}

allowed with_narrow_bound(const node_contract *rules, allowed set, error_bound bound) {
    if (!is_bounded(bound) || !has_numbers(set))
        return set;
    allowed wider =
        narrowed(rules->type, widened(rules->op, set, (error_bound){.absolute = bound.absolute}));
    include_number(&wider, stepped(rules->type, set.low, -bound.ulp));
    include_number(&wider, stepped(rules->type, set.high, bound.ulp));
    return within_range(rules, rules->op, wider);
}

/* Whether a number within a typed bound of the largest value overflows: it may stay finite. */
static bool is_barely_too_large(const node_contract *rules, double size) {
    double most = ls_types[rules->type].most;
    int64_t ulp = rules->terms->typed_bounds[rules->type][rules->op].ulp;
    return ulp > 0 && size > most &&
           size <= most + (double)ulp * ldexp(2 * roundoff_of(rules->type), ilogb(most));
}

static bool may_stop_at_largest(const node_contract *rules, double size) {
    return size > ls_types[rules->type].most &&
           (may(rules, LIBERTY_SATURATE) || is_barely_too_large(rules, size));
}

/* A rewrite may avoid an overflow or an underflow of the narrow type. */
static bool goes_wild(const node_contract *rules, allowed wide) {
    double size = greater(fabs(wide.low), fabs(wide.high));
    return may_rewrite(rules) && rewrite_type(rules) != LS_F32 && has_numbers(wide) && size > 0 &&
           (size > ls_types[rules->type].most ? isfinite(size)
                                              : size < ls_types[rules->type].least_normal);
}

allowed as_result(const node_contract *rules, allowed wide) {
    const ls_type_info *info = &ls_types[rules->type];
    allowed set = flushes_own_type(rules) ? flushed(rules, wide, info->least_normal) : wide;
    set = with_narrow_bound(rules, narrowed(rules->type, set),
                            rules->terms->typed_bounds[rules->type][rules->op]);
    if (has_numbers(wide) && may_stop_at_largest(rules, wide.low))
        include_number(&set, info->most);
    if (has_numbers(wide) && may_stop_at_largest(rules, -wide.high))
        include_number(&set, info->least);
    set.is_wild |= goes_wild(rules, wide);
    bool may_stay_wide = may(rules, LIBERTY_EXTRA_PRECISION) || may_rewrite(rules) ||
                         (rules->op == LS_OP_MUL && may(rules, LIBERTY_FMA));
    return loosened(rules, may_stay_wide ? either(set, wide) : set);
}
