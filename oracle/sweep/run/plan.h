/* What the user asked of a sweep, and the chunks that it is done in. */
#pragma once

#include "oracle/worker/worker.h"

enum {
    SWEEP_MOST_PARTNERS = 64,
    /* The words in one backend call, few enough to stay in the cache. */
    SWEEP_BLOCK_WORDS = 1 << 14,
};

typedef struct sweep_plan {
    ls_op op;
    ls_attrs attrs;
    word_range words; /* The words of this shard, whose type is the operands'. */
    float partners[SWEEP_MOST_PARTNERS];
    size_t partner_count; /* 0 for a one-parent op, and for one that gets all pairs. */
    const char *dir;
    int jobs;
    int rank; /* The rank of the operands. All axes but the last have extent 1. */
    sanitizer sanitizer;
    work_order order; /* the backend and the limits */
} sweep_plan;

/* Whether each of the words meets every word of the type, on its right. */
static inline bool sweeps_all_pairs(const sweep_plan *plan) {
    return ls_ops[plan->op].arity == 2 && plan->partner_count == 0;
}

ls_type sweep_result_type(const sweep_plan *plan);

/* Part `shard` of `shards`, counted from 1. */
word_range sweep_shard(word_range words, uint64_t shard, uint64_t shards);

/* Counts the sweep's inputs: its pairs, or every word with each partner on each side in turn. */
uint64_t sweep_inputs(const sweep_plan *plan);
uint64_t sweep_chunks(const sweep_plan *plan);
sweep_order sweep_chunk(const sweep_plan *plan, uint64_t chunk);

/* Builds a case of the op on `x` and `y`, rows of `count` cells with this data. The caller frees
 * it. */
test_case *sweep_case_of(const sweep_plan *plan, int64_t count, const case_data data[2]);

/* The text of the case that the workers fill in, for the caller to free. */
char *sweep_template(const sweep_plan *plan, size_t *length);
