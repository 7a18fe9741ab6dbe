/* Checks the reference's exp, log, tanh and sigmoid against MPFR on all 2^32 words. It takes
 * minutes, so ctest does not run it. Arguments name the ops to check; the default is all four.
 *
 * MPFR gives the function at the first word `a` of each block, and an addition formula carries that
 * to each `a + d` in it. There d is exact, has the sign of a, and is below 2^-13 |a|. No formula
 * calls the C library, and each is within 2^-49 of its `scale`: a dozen roundings of 2^-53, none
 * magnified, and a series whose first missing term is below 2^-60. Wherever the value is within
 * twice that of a boundary between two floats, MPFR decides.
 *
 * It also prints the words that are hardest to round, which the generator and the corpus use. */
#include "tests/support/exact.h"

#include "lib/ref/scalar.h"
#include "lib/tensor/word.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    BLOCK = 1 << 10,
};

#define DOUBT 0x1p-48
#define SATURATED                                                                                  \
    128 /* from here on exp, tanh and sigmoid stay at a limit, and below it |d| < 2^-6 */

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

/* `anchor` is the function at a; for sigmoid it is exp(-a). */
static double carried(ls_op op, double anchor, double a, double d, double *scale) {
    double value = anchor * exp_series(op == LS_OP_EXP ? d : -d);
    if (op == LS_OP_SIGMOID)
        value = 1 / (1 + value);
    else if (op == LS_OP_TANH)
        value = (anchor + tanh_series(d)) / (1 + anchor * tanh_series(d));
    else if (op == LS_OP_LOG)
        value = anchor + log1p_series(d / a);
    *scale = op == LS_OP_LOG ? fabs(anchor) + d / a : fabs(value);
    return value;
}

typedef struct counts {
    int64_t wrong, asked;
} counts;

static counts check_block(ls_op op, uint32_t first) {
    float a = ls_cell_of(first);
    float last = ls_cell_of(first + BLOCK - 1);
    // A function is monotonic over a block with no NaN in it, so equal ends settle all of that.
    float at_ends[] = {exact_word(op, a, 0), 0};
    bool is_flat = isnan(a) || (op == LS_OP_LOG ? a < 0 : fabsf(a) >= SATURATED);
    at_ends[1] = is_flat ? exact_word(op, last, 0) : 0;
    is_flat &= ls_word_of(at_ends[0]) == ls_word_of(at_ends[1]);
    bool has_formula = isnormal(a) && (op == LS_OP_LOG ? a > 0 : fabsf(a) < SATURATED);
    double anchor = op == LS_OP_SIGMOID ? exact_double(LS_OP_EXP, -a) : exact_double(op, a);

    counts found = {0};
    for (uint32_t i = 0; i < BLOCK; i++) {
        float word = ls_cell_of(first + i);
        double scale = 0;
        double value = has_formula ? carried(op, anchor, a, (double)word - a, &scale) : 0;
        float wanted = is_flat ? at_ends[0] : (float)(value - DOUBT * scale);
        if (!is_flat && (!has_formula || wanted != (float)(value + DOUBT * scale) || value == 0)) {
            wanted = exact_word(op, word, 0);
            found.asked++;
            if (has_formula && value != 0)
                printf("hard: %s 0x%08" PRIx32 "\n", ls_ops[op].name, first + i);
        }
        if (ls_word_of(ls_ref_scalar(op, NULL, word, 0)) != ls_word_of(wanted) &&
            found.wrong++ == 0)
            printf("wrong: %s 0x%08" PRIx32 "\n", ls_ops[op].name, first + i);
    }
    return found;
}

int main(int argc, char **argv) {
    static const ls_op ops[] = {LS_OP_EXP, LS_OP_LOG, LS_OP_TANH, LS_OP_SIGMOID};
    int checked = 0;
    int failed = 0;
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) {
        bool is_named = argc == 1;
        for (int argument = 1; argument < argc; argument++)
            is_named |= strcmp(argv[argument], ls_ops[ops[i]].name) == 0;
        if (!is_named)
            continue;
        int64_t wrong = 0;
        int64_t asked = 0;
#pragma omp parallel for schedule(dynamic, 256) reduction(+ : wrong, asked)
        for (int64_t first = 0; first <= UINT32_MAX; first += BLOCK) {
            counts found = check_block(ops[i], (uint32_t)first);
            wrong += found.wrong;
            asked += found.asked;
        }
        printf("%s: %" PRId64 " of 2^32 words wrong; the filter left %" PRId64 " to MPFR\n",
               ls_ops[ops[i]].name, wrong, asked);
        fflush(stdout);
        checked++;
        failed += wrong > 0;
    }
    return failed > 0 || checked == 0;
}
