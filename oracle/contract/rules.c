#include "oracle/contract/rules.h"

#include <float.h>
#include <math.h>

static double sum_of(double left, double right) {
    return left + right;
}

static double difference_of(double left, double right) {
    return left - right;
}

static double product_of(double left, double right) {
    return left * right;
}

static double quotient_of(double left, double right) {
    return left / right;
}

static double exponential_of(double left, double right) {
    (void)right;
    return fmax(exp(left), DBL_MIN);
}

/* Approximates a sigmoid. It need only be close where the sigmoid underflows. */
static double sigmoid_of(double left, double right) {
    return exponential_of(fmin(left, 0), right);
}

/* A power that underflows even a double must still differ from an exact zero. */
static double power_of(double left, double right) {
    double power = pow(left, right);
    return power == 0 && left != 0 && isfinite(left) && isfinite(right) ? copysign(DBL_MIN, power)
                                                                        : power;
}

static double negated_sine(double angle) {
    return -sin(angle);
}

/* ---- NAME_rule for each elementwise op ---- */

static const error_rule detach_rule = {STEP_COPY};
static const error_rule keep_left_rule = {STEP_COPY};
static const error_rule neg_rule = {STEP_NEGATION};
static const error_rule relu_rule = {STEP_MONOTONIC, .range = RANGE_FROM_MINUS_ZERO,
                                     .selects = true};
static const error_rule abs_rule = {STEP_MONOTONIC, .range = RANGE_NOT_NEGATIVE};
static const error_rule exp_rule = {STEP_MONOTONIC, REWRITE_EXPONENTIAL, RANGE_NOT_NEGATIVE,
                                    .unrounded = exponential_of};
static const error_rule log_rule = {STEP_MONOTONIC, REWRITE_LOGARITHM, .has_pole = true,
                                    .loses_near_zero = true};
static const error_rule sqrt_rule = {STEP_MONOTONIC, REWRITE_FUNCTION, RANGE_FROM_MINUS_ZERO,
                                     .has_pole = true};
static const error_rule tanh_rule = {STEP_MONOTONIC, REWRITE_FUNCTION, RANGE_SIGNED_UNIT,
                                     .loses_near_zero = true};
static const error_rule sigmoid_rule = {STEP_MONOTONIC, REWRITE_EXPONENTIAL, RANGE_UNIT,
                                        .loses_near_zero = true, .unrounded = sigmoid_of};
static const error_rule erf_rule = {STEP_MONOTONIC, REWRITE_FUNCTION, RANGE_SIGNED_UNIT,
                                    .loses_near_zero = true};
static const error_rule sin_rule = {STEP_PERIODIC, REWRITE_FUNCTION, RANGE_SIGNED_UNIT,
                                    .loses_near_zero = true, .slope = cos};
static const error_rule cos_rule = {STEP_PERIODIC, REWRITE_FUNCTION, RANGE_SIGNED_UNIT,
                                    .loses_near_zero = true, .slope = negated_sine};
static const error_rule pow_rule = {STEP_POWER, REWRITE_POWER, .unrounded = power_of};
static const error_rule add_rule = {STEP_MONOTONIC, REWRITE_SUM, .adds = true, .unrounded = sum_of};
static const error_rule sub_rule = {STEP_MONOTONIC, REWRITE_SUM, .adds = true,
                                    .unrounded = difference_of};
static const error_rule mul_rule = {STEP_MONOTONIC, REWRITE_PRODUCT, .unrounded = product_of};
static const error_rule div_rule = {STEP_MONOTONIC, REWRITE_PRODUCT, .has_pole = true,
                                    .unrounded = quotient_of};
static const error_rule max_rule = {STEP_MONOTONIC, .selects = true};
static const error_rule min_rule = {STEP_MONOTONIC, .selects = true};
static const error_rule floor_rule = {STEP_MONOTONIC, .has_steps = true};
static const error_rule round_rule = {STEP_MONOTONIC, .has_steps = true};
static const error_rule equal_rule = {STEP_COMPARISON, .if_equal = true};
static const error_rule less_rule = {STEP_COMPARISON, .if_less = true};
static const error_rule less_equal_rule = {STEP_COMPARISON, .if_less = true, .if_equal = true};
static const error_rule where_rule = {STEP_CHOICE};
static const error_rule cast_rule = {STEP_CAST};
static const error_rule relu_backward_rule = {STEP_MONOTONIC};
static const error_rule pick_negated_rule = {STEP_MONOTONIC, .tests_equality = true};
static const error_rule matches_rule = {STEP_MATCHING, .range = RANGE_UNIT, .tests_equality = true};
static const error_rule mse_grad_rule = {STEP_FORMULA};
static const error_rule one_hot_grad_rule = {STEP_FORMULA, .tests_equality = true};
static const error_rule softmax_grad_rule = {STEP_FORMULA};
static const error_rule descend_rule = {STEP_FORMULA, .adds = true};

/* ---- NAME_rule for each fold, whose terms derive.c combines ---- */

static const error_rule sum_rule = {.adds = true};
static const error_rule reduce_sum_rule = {.adds = true};
static const error_rule reduce_mean_rule = {.adds = true};
static const error_rule matmul_rule = {.adds = true};
static const error_rule cumsum_rule = {.adds = true};
static const error_rule argmax_rule = {.range = RANGE_ALL};
static const error_rule argmin_rule = {.range = RANGE_ALL};
static const error_rule reduce_max_rule = {.range = RANGE_ALL};
static const error_rule reduce_min_rule = {.range = RANGE_ALL};
static const error_rule softmax_rule = {.range = RANGE_UNIT};
static const error_rule log_softmax_rule = {.range = RANGE_NOT_POSITIVE};

/* ---- A composite needs a rule only if it has a range that a bound could take it out of ---- */

static const error_rule hard_sigmoid_rule = {.range = RANGE_UNIT};

#define ENTRY(ID, name, ...) [LS_OP_##ID] = &name##_rule,

const error_rule *error_rule_of(ls_op op) {
    static const error_rule *const rules[LS_OP_TOTAL] = {
        [LS_OP_HARD_SIGMOID] = &hard_sigmoid_rule, LS_EACH_ELEMENTWISE(ENTRY) LS_EACH_FOLD(ENTRY)};
    static const error_rule none;
    return rules[op] ? rules[op] : &none;
}
