#include "triage/reduce/reducer.h"

#include "lib/ir/verify.h"
#include "lib/ref/denote.h"
#include "oracle/case/write.h"
#include "oracle/check/cost.h"
#include "oracle/check/progress.h"
#include "oracle/contract/sampled.h"
#include "oracle/formats/data_files.h"
#include "oracle/support/tree.h"
#include "triage/operands.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct answer {
    uint64_t hash;
    bool is_known;
    size_t best_in; /* the last phase in which it was the best case */
    unsigned kinds;
} answer;

static int by_hash(const void *a, const void *b) {
    uint64_t first = ((const answer *)a)->hash;
    uint64_t second = ((const answer *)b)->hash;
    return (first > second) - (first < second);
}

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
    interrupted = number;
}

void reduce_until_interrupted(void) {
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
}

bool reduce_was_interrupted(void) {
    return interrupted;
}

bool reduce_has_time(const reduce_job *job) {
    return !interrupted && seconds_now() < job->deadline;
}

bool reducer_has_time(const reducer *r) {
    return reduce_has_time(r->job);
}

case_size size_of_case(const test_case *c) {
    instance built;
    require(instance_open(&built, c));
    case_size size = {0};
    for (size_t id = 0; id < c->node_count; id++)
        size.op_nodes += !ls_op_is_source(c->nodes[id].op);
    for (size_t index = 0; index < built.graph->node_count; index++) {
        const ls_node *node = &built.graph->nodes[index];
        int64_t cells = ls_shape_count(&node->shape);
        if (cells > size.cells)
            size.cells = cells;
        if (cells > size.written_cells && !ls_node_is_step(node))
            size.written_cells = cells;
    }
    instance_close(&built);
    return size;
}

/*
 * A candidate has a bad index just if the best case has. It may gain none of the other flags, such
 * as a tie, so that a reduced case has those only if its bug needs them.
 */
static bool prepare_operands(const reducer *r, test_case *c) {
    unsigned flags = operand_flags(c);
    if (r->best && flags & ~r->operands & HAS_BAD_INDEX) {
        refit_indices(c);
        flags = operand_flags(c);
    }
    if (flags & HAS_BAD_INDEX)
        required(case_add_expectation(c, &(expectation){EXPECT_REFUSAL, .refusal = LS_BAD_INDEX}));
    return !r->best || (!(flags & ~r->operands) && !(r->operands & ~flags & HAS_BAD_INDEX));
}

/*
 * Readies a candidate for testing: drops its pins, and makes it expect its refusal, if any. Returns
 * false if it grew too much, or is well-formed where the best case is not, or the reverse.
 */
static bool prepare(const reducer *r, test_case *c) {
    if (!r->job->keeps_expectations)
        c->expectation_count = 0;
    if (r->best)
        case_prune(c);
    if (r->job->keeps_expectations)
        return true;
    if (r->best && r->sound == r->best->node_count)
        refit_cotangents(c);
    ls_error refusal = case_refusal(c);
    for (size_t id = 0; id < c->node_count; id++)
        c->nodes[id].has_declared &= refusal.kind != LS_OK && refusal.node == (int64_t)id;
    if (refusal.kind != LS_OK)
        required(case_add_expectation(c, &(expectation){EXPECT_REFUSAL, .refusal = refusal.kind}));
    if (!r->best)
        return refusal.kind != LS_OK || prepare_operands(r, c);
    if (refusal.kind != LS_OK || r->sound < r->best->node_count)
        return refusal.kind != LS_OK && r->sound < r->best->node_count;
    // Filling an empty axis or spelling out a broadcast may grow a case, but not by much.
    return size_of_case(c).cells <= 2 * r->cells + 64 && prepare_operands(r, c);
}

/*
 * Tests a candidate, unless its answer is cached. Returns NULL if it is unfit or time is up. The
 * caller frees `*text`.
 */
