/* Checks both runtimes on a tensor of more than 2^31 cells, with the terms that decide each result
 * past that index. It needs 9 GiB and a few minutes, so ctest does not run it. */
#include "lib/tensor/word.h"
#include "tests/support/support.h"

#include <stdio.h>

#define COUNT ((INT64_C(1) << 31) + 1003)

static int failures;

static void expect(const char *who, const char *what, const ls_tensor *result, float wanted) {
    bool is_right = result && ls_word_of(result->cells[0]) == ls_word_of(wanted);
    printf("%s %s: %.9g, %s\n", who, what, result ? result->cells[0] : 0,
           is_right ? "right" : "WRONG");
    failures += !is_right;
}

static void check_fast(ls_op op, const ls_tensor *x, float wanted) {
    for (ls_isa isa = LS_ISA_PORTABLE; isa <= LS_ISA_AVX512; isa++) {
        if (!ls_isa_supported(isa))
            continue;
        ls_tensor *result = ls_apply(op, &x, 1, NULL, 0, NULL, &(ls_schedule){.isa = isa}, NULL);
        expect("fast", ls_ops[op].name, result, wanted);
        ls_tensor_free(result);
    }
}

int main(void) {
    ls_tensor *x = ls_tensor_new(1, (int64_t[]){COUNT}, NULL);
    if (!x) {
        fputs("out of memory\n", stderr);
        return 2;
    }
    for (int64_t i = 0; i < COUNT; i++)
        x->cells[i] = 1;
    // 2^31 + 1000 ones and 3 * 2^24 - 872 make 2^31 + 3 * 2^24 + 128, which is midway between two
    // floats. Only the subnormal says that it rounds up.
    x->cells[COUNT - 3] = 3 * 0x1p24F - 872;
    x->cells[COUNT - 2] = 0x1p-149F;
    x->cells[COUNT - 1] = 0;
    const float exact = 0x1p31F + 3 * 0x1p24F + 256;
    check_fast(LS_OP_REDUCE_SUM, x, exact);
    check_fast(LS_OP_REDUCE_MEAN, x, exact / (float)COUNT);
    check_fast(LS_OP_REDUCE_MIN, x, 0);
    // In order, the ones stop counting at 2^24.
    const float in_order = 4 * 0x1p24F - 872;
    check_fast(LS_OP_SUM, x, in_order);

    ls_tensor result = ls_tensor_over(&(ls_shape){0}, &(float){0});
    reference_fold(LS_OP_REDUCE_SUM, &(ls_attrs){.omitted = LS_KEY(AXES)}, x, &result);
    expect("ref", "reduce_sum", &result, exact);
    reference_fold(LS_OP_SUM, &(ls_attrs){0}, x, &result);
    expect("ref", "sum", &result, in_order);
    ls_tensor_free(x);
    return failures > 0;
}
