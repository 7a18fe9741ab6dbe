/* The packed bound on a matmul, and the one by radius, against a step for each term. */
#include "tests/support/support.h"

#include "lib/ref/terms.h"
#include "oracle/contract/matmul.h"
#include "oracle/contract/radius.h"

#include <stdlib.h>

typedef enum factor_kind {
    FACTORS_UNIFORM,
    FACTORS_POSITIVE,
    FACTORS_INTEGERS,
    FACTORS_SPARSE,
    FACTORS_ZEROS,
    FACTORS_ANY_SCALE,
    FACTORS_TINY,
    FACTORS_RANGES,
    FACTORS_TOTAL,
} factor_kind;

static float unit(dice *d) {
    return (float)random_between(d, -(1 << 24), 1 << 24) * 0x1p-24F;
}

static allowed factor(dice *d, factor_kind kind, int special_percent) {
    static const float specials[] = {INFINITY, -INFINITY, NAN, 3e38F, -1e30F, 1e-45F, -0.0F};
    if (chance(d, special_percent))
        return only_word(specials[random_between(d, 0, COUNT_OF(specials) - 1)]);
    float word = unit(d);
    switch (kind) {
    case FACTORS_POSITIVE:
        return only_word(ldexpf(fabsf(word), chance(d, 10) ? 0 : -30));
    case FACTORS_INTEGERS:
        return only_word(rintf(word * 4));
    case FACTORS_SPARSE:
        return only_word(chance(d, 90) ? 0 : chance(d, 50) ? 1 : word);
    case FACTORS_ZEROS:
        return only_word(-0.0F);
    case FACTORS_ANY_SCALE:
        return only_word(ldexpf(word, (int)random_between(d, -70, 70)));
    case FACTORS_TINY:
        return only_word(ldexpf(word, -70));
    case FACTORS_RANGES:
        return either(only_word(word),
                      only_word(word + ldexpf(unit(d), (int)random_between(d, -22, 0))));
    default:
        return only_word(word);
    }
}

static allowed *factors(dice *d, const ls_shape *shape, factor_kind kind, int special_percent) {
    allowed *sets = present(calloc((size_t)ls_shape_count(shape), sizeof *sets));
    for (int64_t i = 0; i < ls_shape_count(shape); i++)
        sets[i] = factor(d, kind, special_percent);
    return sets;
}

/* What one kernel might give: from any end of each factor, in a rotated order. */
static float a_result(dice *d, const node_contract *rules, operand a, operand b, ls_ref_factors f) {
    bool fuses = may(rules, LIBERTY_FMA) && chance(d, 50);
    bool flushes = may(rules, LIBERTY_FLUSH) && chance(d, 50);
    int64_t start = random_between(d, 0, f.terms - 1);
    float sum = chance(d, 50) ? 0.0F : -0.0F;
    for (int64_t i = 0; i < f.terms; i++) {
        int64_t k = (start + i) % f.terms;
        allowed x = a.sets[f.left + k];
        allowed y = b.sets[f.right + k * f.right_step];
        float p = x.nan ? NAN : (float)(chance(d, 50) ? x.low : x.high);
        float q = y.nan ? NAN : (float)(chance(d, 50) ? y.low : y.high);
        sum = fuses ? fmaf(p, q, sum) : sum + p * q;
        sum = flushes && fabsf(sum) < FLT_MIN ? copysignf(0, sum) : sum;
    }
    return sum;
}

static double size_of(operand a, operand b, ls_ref_factors f) {
    double size = 0;
    for (int64_t k = 0; k < f.terms; k++) {
        allowed x = a.sets[f.left + k];
        allowed y = b.sets[f.right + k * f.right_step];
        size += fmax(x.high, -x.low) * fmax(y.high, -y.low);
    }
    return size;
}

/* Steps round the ends of each rewritten product to the nearest, which is often inwards. */
static bool is_as_sharp(const node_contract *rules, allowed quick, allowed slow, double terms,
                        double size, bool may_flush_a_factor) {
    if (quick.nan != slow.nan || quick.is_wild != slow.is_wild)
        return false;
    // Near the subnormals, the packed bound leaves room for a flush of any term.
    bool is_tiny = size > 0 && (fabs(slow.low) < 0x1p-96 || may_flush_a_factor);
    if (!has_numbers(slow) || (slow.low == slow.high && !is_tiny))
        return quick.low == slow.low && quick.high == slow.high;
    if ((slow.low >= 0 && quick.low < 0) || (slow.high <= 0 && quick.high > 0))
        return fmax(slow.high, -slow.low) < FLT_MIN;
    double room = (slow.high - slow.low) / (may_rewrite(rules) ? 2 : 1000) + 3 * terms * FLT_MIN +
                  3 * ROUNDOFF * size;
    return !(quick.low < slow.low - room) && !(quick.high > slow.high + room);
}

static contract any_contract(dice *d) {
    contract terms = {{[LIBERTY_ANY_NAN] = every_op(), [LIBERTY_ANY_ORDER] = every_op()}};
    terms.ops[LIBERTY_FMA] = chance(d, 70) ? every_op() : NO_OPS;
    terms.ops[LIBERTY_FLUSH] = chance(d, 30) ? every_op() : NO_OPS;
    terms.ops[LIBERTY_ALGEBRA] = chance(d, 20) ? every_op() : NO_OPS;
    return terms;
}