static answer *consult(reducer *r, test_case *candidate, char **text) {
    *text = NULL;
    if ((r->best && !reducer_has_time(r)) || !prepare(r, candidate))
        return NULL;
    size_t length;
    *text = required(case_write(
        candidate, (write_style){.raw_words = r->raw_words || style_for(candidate, 1024).raw_words},
        &length));
    answer *fresh = required(ls_arena_new(&r->arena, 1, sizeof *fresh));
    fresh->hash = XXH3_64bits(*text, length);
    answer *found = *(answer **)required(tsearch(fresh, &r->answers, by_hash));
    if (!found->is_known)
        found->kinds =
            r->trusts_first && !r->best ? 1 : r->job->test(r->job->context, *text, length);
    found->is_known = true;
    return found;
}

unsigned reducer_ask(reducer *r, test_case *candidate) {
    char *text;
    const answer *found = consult(r, candidate, &text);
    free(text);
    return found ? found->kinds : 0;
}

static void forget_best(reducer *r) {
    if (!r->best)
        return;
    ls_ref_values_free(r->built.graph, r->values);
    r->values = NULL;
    instance_close(&r->built);
    case_free(r->best);
    free(r->text);
}

bool propose(reducer *r, test_case *candidate, leeway allowed) {
    char *text;
    answer *found = consult(r, candidate, &text);
    case_free(candidate);
    unsigned kinds = found && found->best_in != r->phase ? found->kinds : 0;
    unsigned most_basic = kinds & -kinds;
    bool keeps_kind = allowed != ANY_KIND && (kinds & r->kind);
    bool is_finer =
        !keeps_kind && allowed == FINER_KIND && most_basic > r->kind && !r->job->keeps_kind;
    bool fails = keeps_kind || (allowed == ANY_KIND && kinds) || is_finer;
    case_error error;
    test_case *c = fails ? case_decode_mapped(text, strlen(text), r->job->has_files, &error) : NULL;
    if (!c) {
        free(text);
        return false;
    }
    if (is_finer && r->job->is_lessened)
        *r->job->is_lessened = true;
    forget_best(r);
    found->best_in = r->phase;
    r->best = c;
    r->cells = size_of_case(c).cells;
    r->text = text;
    r->kind = keeps_kind ? r->kind : most_basic;
    r->accepted++;
    require(instance_open(&r->built, c));
    ls_error refusal;
    bool is_sound = ls_verify_graph(r->built.graph, &refusal) == LS_OK;
    r->sound = is_sound ? c->node_count : (size_t)refusal.node;
    r->operands = is_sound && !r->job->keeps_expectations ? operand_flags(c) : 0;
    return true;
}

/*
 * If the case does not fail as written, raw words are tried, since a bug in the writer itself may
 * show only with those.
 */
bool reducer_start(reducer *r, const test_case *c, const reduce_job *job) {
    *r = (reducer){.job = job, .phase = 1, .parts = SIZE_MAX};
    if (propose(r, case_copy(c), ANY_KIND))
        return true;
    r->raw_words = true;
    return propose(r, case_copy(c), ANY_KIND);
}

bool reducer_start_untested(reducer *r, const test_case *c, const reduce_job *job) {
    *r = (reducer){.job = job, .phase = 1, .parts = SIZE_MAX, .trusts_first = true};
    return propose(r, case_copy(c), ANY_KIND) && r->sound == r->best->node_count;
}

void reducer_end(reducer *r) {
    forget_best(r);
    tree_clear(&r->answers);
    ls_arena_free(&r->arena);
}

const ls_shape *best_shape(const reducer *r, size_t id) {
    return &ls_graph_node(r->built.graph, (int64_t)id)->shape;
}

ls_tensor **values_to_freeze(const instance *built, bool trusts_fast) {
    ls_error error;
    bool is_sampled = trusts_fast && work_of(built) > REAL_SIZE_WORK;
    return (is_sampled ? sampled_denote : ls_ref_denote)(built->graph, built->inputs, &error);
}

const ls_tensor *best_value(reducer *r, size_t id) {
    if (!r->values && r->sound == r->best->node_count &&
        memory_for(&r->built, NULL, false) <= r->job->max_memory && instance_load(&r->built, 0))
        r->values = values_to_freeze(&r->built, r->job->trusts_fast);
    return r->values ? r->values[r->built.graph->index_of[id]] : NULL;
}
