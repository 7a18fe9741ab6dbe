#include "fuzz/shared/account.h"

#include "oracle/check/canary.h"

enum {
    CANARY_INTERVAL = 8,
};

uint64_t cells_of_trial(const trial *t) {
    uint64_t cells = 0;
    for (size_t id = 0; id < t->built.c->node_count; id++)
        cells += (uint64_t)t->values[t->built.graph->index_of[id]]->count;
    return cells;
}

const char *account_for_case(shared_state *shared, fuzzer_status *fuzzer, const char *text,
                             size_t length, const test_case *c, const verdict *v,
                             bool makes_cases) {
    static canaries kept;
    fuzzer_counts *counts = &fuzzer->counts;
    counts->declined += v->outcome == OUTCOME_DECLINED;
    if (v->outcome != OUTCOME_LIMIT && v->outcome != OUTCOME_DECLINED) {
        counts->checked++;
        counts->nodes += c->node_count;
    }
    if (!makes_cases)
        return NULL;
    int64_t cells = v->judged_cells + v->unjudged_cells;
    if (cells > 0) {
        counts->agreed++;
        counts->unjudged_share += (double)v->unjudged_cells / (double)cells;
    }
    if (v->outcome == OUTCOME_LIMIT)
        declines_add(&shared->tally.declines, &(decline){false, "past a limit of memory or time"},
                     1);
    tally_case(&shared->tally, &shared->info, c, v);
    return shared->info.is_foreign ? canary_after(&kept, text, length, v, CANARY_INTERVAL) : NULL;
}

void account_for_canary(shared_state *shared, const verdict *v) {
    if (canary_has_died(v))
        shared->stopped_answering = v->declined;
}
