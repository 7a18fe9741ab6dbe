/* Checks exp, log, tanh, sigmoid, erf, sin and cos against MPFR on all 2^32 words, in the reference
 * and on each instruction set. It takes minutes, so ctest does not run it. Arguments name the ops
 * to check; the default is all seven.
 *
 * MPFR gives the function at the first word `a` of each block, and an addition formula carries that
 * to each `a + d` in it. There d is exact and has the sign of a, and for a normal a it is below
 * 2^-13 |a|. No formula calls the C library, and each is within 2^-49 of its `scale`: a dozen
 * roundings of 2^-53, none magnified, and a series whose first missing term is below 2^-60. sin and
 * cos need no series, as MPFR gives those of each d too. Wherever the value is within twice that of
 * a boundary between two floats, MPFR decides.
 *
 * It also prints the words that are hardest to round, which the generator and the corpus use. */
#include "tests/support/exact.h"

#include "lib/ref/scalar.h"
#include "lib/tensor/tensor.h"
#include "lib/tensor/word.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    BLOCK = 1 << 10,
    EXPONENTS = 255, /* those of the finite words */
};

#define DOUBT 0x1p-48
#define SATURATED                                                                                  \
    128.0F /* from here on exp, tanh and sigmoid stay at a limit, and below it |d| < 2^-6 */
#define ERF_SATURATED 4.0F

/* The sine and the cosine of each |d|, by a block's exponent and a word's place in the block. */
static double step_sines[EXPONENTS][BLOCK], step_cosines[EXPONENTS][BLOCK];

static void fill_steps(void) {
    for (uint32_t exponent = 0; exponent < EXPONENTS; exponent++) {
        for (uint32_t i = 0; i < BLOCK; i++) {
            double d = (double)ls_cell_of(exponent << 23 | i) - ls_cell_of(exponent << 23);
            step_sines[exponent][i] = exact_double(LS_OP_SIN, d);
            step_cosines[exponent][i] = exact_double(LS_OP_COS, d);
        }
    }
}

static bool is_periodic(ls_op op) {
    return op == LS_OP_SIN || op == LS_OP_COS;
}

static double exp_series(double d) {
    return 1 + d * (1 + d * (1 / 2.0 +
                             d * (1 / 6.0 +
                                  d * (1 / 24.0 + d * (1 / 120.0 + d * (1 / 720.0 + d / 5040))))));
}

static double tanh_series(double d) {
    double s = d * d;
    return d * (1 + s * (-1 / 3.0 + s * (2 / 15.0 + s * (-17 / 315.0 + s * (62 / 2835.0)))));
}

static double log1p_series(double u) {
    return u * (1 + u * (-1 / 2.0 + u * (1 / 3.0 + u * (-1 / 4.0 + u / 5))));
}

/* The integral of e^(a^2 - t^2) from a to a + d. */
static double erf_series(double a, double d) {
    double s = a * a;
    return d * (1 + d * (-a + d * ((2 * s - 1) / 3 - d * a * (2 * s - 3) / 6)));
}

/* What MPFR says of the first word of a block. */
typedef struct anchor {
    float a;
    double value; /* The function at a; for sigmoid it is exp(-a). */
    double slope; /* Only erf, sin and cos have one. */
} anchor;

static anchor anchor_at(ls_op op, float a) {
    anchor at = {a, op == LS_OP_SIGMOID ? exact_double(LS_OP_EXP, -a) : exact_double(op, a)};
    if (op == LS_OP_ERF)
        at.slope = M_2_SQRTPI * exact_double(LS_OP_EXP, -(double)a * a);
    if (is_periodic(op))
        at.slope = op == LS_OP_SIN ? exact_double(LS_OP_COS, a) : -exact_double(LS_OP_SIN, a);
    return at;
}

/* The function at the word `i` places after the anchor. */
static double carried(ls_op op, anchor at, uint32_t i, double *scale) {
    if (is_periodic(op)) {
        uint32_t exponent = ls_word_of(at.a) >> 23 & 0xff;
        double even = at.value * step_cosines[exponent][i];
        double odd = (signbit(at.a) ? -at.slope : at.slope) * step_sines[exponent][i];
        *scale = fabs(even) + fabs(odd);
        return even + odd;
    }
    double d = (double)ls_cell_of(ls_word_of(at.a) + i) - at.a;
    double value;
    if (op == LS_OP_EXP)
        value = at.value * exp_series(d);
    else if (op == LS_OP_SIGMOID)
        value = 1 / (1 + at.value * exp_series(-d));
    else if (op == LS_OP_TANH)
        value = (at.value + tanh_series(d)) / (1 + at.value * tanh_series(d));
    else if (op == LS_OP_ERF)
        value = at.value + at.slope * erf_series(at.a, d);
    else
        value = at.value + log1p_series(d / at.a);
    *scale = op == LS_OP_LOG ? fabs(at.value) + d / at.a : fabs(value);
    return value;
}

