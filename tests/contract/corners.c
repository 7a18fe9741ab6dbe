/* sin, cos and pow are not monotonic. Their allowed results, which come from a few corners of each
 * operand's set, are compared here with those of every word in it. */
#include "tests/support/support.h"

#include "fuzz/generate/words.h"
#include "lib/ref/convert.h"
#include "lib/ref/scalar.h"
#include "oracle/contract/typed.h"

static const contract strict;

static allowed results_of(ls_op op, ls_type type, allowed left, allowed right) {
    node_contract rules = {&strict, op, .within = LS_OP_INPUT, .operand_type = type, .type = type};
    return allowed_typed_elementwise(&rules, NULL, (allowed[]){left, right});
}

static float next_word(float word) {
    return ls_word_of(word) == LS_WORD_SIGN ? 0 : nextafterf(word, INFINITY);
}

/* A few neighbouring words. Near 2^23 they lie so far apart that they span turns and integers. */
static allowed short_stretch(dice *d) {
    float word = chance(d, 50) ? special_word(d) : ordinary_word(d);
    if (chance(d, 40))
        word = ldexpf(ordinary_word(d), (int)random_between(d, 17, 24));
    for (int64_t steps = random_between(d, 0, 4); steps > 0; steps--)
        word = nextafterf(word, -INFINITY);
    allowed set = only_word(isnan(word) ? 1 : word);
    for (int64_t steps = random_between(d, 0, 12); steps > 0; steps--)
        include_word(&set, next_word((float)set.high));
    return set;
}

static allowed hull_of_every_result(ls_op op, allowed left, allowed right) {
    allowed hull = NOTHING;
    float x = (float)left.low;
    for (bool is_last_x = false; !is_last_x; x = next_word(x)) {
        float y = (float)right.low;
        for (bool is_last_y = false; !is_last_y; y = next_word(y)) {
            include_word(&hull, ls_ref_scalar(op, NULL, x, y));
            is_last_y = !is_below(y, right.high);
        }
        is_last_x = !is_below(x, left.high);
    }
    return hull;
}

/* A peak may lie between two words, and so be allowed though no word reaches it. */
static bool is_same_end(ls_op op, double end, double of_hull, allowed angles) {
    if (op == LS_OP_POW || fabs(end) != 1 || end == of_hull)
        return !is_below(end, of_hull) && !is_below(of_hull, end);
    double peak = (op == LS_OP_SIN ? end / 4 : (1 - end) / 4) * 2 * M_PI;
    return peak + floor((angles.high - peak) / (2 * M_PI)) * 2 * M_PI >= angles.low ||
           angles.high - angles.low > 2 * M_PI;
}

static void a_short_stretch_allows_its_results_and_no_others(void **state) {
    static const ls_op ops[] = {LS_OP_SIN, LS_OP_COS, LS_OP_POW};
    FOR_SEEDS(d, 30000) {
        ls_op op = RANDOM_ITEM(&d, ops);
        allowed left = short_stretch(&d);
        allowed right = op == LS_OP_POW ? short_stretch(&d) : only_word(1);
        allowed set = results_of(op, LS_F32, left, right);
        allowed hull = hull_of_every_result(op, left, right);
        if (set.nan != hull.nan || !is_same_end(op, set.low, hull.low, left) ||
            !is_same_end(op, set.high, hull.high, left))
            fail_msg("%s of [%a, %a] and [%a, %a] allows [%a, %a] and NaN %x, not [%a, %a] and %x",
                     ls_ops[op].name, left.low, left.high, right.low, right.high, set.low, set.high,
                     set.nan, hull.low, hull.high, hull.nan);
    }
}

static float word_of_type(dice *d, ls_type type) {
    return ls_ref_round(type, chance(d, 30) ? special_word(d) : ordinary_word(d));
}

/* A set that holds `word`, and often reaches far from it. */
static allowed stretch_around(dice *d, ls_type type, float word) {
    allowed set = only_word(word);
    for (int64_t more = random_between(d, 0, 2); more > 0; more--)
        include_word(&set, word_of_type(d, type));
    return set;
}

static void a_long_stretch_allows_each_result_in_each_type(void **state) {
    static const ls_op ops[] = {LS_OP_ERF, LS_OP_SIN, LS_OP_COS, LS_OP_POW, LS_OP_POW};
    FOR_SEEDS(d, 100000) {
        ls_op op = RANDOM_ITEM(&d, ops);
        ls_type type = (ls_type)random_between(&d, LS_F32, LS_F8E5M2);
        float cells[] = {word_of_type(&d, type), word_of_type(&d, type)};
        allowed left = stretch_around(&d, type, cells[0]);
        allowed right = stretch_around(&d, type, cells[1]);
        float result = ls_ref_elementwise(op, &(ls_ref_operands){cells, NULL, type});
        if (!allows(type, results_of(op, type, left, right), result))
            fail_msg("%s in %s of [%a, %a] and [%a, %a] lacks that of %a and %a", ls_ops[op].name,
                     ls_types[type].name, left.low, left.high, right.low, right.high, cells[0],
                     cells[1]);
    }
}

static void a_narrow_power_may_not_round_twice(void **state) {
    int differing = 0;
    FOR_SEEDS(d, 200000) {
        float cells[] = {(float)random_between(&d, 1024, 2047) / 256,
                         (float)random_between(&d, 1024, 2047) / 512};
        float once = ls_ref_elementwise(LS_OP_POW, &(ls_ref_operands){cells, NULL, LS_F16});
        float twice = ls_ref_round(LS_F16, ls_ref_scalar(LS_OP_POW, NULL, cells[0], cells[1]));
        if (once == twice)
            continue;
        allowed set = results_of(LS_OP_POW, LS_F16, only_word(cells[0]), only_word(cells[1]));
        assert_true(allows(LS_F16, set, once));
        assert_false(allows(LS_F16, set, twice));
        differing++;
    }
    assert_int_not_equal(differing, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_stretch_allows_its_results_and_no_others),
        cmocka_unit_test(a_long_stretch_allows_each_result_in_each_type),
        cmocka_unit_test(a_narrow_power_may_not_round_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
