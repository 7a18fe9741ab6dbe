/* The kernels that make a quick first try: exp, log and erf. Compiled once for each instruction
 * set, and apart from the others: gcc interleaves the vectors only with a flag that would slow
 * matmul. */
#include "lib/fast/kernels/rows.h"

#ifdef HAS_FMA
#include "lib/fast/kernels/quick.h"

enum {
    ABREAST = 4, /* The vectors that are computed together, to hide the latency of each step. */
    BATCH = 64,  /* The vectors in a batch: each has a bit in `doubts`. */
};

/* Vectors whose rounding is in doubt are recomputed after each batch, so that the batch itself has
 * no branch to mispredict. */
LS_INLINE void run_attempts(attempt (*quick)(floats), lanes_function *lanes, const ls_row *row) {
    ls_row rest = *row;
    while (!rest.left_repeats && rest.length / LANES >= ABREAST) {
        floats kept[BATCH]; // `out` may be `left`
        int64_t count = rest.length / LANES < BATCH ? rest.length / LANES : BATCH;
        uint64_t doubts = 0;
        count -= count % ABREAST;
        for (int64_t i = 0; i < count; i += ABREAST) {
            attempt made[ABREAST];
#pragma GCC unroll 4
            for (int k = 0; k < ABREAST; k++)
                made[k] = quick(kept[i + k] = load(rest.left + (i + k) * LANES));
#pragma GCC unroll 4
            for (int k = 0; k < ABREAST; k++) {
                store(rest.out + (i + k) * LANES, made[k].result);
                doubts = doubts * 2 + !made[k].is_sure;
            }
        }
        for (; doubts; doubts &= doubts - 1) {
            int64_t i = count - 1 - __builtin_ctzll(doubts);
            store(rest.out + i * LANES, lanes((operands){kept[i]}));
        }
        rest.out += count * LANES;
        rest.left += count * LANES;
        rest.length -= count * LANES;
    }
    run_unary(lanes, &rest);
}

#else
#define run_attempts(quick, lanes, row) run_unary(lanes, row)
#endif

#ifdef HAS_WIDE_TABLES
#include "lib/fast/kernels/quick_wide.h"

void OF_ISA(ls_exp_kernel)(const ls_row *row) {
    run_attempts(attempt_exp_wide, exp_lanes, row);
}

void OF_ISA(ls_erf_kernel)(const ls_row *row) {
    run_attempts(attempt_erf, erf_lanes, row);
}
#else
void OF_ISA(ls_exp_kernel)(const ls_row *row) {
    run_attempts(attempt_exp, exp_lanes, row);
}

void OF_ISA(ls_erf_kernel)(const ls_row *row) {
    run_unary(erf_lanes, row);
}
#endif

void OF_ISA(ls_log_kernel)(const ls_row *row) {
    run_attempts(attempt_log, log_lanes, row);
}
