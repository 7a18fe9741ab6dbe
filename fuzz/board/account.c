#include "fuzz/board/account.h"

#include "oracle/check/canary.h"

enum {
    CANARY_INTERVAL = 8,
};

const char *account_for_case(campaign_board *shared, lane_board *lane, const char *text,
                             size_t length, const test_case *c, const verdict *v,
                             bool makes_cases) {
    static canaries kept;
    lane_counts *counts = &lane->counts;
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
    tally_case(&shared->tally, &shared->card, c, v);
    return shared->card.is_foreign ? canary_after(&kept, text, length, v, CANARY_INTERVAL) : NULL;
}

void account_for_canary(campaign_board *shared, const verdict *v) {
    if (canary_has_died(v))
        shared->stopped_answering = v->declined;
}
