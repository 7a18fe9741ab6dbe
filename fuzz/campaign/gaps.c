#include "fuzz/campaign/gaps.h"

#include "fuzz/campaign/inbox.h"
#include "fuzz/campaign/lanes.h"
#include "fuzz/campaign/voice.h"

#include <math.h>

static uint64_t unjudged_ops(const campaign *c) {
    uint64_t ops = planned_ops(&c->plan);
    for (int op = 0; op < LS_OP_TOTAL; op++)
        ops &= ~((uint64_t)(c->shared->tally.ops[op].judged > 0) << op);
    return ops;
}

/* The generator may find no case at all for some op, so the number of cases sets a limit too. */
bool has_untried_ops(const campaign *c) {
    lane_counts total = lanes_total(c);
    if (total.checked + total.declined > (uint64_t)TRIES_TO_FAVOUR * LS_OP_TOTAL * 4)
        return false;
    for (uint64_t ops = unjudged_ops(c); ops; ops &= ops - 1)
        if (c->shared->tally.ops[__builtin_ctzll(ops)].tried < TRIES_TO_FAVOUR)
            return true;
    return false;
}

double unjudged_share(const campaign *c) {
    lane_counts total = lanes_total(c);
    return total.unjudged_share / fmax((double)total.agreed, 1);
}

static void report_unjudged_ops(campaign *c) {
    char names[1024] = "";
    uint64_t ops = unjudged_ops(c);
    for (uint64_t left = ops; left; left &= left - 1)
        append_name(names, sizeof names, ls_ops[__builtin_ctzll(left)].name);
    if (ops)
        report_gap(c, "never judged: %s%s", names,
                   has_template(c->plan.order.terms) ? "" : "; --ops chooses the ops to test");
}

void report_gaps(campaign *c, bool is_finished) {
    const char *reason = c->shared->stopped_answering.reason;
    if (reason[0])
        report_gap(c, "the backend stopped answering, and declines a case that it took before: %s",
                   reason);
    if (!is_finished) {
        report_gap(c, "stopped with %s left; the same command resumes",
                   format_duration(c->plan.seconds - number_at(c->record, "seconds")).text);
        return;
    }
    for (const lane *l = c->lanes; l < c->lanes + c->lane_count; l++)
        if (!lane_has_run(l))
            report_gap(c, "%s ran nothing", title_of_lane(l).text);
    if (number_at(c->record, "cases") == 0)
        report_gap(c, "no case was checked");
    else
        report_unjudged_ops(c);
    if (unjudged_share(c) > 0.5)
        report_gap(c,
                   "most cells were not judged; narrow the contract, or the inputs with --values");
    if (!inbox_is_empty(c) && count_open_findings(c) == 0)
        report_gap(c, "some inputs still wait for triage; the next run starts with them");
}
