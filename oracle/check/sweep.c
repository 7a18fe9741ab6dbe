#include "oracle/check/sweep.h"

#include "lib/ref/scalar.h"
#include "lib/tensor/word.h"

#include <stdlib.h>

typedef struct sweeper {
    trial t;
    const ls_node *node;
    float *operands[2];
    int64_t block;
    float *wanted, *worst;
    uint8_t *worst_variant;
    unsigned wrong_on; /* in this block */
} sweeper;

static bool run_variant(sweeper *s, int variant, int64_t count, verdict *v) {
    call made;
    bool called = trial_call(&s->t, (probe){variant, ROUTE_GRAPH}, &made, v);
    const float *got = called ? made.request.outputs[0]->cells : NULL;
    size_t bytes = (size_t)count * sizeof *got;
    if (called && memcmp((const void *)got, (const void *)s->wanted, bytes) != 0) {
        if (!s->wrong_on)
            memcpy(s->worst, s->wanted, bytes);
        s->wrong_on |= 1U << variant;
        for (int64_t i = 0; i < count; i++) {
            if (sweep_badness(s->wanted[i], got[i]) > sweep_badness(s->wanted[i], s->worst[i])) {
                s->worst[i] = got[i];
                s->worst_variant[i] = (uint8_t)variant;
            }
        }
    }
    call_close(&made);
    return called;
}

static bool sweep_block(sweeper *s, const sweep_order *block, sweep_tally *tally, verdict *v) {
    int64_t count = (int64_t)block->words.count;
    sweep_order worst_at = tally->at;
    tally->at = *block;
    sweep_fill(block, s->operands, s->block);
    for (int64_t i = 0; i < count; i++)
        s->wanted[i] =
            ls_ref_scalar(s->node->op, &s->node->attrs, s->operands[0][i], s->operands[1][i]);
    s->wrong_on = 0;
    for (int variant = 0; s->t.backend->variant_name(variant); variant++)
        if (!run_variant(s, variant, count, v))
            return false;
    tally->at = worst_at;

    sweep_tally found = {(uint64_t)count, .wrong_on = s->wrong_on, .at = *block};
    for (int64_t i = 0; s->wrong_on && i < count; i++) {
        sweep_miss miss = {
            {s->operands[0][i], s->operands[1][i]}, s->wanted[i], s->worst[i], s->worst_variant[i]};
        if (ls_word_of(miss.wanted) != ls_word_of(miss.got))
            sweep_count(&found, &miss);
    }
    sweep_merge(tally, &found);
    return true;
}

void sweep_case(const test_case *c, const check_options *options, const sweep_order *order,
                sweep_tally *tally, verdict *v) {
    *v = (verdict){.outcome = OUTCOME_OK};
    *tally = (sweep_tally){0};
    sweeper s = {0};
    bool goes_on =
        trial_open(&s.t, c, options->backend, options->progress, v) && trial_load(&s.t, 0, v);
    if (goes_on) {
        s.node = ls_graph_node(s.t.built.graph, s.t.only_op);
        s.block = ls_shape_count(&s.node->shape);
        s.operands[0] = s.t.built.sources[0]->cells;
        s.operands[1] = s.t.built.sources[s.t.only_op - 1]->cells;
        s.wanted = calloc((size_t)s.block, sizeof *s.wanted);
        s.worst = calloc((size_t)s.block, sizeof *s.worst);
        s.worst_variant = calloc((size_t)s.block, sizeof *s.worst_variant);
        goes_on = (s.wanted && s.worst && s.worst_variant) || verdict_out_of_memory(v);
    }
    for (uint64_t done = 0; goes_on && done < order->words.count; done += (uint64_t)s.block) {
        sweep_order block = *order;
        block.words.first += done;
        block.words.count -= done;
        if (block.words.count > (uint64_t)s.block)
            block.words.count = (uint64_t)s.block;
        goes_on = sweep_block(&s, &block, tally, v);
    }
    free(s.wanted);
    free(s.worst);
    free(s.worst_variant);
    trial_close(&s.t);
}
