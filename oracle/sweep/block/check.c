#include "oracle/sweep/block/check.h"

#include "lib/ref/convert.h"
#include "lib/ref/scalar.h"
#include "oracle/case/packed.h"
#include "oracle/contract/typed.h"

#include <math.h>
#include <stdlib.h>

typedef struct sweeper {
    trial t;
    const ls_node *node;
    ls_type type;           /* That of the operands. */
    node_contract rules;    /* Set only if the contract has liberties. */
    ls_expansion expansion; /* The op's expansion, if it has one. */
    float *operands[2];
    int64_t block;
    float *wanted;
    bool *is_declined;
    sweep_miss *worst; /* The worst miss of each word; valid only if `wrong_on` is not 0. */
    unsigned wrong_on; /* A bit for each variant that is wrong in this block. */
} sweeper;

static sweep_miss miss_at(const sweeper *s, int64_t i, float got, int variant) {
    ls_type result = s->node->shape.type;
    sweep_miss miss = {
        {s->operands[0][i], s->operands[1][i]}, s->wanted[i], got, result, variant, true};
    if (s->t.liberties && ls_word_of(got) != UNWRITTEN_WORD && is_value_of(result, got)) {
        allowed set = allowed_typed_elementwise(&s->rules, &s->expansion,
                                                (allowed[]){only_cell(s->type, miss.operands[0]),
                                                            only_cell(s->type, miss.operands[1])});
        miss.is_outside = !allows(result, set, got);
    }
    return miss;
}

static bool run_variant(sweeper *s, int variant, int64_t count, verdict *v) {
    call made;
    bool called = trial_call(&s->t, first_call_mode(&s->t, variant), &made, v);
    const float *got = called ? made.request.outputs[0]->cells : NULL;
    if (called &&
        memcmp((const void *)got, (const void *)s->wanted, (size_t)count * sizeof *got) != 0) {
        if (!s->wrong_on)
            memset(s->worst, 0, (size_t)count * sizeof *s->worst);
        s->wrong_on |= 1U << variant;
        for (int64_t i = 0; i < count; i++) {
            if (ls_word_of(got[i]) == ls_word_of(s->wanted[i]) || s->is_declined[i])
                continue;
            sweep_miss miss = miss_at(s, i, got[i], variant);
            if (sweep_badness(&miss) > sweep_badness(&s->worst[i]))
                s->worst[i] = miss;
        }
    }
    call_close(&made);
    return called;
}

static bool is_past_32_bits(const sweeper *s, float word) {
    return s->node->shape.type == LS_I64 &&
           ls_integer_of(ls_ref_cast(s->type, LS_I64, word)) == LS_I64_OVERFLOW;
}

/* Replaces each pair of operands that the backend does not take, or whose result no word can hold,
 * with another. Returns how many were replaced. */
static uint64_t stay_in_range(sweeper *s, int64_t count) {
    const support *declared = s->t.backend->supports;
    const op_set *excluded = s->t.options->terms->liberties.excluded;
    bool lacks_nan = ls_is_float(s->type) && ops_have(excluded[EXCLUDED_NAN], s->node->op);
    bool lacks_infinity =
        ls_is_float(s->type) && ops_have(excluded[EXCLUDED_INFINITY], s->node->op);
    bool has_limits = declared && !supports_every_word(declared);
    if (!lacks_nan && !lacks_infinity && !has_limits && s->node->shape.type != LS_I64)
        return 0;
    float word = 0;
    ls_tensor cell = ls_tensor_over(&(ls_shape){.type = s->type}, &word);
    uint64_t declined = 0;
    int64_t taken = 0;
    for (int64_t i = 0; i < s->block; i++) {
        s->is_declined[i] = false;
        for (int side = 0; side < 2; side++) {
            word = s->operands[side][i];
            s->is_declined[i] |= (has_limits && !supports_words(declared, &cell)) ||
                                 is_past_32_bits(s, word) || (lacks_nan && isnan(word)) ||
                                 (lacks_infinity && isinf(word));
        }
        declined += s->is_declined[i] && i < count;
        taken = s->is_declined[i] ? taken : i;
    }
    for (int64_t i = 0; i < s->block; i++)
        for (int side = 0; side < 2 && s->is_declined[i]; side++)
            s->operands[side][i] = s->operands[side][taken];
    return declined;
}

static bool sweep_block(sweeper *s, const sweep_order *block, sweep_tally *tally, verdict *v) {
    int64_t count = (int64_t)block->words.count;
    sweep_order worst_at = tally->at;
    tally->at = *block;
    sweep_fill(block, s->operands, s->block);
    sweep_tally found = {(uint64_t)count, stay_in_range(s, count), .at = *block};
    float cells[2];
    ls_ref_operands in = {cells, &s->node->attrs, s->type};
    for (int64_t i = 0; found.declined < found.inputs && i < count; i++) {
        cells[0] = s->operands[0][i];
        cells[1] = s->operands[1][i];
        s->wanted[i] = ls_ref_elementwise(s->node->op, &in);
    }
    s->wrong_on = 0;
    for (int variant = 0; found.declined < found.inputs && s->t.backend->variant_name(variant);
         variant++) {
        if (run_variant(s, variant, count, v))
            continue;
        if (v->outcome != OUTCOME_DECLINED)
            return false;
        v->outcome = OUTCOME_OK;
        found.declined = found.inputs;
    }
    tally->at = worst_at;

    found.wrong_on = s->wrong_on;
    for (int64_t i = 0; s->wrong_on && i < count; i++)
        if (sweep_badness(&s->worst[i]) > 0)
            sweep_count(&found, &s->worst[i]);
    sweep_merge(tally, &found);
    return true;
}

void sweep_case(const test_case *c, const check_options *options, const sweep_order *order,
                sweep_tally *tally, verdict *v) {
    *v = (verdict){.outcome = OUTCOME_OK};
    *tally = (sweep_tally){0};
    sweeper s = {0};
    bool goes_on = trial_open(&s.t, c, options, v) && trial_load(&s.t, 0, v);
    if (goes_on) {
        s.node = ls_graph_node(s.t.built.graph, s.t.only_op);
        s.type = order->words.type;
        if (s.t.liberties)
            s.rules = node_contract_of(s.t.liberties, s.t.built.graph, s.node);
        if (ls_ops[s.node->op].expand)
            ls_node_expand(s.t.built.graph, s.node, &s.expansion);
        s.block = ls_shape_count(&s.node->shape);
        s.operands[0] = s.t.built.sources[0]->cells;
        s.operands[1] = s.t.built.sources[s.t.only_op - 1]->cells;
        s.wanted = calloc((size_t)s.block, sizeof *s.wanted);
        s.worst = calloc((size_t)s.block, sizeof *s.worst);
        s.is_declined = calloc((size_t)s.block, sizeof *s.is_declined);
        goes_on = (s.wanted && s.worst && s.is_declined) || verdict_out_of_memory(v);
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
    free(s.is_declined);
    trial_close(&s.t);
}
