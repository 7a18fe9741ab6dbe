/* The kernels that make a quick first try: exp, log and erf. Compiled once for each instruction
 * set, and apart from the others: gcc interleaves the vectors only with a flag that would slow
 * matmul. */
#include "lib/fast/kernels/rows.h"

#ifdef HAS_FMA
#include "lib/fast/kernels/quick.h"

enum {
    ABREAST = 4, /* The vectors that are computed together, to hide the latency of each step. */
    BATCH = 64,  /* The vectors in a batch: each has a bit in `doubts`. */
    BATCHES = 4,
    AHEAD_CELLS = 512, /* How far ahead a row that names nothing to prefetch is prefetched. */
};

typedef struct batch {
    floats kept[BATCH]; /* The operands, since `out` may be `left`. */
    float *out;
    int64_t count;
    uint64_t doubts; /* The last vector has the lowest bit. */
} batch;

LS_INLINE void attempt_batch(attempt (*quick)(floats), const ls_row *row, int64_t first, batch *b) {
    const float *left = row->left + first;
    float *out = row->out + first;
    const float *next_read = row->next_read ? row->next_read : row->left;
    const float *next_written = row->next_written ? row->next_written : row->out;
    int64_t ahead = first + (row->next_read ? 0 : AHEAD_CELLS);
    int64_t count = b->count;
    uint64_t doubts = 0;
    for (int64_t i = 0; i < count; i += ABREAST) {
        attempt made[ABREAST];
#pragma GCC unroll 4
        for (int cell = 0; cell < ABREAST * LANES; cell += LS_LINE_CELLS) {
            ls_prefetch(next_read, ahead + i * LANES + cell);
            ls_prefetch(next_written, ahead + i * LANES + cell);
        }
#pragma GCC unroll 4
        for (int k = 0; k < ABREAST; k++)
            made[k] = quick(b->kept[i + k] = load(left + (i + k) * LANES));
#pragma GCC unroll 4
        for (int k = 0; k < ABREAST; k++) {
            store(out + (i + k) * LANES, made[k].result);
            doubts = doubts * 2 + !made[k].is_sure;
        }
    }
    b->out = out;
    b->doubts = doubts;
}

LS_INLINE void resolve_batch(lanes_function *lanes, const batch *b) {
    for (uint64_t doubts = b->doubts; doubts; doubts &= doubts - 1) {
        int64_t i = b->count - 1 - __builtin_ctzll(doubts);
        store(b->out + i * LANES, lanes((operands){b->kept[i]}));
    }
}

/* Vectors whose rounding is in doubt are recomputed after several batches, so that a mispredicted
 * branch seldom has to wait for the arithmetic that decides it. */
LS_INLINE void run_attempts(attempt (*quick)(floats), lanes_function *lanes, const ls_row *row) {
    ls_row rest = *row;
    int64_t vectors = rest.left_repeats ? 0 : rest.length / LANES / ABREAST * ABREAST;
    for (int64_t done = 0; done < vectors;) {
        batch batches[BATCHES];
        int made = 0;
        for (; made < BATCHES && done < vectors; done += batches[made++].count) {
            batches[made].count = vectors - done < BATCH ? vectors - done : BATCH;
            attempt_batch(quick, &rest, done * LANES, &batches[made]);
        }
        for (int i = 0; i < made; i++)
            resolve_batch(lanes, &batches[i]);
    }
    rest.out += vectors * LANES;
    rest.left += vectors * LANES;
    rest.length -= vectors * LANES;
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
