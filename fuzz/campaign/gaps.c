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

void append_types(char *names, size_t size, ls_type_set types) {
    FOR_EACH_TYPE (type)
        if (ls_types_have(types, type))
            append_name(names, size, ls_types[type].name);
}

int list_unjudged_pairs(const campaign *c, char *names, size_t size) {
    const campaign_tally *tally = &c->shared->tally;
    int count = 0;
    FOR_EACH_OP (op) {
        ls_type_set types = tally->ops[op].judged > 0 ? planned_types(&c->plan, only_op(op)) : 0;
        // An op with a single type has been judged in that one.
        types = types & (types - 1) ? types & tally->judged_types : 0;
        FOR_EACH_TYPE (type) {
            if (!ls_types_have(types, type) || tally->ops[op].types[type] > 0)
                continue;
            append_name(names, size, path_of("%s:%s", ls_ops[op].name, ls_types[type].name).text);
            count++;
        }
    }
    return count;
}

/* A plugin declares types for each op. An adapter declares them once, and may decline some pairs.
 */
static bool has_unjudged_pairs(const campaign *c, char *names, size_t size) {
    const backend_info *info = c->plan.order.info;
    return info->is_foreign && !info->supports.is_remote && list_unjudged_pairs(c, names, size) > 0;
}

/* The generator may find no case at all for some op, so the number of cases sets a limit too. */
bool has_untried_parts(const campaign *c) {
    fuzzer_counts total = fuzzers_total(c);
    if (total.checked + total.declined > (uint64_t)TRIES_TO_FAVOUR * LS_OP_TOTAL * 4)
        return false;
    op_set ops = unjudged_ops(c);
    FOR_OPS_IN (op, ops)
        if (c->shared->tally.ops[op].tried < TRIES_TO_FAVOUR)
            return true;
    char names[64] = "";
    return untried_types(c->shared) || has_unjudged_pairs(c, names, sizeof names);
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

static void report_unjudged_types(campaign *c) {
    char names[512] = "";
    op_set judged_ops = ops_other_than(unjudged_ops(c));
    ls_type_set types = planned_types(&c->plan, judged_ops) & ~c->shared->tally.judged_types;
    append_types(names, sizeof names, c->shared->planned_types == LS_ONLY(LS_F32) ? 0 : types);
    if (has_unjudged_pairs(c, names, sizeof names) || names[0])
        report_gap(c, "types never judged: %s; --types chooses the types to test", names);
}

void report_gaps(campaign *c, bool is_finished) {
    const char *reason = c->shared->stopped_answering.reason;
    if (reason[0])
        report_gap(c, "the backend stopped answering, and declines a case that it took before: %s",
                   reason);
    if (c->shared->fates[SAMPLE_LOST] > 0)
        report_gap(c, "failing inputs of a new kind could not be saved for triage");
    if (!is_finished) {
        report_gap(c, "stopped with %s left; the same command resumes",
                   format_duration(c->plan.seconds - number_at(c->record, "seconds")).text);
        return;
    }
    for (const fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++)
        if (!fuzzer_has_run(f))
            report_gap(c, "%s ran nothing", title_of_fuzzer(f).text);
    if (number_at(c->record, "cases") == 0) {
        report_gap(c, "no case was checked");
    } else {
        report_unjudged_ops(c);
        report_unjudged_types(c);
    }
    if (unjudged_share(c) > 0.5)
        report_gap(c,
                   "most cells were not judged; narrow the contract, or the inputs with --values");
    if (!inbox_is_empty(c) && count_open_findings(c) == 0)
        report_gap(c, "some inputs still wait for triage; the next run starts with them");
}
