/* pow in both runtimes against MPFR. Its pairs are too many to try them all, so they are drawn from
 * the families in which it is hardest to get right. An argument gives the number of batches of each
 * family and type, for a longer run. */
#include "tests/support/support.h"

#include "fuzz/generate/words.h"
#include "lib/ref/power.h"
#include "tests/support/exact.h"

#include <math.h>
#include <mpfr.h>
#include <stdlib.h>

enum {
    BATCH = 4096,
};

static uint64_t batches = 1;

typedef struct operands {
    double base, exponent; /* Both are then rounded to the type. */
} operands;

typedef operands family(dice *d, ls_type type);

static double uniform(dice *d, double least, double most) {
    return least + (most - least) * (double)(random_bits(d) >> 11) * 0x1p-53;
}

/* The binary logarithm of a number of the type, or of one just outside its range. */
static double any_binade(dice *d, ls_type type) {
    return uniform(d, log2(ls_least_subnormal(type)) - 2, log2(ls_types[type].most) + 1);
}

static double any_base(dice *d, ls_type type) {
    return exact_rounding(type, exp2(any_binade(d, type)));
}

static double base_near_one(dice *d, ls_type type) {
    int64_t reach = INT64_C(1) << random_index(d, (size_t)ls_types[type].precision / 2 + 2);
    return exact_rounding(
        type, 1 + ldexp((double)random_between(d, -reach, reach), -ls_types[type].precision));
}

/* How far a power is from the nearest boundary between two values of the type, as a share of it. */
static double distance_from_tie(ls_type type, double power) {
    double size = fabs(power);
    double gap = fmax(exp2(logb(size) + 1 - ls_types[type].precision), ls_least_subnormal(type));
    return fabs(size / gap - floor(size / gap) - 0.5) * gap / size;
}

static operands special_words(dice *d, ls_type type) {
    return (operands){chance(d, 70) ? special_word(d) : ordinary_word(d),
                      chance(d, 70) ? special_word(d) : ordinary_word(d)};
}

/* A base near 1 gets a huge exponent, which magnifies the error of its logarithm. */
static operands any_result(dice *d, ls_type type) {
    double base = chance(d, 50) ? any_base(d, type) : base_near_one(d, type);
    double exponent = any_binade(d, type) / log2(base);
    return chance(d, 25) ? (operands){-base, rint(exponent)} : (operands){base, exponent};
}

static operands edges_of_the_range(dice *d, ls_type type) {
    double edges[] = {ls_types[type].most, ls_types[type].least_normal,
                      ls_least_subnormal(type) / 2, ls_least_subnormal(type) * 1.5};
    double exponent = exact_rounding(type, uniform(d, 1, 4) * (chance(d, 50) ? 1 : -1));
    return (operands){pow(RANDOM_ITEM(d, edges), 1 / exponent), exponent};
}

/* The base is r^order and the exponent is n / order, so the power is r^n. That has about as many
 * bits as a tie. */
static operands exact_powers(dice *d, ls_type type) {
    int order = 1 << (chance(d, 50) ? 0 : random_index(d, 4));
    double n = (double)random_between(d, 1, chance(d, 70) ? 5 : ls_types[type].precision);
    double odd = 2 * floor(exp2(uniform(d, -1, 0) + (ls_types[type].precision + 1) / n) / 2) + 1;
    odd = chance(d, 10) ? 1 : odd;
    double root = ldexp(odd, (int)rint(any_binade(d, type) / fmax(n, order) - log2(odd)));
    return (operands){pow(root, order) * (chance(d, 20) ? -1 : 1),
                      n / order * (chance(d, 10) ? -1 : 1)};
}

/* In 1 + y e + y (y - 1) e^2 / 2 + ..., the first terms may add up to a tie. */
static operands binomial_series(dice *d, ls_type type) {
    return (operands){base_near_one(d, type),
                      ldexp((double)random_between(d, -64, 64), (int)random_between(d, -6, 6))};
}

/* Tries neighbouring exponents until one is so near a tie that `fast` must take its precise path.
 */
static operands near_ties(dice *d, ls_type type) {
    operands in = any_result(d, type);
    float exponent = (float)in.exponent;
    for (int tries = 0; tries < 4096; tries++) {
        if (!(distance_from_tie(type, pow(fabs(in.base), exponent)) > 0x1p-36))
            break;
        exponent = nextafterf(exponent, 0);
    }
    return (operands){fabs(in.base), exponent};
}

static void assert_batch(ls_type type, float *bases, float *exponents) {
    static float wanted[BATCH];
    for (int i = 0; i < BATCH; i++)
        wanted[i] = exact_cell(LS_OP_POW, type, bases[i], exponents[i]);
    ls_tensor x = ls_tensor_over(&(ls_shape){1, {BATCH}, .type = type}, bases);
    ls_tensor y = ls_tensor_over(&x.shape, exponents);
    // The reference stands in the place of LS_ISA_BEST.
    for (ls_isa isa = LS_ISA_BEST; isa <= LS_ISA_AVX512; isa++) {
        if (!ls_isa_supported(isa))
            continue;
        ls_schedule schedule = {.threads = 1, .isa = isa};
        ls_tensor *fast = isa == LS_ISA_BEST ? NULL : apply(LS_OP_POW, NULL, &x, &y, &schedule);
        for (int i = 0; i < BATCH; i++) {
            float got = fast ? fast->cells[i] : ls_ref_power(type, bases[i], exponents[i]);
            if (ls_word_of(got) != ls_word_of(wanted[i]))
                fail_msg("%s (instruction set %d): %a ^ %a in %s gives %a, not %a",
                         fast ? "fast" : "ref", isa, bases[i], exponents[i], ls_types[type].name,
                         got, wanted[i]);
        }
        ls_tensor_free(fast);
    }
}

/* Returns how many of the powers were within `nearness` of a tie. */
static int64_t assert_family(family *draw, ls_type type, double nearness) {
    static float bases[BATCH];
    static float exponents[BATCH];
    int64_t near = 0;
    FOR_SEEDS(d, batches) {
        for (int i = 0; i < BATCH; i++) {
            operands in = draw(&d, type);
            bases[i] = exact_rounding(type, in.base);
            exponents[i] = exact_rounding(type, in.exponent);
            near += distance_from_tie(type, pow((double)bases[i], exponents[i])) <= nearness;
        }
        assert_batch(type, bases, exponents);
    }
    mpfr_free_cache();
    return near;
}

static void pairs_of_every_kind_round_once(void **state) {
    static family *const families[] = {special_words, any_result, edges_of_the_range,
                                       binomial_series};
    for (ls_type type = LS_F32; type <= LS_BF16; type++)
        for (size_t i = 0; i < COUNT_OF(families); i++)
            assert_family(families[i], type, 0);
}

static void an_exact_tie_goes_to_the_even_word(void **state) {
    for (ls_type type = LS_F32; type <= LS_BF16; type++) {
        int64_t ties = assert_family(exact_powers, type, 0);
        print_message("%s: %lld ties\n", ls_types[type].name, (long long)ties);
        assert_true(ties > BATCH / 20);
    }
}

static void a_near_tie_goes_to_its_own_side(void **state) {
    int64_t near = assert_family(near_ties, LS_F32, 0x1p-36);
    print_message("%lld powers within 2^-36 of a tie\n", (long long)near);
    assert_true(near > BATCH / 10);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_of_every_kind_round_once),
        cmocka_unit_test(an_exact_tie_goes_to_the_even_word),
        cmocka_unit_test(a_near_tie_goes_to_its_own_side),
    };
    if (argc > 1)
        batches = strtoull(argv[1], NULL, 10);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