static void it_is_sound_and_as_sharp_as_term_by_term(void **state) {
    FOR_SEEDS(d, 1500) {
        contract terms = any_contract(&d);
        node_contract rules = {
            &terms, LS_OP_MATMUL, {true, ops_any(terms.ops[LIBERTY_ALGEBRA]) ? 1 : 0}};
        int64_t k = random_between(&d, 1, chance(&d, 50) ? 4 : 60);
        ls_shape left = {4, {2, 1, random_between(&d, 7, 9), k}};
        ls_shape right = {3, {3, k, random_between(&d, 7, 9)}};
        ls_shape result = {4, {2, 3, left.extents[2], right.extents[2]}};
        int special_percent = chance(&d, 25) ? 3 : 0;
        factor_kind kind = (factor_kind)random_between(&d, 0, FACTORS_TOTAL - 1);
        allowed *a = factors(&d, &left, kind, special_percent);
        kind = chance(&d, 50) ? kind : (factor_kind)random_between(&d, 0, FACTORS_TOTAL - 1);
        allowed *b = factors(&d, &right, kind, special_percent);
        allowed quick[2 * 3 * 9 * 9];
        allowed slow[COUNT_OF(quick)];
        operand x = {&left, a};
        operand y = {&right, b};
        assert_true(allow_matmul(&rules, x, y, &result, quick));
        assert_true(allow_matmul_by_terms(&rules, x, y, &result, slow));
        for (int64_t i = 0; i < ls_shape_count(&result); i++) {
            ls_ref_factors f = ls_ref_factors_of(&left, &right, &result, i);
            float word = a_result(&d, &rules, x, y, f);
            if (!allows(LS_F32, quick[i], word) ||
                !is_as_sharp(&rules, quick[i], slow[i], (double)k, size_of(x, y, f),
                             special_percent > 0 && may(&rules, LIBERTY_FLUSH)))
                fail_msg("seed %d, cell %d: [%a, %a] for [%a, %a] and the word %a", (int)d.seed,
                         (int)i, quick[i].low, quick[i].high, slow[i].low, slow[i].high, word);
        }
        free(a);
        free(b);
    }
}

/* Gives an operand of single words as those words, as a weight is given. */
static operand as_words(operand from, float *words) {
    for (int64_t i = 0; i < ls_shape_count(from.shape); i++)
        words[i] = (float)from.sets[i].low;
    return (operand){from.shape, .words = words};
}

static void the_radius_is_sound_and_nearly_as_sharp(void **state) {
    enum {
        SIDE = 16,
        MOST_TERMS = 400
    };
    static float words[MOST_TERMS * SIDE];
    int fitting = 0;
    FOR_SEEDS(d, 150) {
        contract terms = any_contract(&d);
        node_contract rules = {
            &terms, LS_OP_MATMUL, {true, ops_any(terms.ops[LIBERTY_ALGEBRA]) ? 1 : 0}};
        int64_t k = random_between(&d, 256, MOST_TERMS);
        ls_shape left = {2, {SIDE, k}};
        ls_shape right = {2, {k, SIDE}};
        ls_shape result = {2, {SIDE, SIDE}};
        factor_kind kind = (factor_kind)random_between(&d, 0, FACTORS_TOTAL - 1);
        allowed *a = factors(&d, &left, kind, 0);
        bool is_mixed = chance(&d, 50);
        kind = is_mixed ? (factor_kind)random_between(&d, 0, FACTORS_TOTAL - 1) : kind;
        bool is_plain = !is_mixed && (kind == FACTORS_UNIFORM || kind == FACTORS_INTEGERS);
        allowed *b = factors(&d, &right, kind, 0);
        operand x = {&left, a};
        operand y = {&right, b};
        allowed quick[SIDE * SIDE];
        allowed packed[COUNT_OF(quick)];
        ls_error error;
        radius_result fit = allow_matmul_by_radius(
            &rules, x, kind != FACTORS_RANGES && chance(&d, 50) ? as_words(y, words) : y, &result,
            quick, &error);
        assert_int_not_equal(fit, RADIUS_FAILED);
        assert_true(allow_matmul(&rules, x, y, &result, packed));
        fitting += fit == RADIUS_DONE;
        for (int64_t i = 0; fit == RADIUS_DONE && i < ls_shape_count(&result); i++) {
            ls_ref_factors f = ls_ref_factors_of(&left, &right, &result, i);
            float word = a_result(&d, &rules, x, y, f);
            double room = (packed[i].high - packed[i].low) / 10;
            bool is_blunt =
                quick[i].low < packed[i].low - room || quick[i].high > packed[i].high + room;
            if (!allows(LS_F32, quick[i], word) || (is_plain && is_blunt))
                fail_msg("seed %d, cell %d: [%a, %a] for [%a, %a] and the word %a", (int)d.seed,
                         (int)i, quick[i].low, quick[i].high, packed[i].low, packed[i].high, word);
        }
        free(a);
        free(b);
    }
    assert_true(fitting > 75);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_sound_and_as_sharp_as_term_by_term),
        cmocka_unit_test(the_radius_is_sound_and_nearly_as_sharp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