/* Whether the function has stopped changing, or is not defined, from this word outwards. */
static bool is_past_its_work(ls_op op, float a) {
    if (!isfinite(a) || is_periodic(op))
        return !isfinite(a);
    return op == LS_OP_LOG ? a < 0 : fabsf(a) >= (op == LS_OP_ERF ? ERF_SATURATED : SATURATED);
}

/* Fills `wanted` with the right results for a block's words. Returns how many MPFR had to give. */
static int64_t work_out(ls_op op, const float *words, float *wanted) {
    float a = words[0];
    // The function is monotonic or NaN over such a block, so equal ends settle all of it.
    bool is_flat = is_past_its_work(op, a);
    float at_start = is_flat ? exact_word(op, a, 0) : 0;
    is_flat = is_flat && ls_word_of(at_start) == ls_word_of(exact_word(op, words[BLOCK - 1], 0));
    bool has_formula = !is_past_its_work(op, a) && (op != LS_OP_LOG || isnormal(a));
    anchor at = has_formula ? anchor_at(op, a) : (anchor){0};

    int64_t asked = 0;
    for (uint32_t i = 0; i < BLOCK; i++) {
        double scale = 0;
        double value = has_formula ? carried(op, at, i, &scale) : 0;
        wanted[i] = is_flat ? at_start : (float)(value - DOUBT * scale);
        if (is_flat || (value != 0 && wanted[i] == (float)(value + DOUBT * scale)))
            continue;
        wanted[i] = exact_word(op, words[i], 0);
        asked++;
        if (value != 0)
            printf("hard: %s 0x%08" PRIx32 "\n", ls_ops[op].name, ls_word_of(words[i]));
    }
    return asked;
}

/* The reference stands in the place of LS_ISA_BEST. */
static const char *const runtime_names[] = {
    "ref", [LS_ISA_PORTABLE] = "portable", [LS_ISA_AVX2] = "avx2", [LS_ISA_AVX512] = "avx512"};

enum {
    RUNTIMES = sizeof runtime_names / sizeof *runtime_names,
};

static int64_t count_wrong(ls_op op, ls_isa runtime, float *words, const float *wanted) {
    float got[BLOCK];
    ls_tensor x = ls_tensor_over(&(ls_shape){1, {BLOCK}}, words);
    ls_tensor y = ls_tensor_over(&x.shape, got);
    if (runtime == LS_ISA_BEST) {
        for (int i = 0; i < BLOCK; i++)
            got[i] = ls_ref_scalar(op, NULL, words[i], 0);
    } else if (!ls_apply(op, (const ls_tensor *[]){&x}, 1, NULL, 0, &y,
                         &(ls_schedule){.threads = 1, .isa = runtime}, NULL)) {
        return BLOCK;
    }
    int64_t wrong = 0;
    for (int i = 0; i < BLOCK; i++)
        if (ls_word_of(got[i]) != ls_word_of(wanted[i]) && wrong++ == 0)
            printf("wrong: %s 0x%08" PRIx32 " in %s\n", ls_ops[op].name, ls_word_of(words[i]),
                   runtime_names[runtime]);
    return wrong;
}

static bool is_right_on_every_word(ls_op op) {
    int64_t wrong[RUNTIMES] = {0};
    int64_t asked = 0;
#pragma omp parallel for schedule(dynamic, 256) reduction(+ : wrong[:RUNTIMES], asked)
    for (int64_t first = 0; first <= UINT32_MAX; first += BLOCK) {
        float words[BLOCK];
        float wanted[BLOCK];
        for (uint32_t i = 0; i < BLOCK; i++)
            words[i] = ls_cell_of((uint32_t)first + i);
        asked += work_out(op, words, wanted);
        for (int runtime = 0; runtime < RUNTIMES; runtime++)
            if (ls_isa_supported((ls_isa)runtime))
                wrong[runtime] += count_wrong(op, (ls_isa)runtime, words, wanted);
    }
    bool is_right = true;
    printf("%s: the filter left %" PRId64 " of 2^32 words to MPFR\n", ls_ops[op].name, asked);
    for (int runtime = 0; runtime < RUNTIMES; runtime++) {
        if (ls_isa_supported((ls_isa)runtime))
            printf("  %s: %" PRId64 " wrong\n", runtime_names[runtime], wrong[runtime]);
        is_right &= wrong[runtime] == 0;
    }
    fflush(stdout);
    return is_right;
}

int main(int argc, char **argv) {
    static const ls_op ops[] = {LS_OP_EXP, LS_OP_LOG, LS_OP_TANH, LS_OP_SIGMOID,
                                LS_OP_ERF, LS_OP_SIN, LS_OP_COS};
    int checked = 0;
    int failed = 0;
    fill_steps();
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) {
        bool is_named = argc == 1;
        for (int argument = 1; argument < argc; argument++)
            is_named |= strcmp(argv[argument], ls_ops[ops[i]].name) == 0;
        checked += is_named;
        failed += is_named && !is_right_on_every_word(ops[i]);
    }
    return failed > 0 || checked == 0;
}
