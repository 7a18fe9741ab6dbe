#include "fuzz/campaign/gaps.h"

#include "fuzz/campaign/fuzzers.h"
#include "fuzz/campaign/inbox.h"
#include "fuzz/campaign/messages.h"

#include <math.h>

static op_set unjudged_ops(const campaign *c) {
    op_set judged = NO_OPS;
    FOR_EACH_OP (op)
        if (c->shared->tally.ops[op].judged > 0)
            ops_add(&judged, op);
    return ops_without(planned_ops(&c->plan), judged);
}

/* The generator may find no case at all for some op, so the number of cases sets a limit too. */
bool has_untried_ops(const campaign *c) {
    fuzzer_counts total = fuzzers_total(c);
    if (total.checked + total.declined > (uint64_t)TRIES_TO_FAVOUR * LS_OP_TOTAL * 4)
        return false;
    op_set ops = unjudged_ops(c);
    FOR_OPS_IN (op, ops)
        if (c->shared->tally.ops[op].tried < TRIES_TO_FAVOUR)
            return true;
    return false;
}

double unjudged_share(const campaign *c) {
    fuzzer_counts total = fuzzers_total(c);
    return total.unjudged_share / fmax((double)total.agreed, 1);
}

static void report_unjudged_ops(campaign *c) {
    char names[1024] = "";
    op_set ops = unjudged_ops(c);
    FOR_OPS_IN (op, ops)
        append_name(names, sizeof names, ls_ops[op].name);
    if (ops_any(ops))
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
    for (const fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++)
        if (!fuzzer_has_run(f))
            report_gap(c, "%s ran nothing", title_of_fuzzer(f).text);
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
