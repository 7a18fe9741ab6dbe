#include "oracle/contract/integers.h"

#include "lib/ref/convert.h"
#include "lib/ref/terms.h"

/* A result before it is wrapped to its type. */
typedef struct unwrapped {
    double low, high; /* These are exact while they are small enough to matter. */
    uint64_t exact;   /* The low 64 bits, if no operand is in doubt. */
    bool is_in_doubt;
} unwrapped;

static unwrapped unwrapped_of(allowed set) {
    bool is_in_doubt = set.low != set.high;
    return (unwrapped){set.low, set.high, is_in_doubt ? 0 : (uint64_t)(int64_t)set.low,
                       is_in_doubt};
}

static unwrapped sum_of(unwrapped a, unwrapped b) {
    return (unwrapped){a.low + b.low, a.high + b.high, a.exact + b.exact,
                       a.is_in_doubt || b.is_in_doubt};
}

static unwrapped negation_of(unwrapped a) {
    return (unwrapped){-a.high, -a.low, -a.exact, a.is_in_doubt};
}

static unwrapped product_of(unwrapped a, unwrapped b) {
    double corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    return (unwrapped){lesser(lesser(corners[0], corners[1]), lesser(corners[2], corners[3])),
                       greater(greater(corners[0], corners[1]), greater(corners[2], corners[3])),
                       a.exact * b.exact, a.is_in_doubt || b.is_in_doubt};
}

static bool fits(ls_type type, double low, double high) {
    return low >= ls_types[type].least && high <= ls_types[type].most;
}

static allowed wrapped(ls_type type, unwrapped value) {
    if (!value.is_in_doubt)
        return only_cell(type, ls_ref_wrap(type, (int64_t)value.exact));
    return fits(type, value.low, value.high) ? (allowed){value.low + 0.0, value.high + 0.0}
                                             : any_integer(type);
}

static allowed wrapped_or_saturated(const node_contract *rules, unwrapped value) {
    const ls_type_info *info = &ls_types[rules->type];
    allowed set = wrapped(rules->type, value);
    if (may(rules, LIBERTY_SATURATE) && value.low < info->least)
        include_number(&set, info->least);
    if (may(rules, LIBERTY_SATURATE) && value.high > info->most)
        include_number(&set, info->most);
    set.has_only_ends = !value.is_in_doubt && set.low != set.high;
    return set;
}

typedef struct integers {
    const node_contract *rules;
    allowed l, r;
} integers;

/* ---- NAME_integers for each op ---- */

static allowed add_integers(integers in) {
    return wrapped_or_saturated(in.rules, sum_of(unwrapped_of(in.l), unwrapped_of(in.r)));
}

static allowed sub_integers(integers in) {
    return wrapped_or_saturated(in.rules,
                                sum_of(unwrapped_of(in.l), negation_of(unwrapped_of(in.r))));
}

static allowed mul_integers(integers in) {
    return wrapped_or_saturated(in.rules, product_of(unwrapped_of(in.l), unwrapped_of(in.r)));
}

static allowed max_integers(integers in) {
    return (allowed){greater(in.l.low, in.r.low), greater(in.l.high, in.r.high)};
}

static allowed min_integers(integers in) {
    return (allowed){lesser(in.l.low, in.r.low), lesser(in.l.high, in.r.high)};
}

static allowed neg_integers(integers in) {
    return wrapped_or_saturated(in.rules, negation_of(unwrapped_of(in.l)));
}

static allowed relu_integers(integers in) {
    return max_integers((integers){in.rules, in.l, {0, 0}});
}

static allowed abs_integers(integers in) {
    allowed sizes = {greater(greater(in.l.low, -in.l.high), 0), greater(-in.l.low, in.l.high)};
    return wrapped_or_saturated(in.rules, unwrapped_of(sizes));
}

static allowed cast_integers(integers in) {
    return wrapped_or_saturated(in.rules, unwrapped_of(in.l));
}

/* A comparison has one rule for integers and floats. */
#define equal_integers NULL
#define less_integers NULL
#define less_equal_integers NULL

#define ENTRY(ID, name, ...) [LS_OP_##ID] = name##_integers,
static allowed (*const steps[LS_OP_TOTAL])(integers) = {LS_EACH_INTEGER_ELEMENTWISE(ENTRY)};

allowed allowed_integer_step(const node_contract *rules, allowed left, allowed right) {
    return steps[rules->op]((integers){rules, left, right});
}

/* A sum, with how far its partial sums may reach in any order. */
typedef struct running_sum {
    unwrapped total;
    double downward, upward;
} running_sum;

static void add_term(running_sum *sum, unwrapped term) {
    sum->total = sum_of(sum->total, term);
    sum->downward += lesser(term.low, 0);
    sum->upward += greater(term.high, 0);
}

static allowed allowed_total(const node_contract *rules, const running_sum *sum) {
    bool may_saturate =
        may(rules, LIBERTY_SATURATE) && !fits(rules->type, sum->downward, sum->upward);
    bool is_inexact = sum->total.is_in_doubt && sum->upward - sum->downward > 0x1p53;
    return may_saturate || is_inexact ? any_integer(rules->type) : wrapped(rules->type, sum->total);
}

allowed allowed_integer_sum(const node_contract *rules, const allowed *terms, int64_t count) {
    running_sum sum = {0};
    for (int64_t i = 0; i < count; i++)
        add_term(&sum, unwrapped_of(terms[i]));
    return allowed_total(rules, &sum);
}

void allow_integer_scan(const node_contract *rules, allowed *line, int64_t count) {
    running_sum sum = {0};
    for (int64_t i = 0; i < count; i++) {
        add_term(&sum, unwrapped_of(line[i]));
        line[i] = allowed_total(rules, &sum);
    }
}

allowed allowed_integer_line(const node_contract *rules, const allowed *terms, int64_t count) {
    if (op_adds(rules->op))
        return allowed_integer_sum(rules, terms, count);
    const ls_type_info *info = &ls_types[rules->type];
    allowed most = {info->least, info->least};
    allowed least = {info->most, info->most};
    for (int64_t i = 0; i < count; i++) {
        most = max_integers((integers){rules, most, terms[i]});
        least = min_integers((integers){rules, least, terms[i]});
    }
    return rules->op == LS_OP_REDUCE_MAX ? most : least;
}

/* Instructions such as x86's pmaddubsw add two products of bytes in 16 bits, and saturate. A pair
 * loses no more than what each of its products has above half of that range. */
static unwrapped after_saturating_pair(unwrapped product) {
    const double half = 0x1p14;
    product.is_in_doubt |= product.high >= half || product.low < -half;
    product.low = lesser(product.low, half - 1);
    product.high = greater(product.high, -half);
    return product;
}

void allow_integer_matmul(const node_contract *rules, operand left, operand right,
                          const ls_shape *result, allowed *out) {
    bool has_pairs = may(rules, LIBERTY_SATURATE) && ls_types[rules->operand_type].bytes == 1;
    for (int64_t cell = 0, count = ls_shape_count(result); cell < count; cell++) {
        ls_ref_factors at = ls_ref_factors_of(left.shape, right.shape, result, cell);
        running_sum sum = {0};
        for (int64_t k = 0; k < at.terms; k++) {
            unwrapped product = product_of(unwrapped_of(left.sets[at.left + k]),
                                           unwrapped_of(right.sets[at.right + k * at.right_step]));
            add_term(&sum, has_pairs ? after_saturating_pair(product) : product);
        }
        out[cell] = allowed_total(rules, &sum);
    }
}
