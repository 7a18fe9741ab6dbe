/* The reference's arithmetic against MPFR, since a differential test cannot judge its own judge. */
#include "tests/support/support.h"

#include "fuzz/generate/words.h"
#include "lib/fast/machine.h"
#include "lib/ref/folds.h"
#include "lib/ref/scalar.h"
#include "tests/support/exact.h"

#include <math.h>
#include <mpfr.h>

static void the_reference_rounds_once(void **state) {
    FOR_SEEDS(d, 50000) {
        float left = chance(&d, 60) ? special_word(&d) : ordinary_word(&d);
        float right = chance(&d, 30) ? related_word(&d, left) : special_word(&d);
        for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++)
            if (has_exact_form(op))
                assert_int_equal(ls_word_of(ls_ref_scalar(op, NULL, left, right)),
                                 ls_word_of(exact_word(op, left, right)));
    }
    mpfr_free_cache();
}

/* Terms of a few scales that are a rounding, or several, apart; with those that cancel them. */
static void draw_terms(dice *d, float *terms, size_t count) {
    static const int drops[] = {0, 0, 1, 23, 24, 25, 47, 48, 53, 54, 77, 200};
    int scale = (int)random_between(d, -140, 127);
    for (size_t i = 0; i < count; i++) {
        terms[i] = ldexpf(chance(d, 60) ? 1 : ordinary_word(d), scale - RANDOM_ITEM(d, drops));
        if (chance(d, 40))
            terms[i] = -terms[random_index(d, i + 1)];
        if (count < 10 && chance(d, 5))
            terms[i] = special_word(d);
    }
}

static void both_runtimes_sum_exactly(void **state) {
    static const ls_attrs every_axis = {.omitted = 1U << LS_KEY_AXES};
    static float terms[3000];
    FOR_SEEDS(d, 20000) {
        size_t count = random_index(&d, chance(&d, 98) ? 12 : COUNT_OF(terms));
        draw_terms(&d, terms, count);
        uint32_t wanted = ls_word_of(exact_sum(terms, count));
        ls_tensor x = ls_tensor_over(&(ls_shape){1, {(int64_t)count}}, terms);
        ls_tensor *total = apply(LS_OP_REDUCE_SUM, &every_axis, &x, NULL,
                                 &(ls_schedule){.threads = 1, .grain = random_between(&d, 0, 40)});
        assert_int_equal(ls_word_of(total->cells[0]), wanted);
        assert_int_equal(reference_fold(LS_OP_REDUCE_SUM, &every_axis, &x, total), LS_OK);
        assert_int_equal(ls_word_of(total->cells[0]), wanted);
        ls_tensor_free(total);
    }
    mpfr_free_cache();
}

static void every_elementwise_op_has_a_kernel(void **state) {
#ifdef __x86_64__
    // Or the checks would quietly leave an instruction set out.
    assert_int_equal(ls_isa_supported(LS_ISA_AVX2),
                     __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
    assert_int_equal(ls_isa_supported(LS_ISA_AVX512),
                     __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"));
#endif
    for (ls_isa isa = LS_ISA_BEST; isa <= LS_ISA_AVX512; isa++) {
        ls_machine machine;
        ls_status status = ls_machine_from(&machine, &(ls_schedule){.isa = isa}, NULL);
        assert_int_equal(status == LS_OK, ls_isa_supported(isa));
        for (ls_op op = 0; status == LS_OK && (int)op < LS_OP_TOTAL; op++)
            assert_int_equal(machine.kernels->of[op] != NULL, ls_op_is_elementwise(op));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_rounds_once),
        cmocka_unit_test(both_runtimes_sum_exactly),
        cmocka_unit_test(every_elementwise_op_has_a_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
