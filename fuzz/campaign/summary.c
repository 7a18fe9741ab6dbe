#include "fuzz/campaign/summary.h"

#include "fuzz/campaign/fuzzers.h"
#include "fuzz/campaign/gaps.h"
#include "fuzz/campaign/inbox.h"
#include "fuzz/campaign/journal.h"
#include "fuzz/campaign/messages.h"
#include "fuzz/shared/sampler.h"
#include "oracle/backends/python/adapter.h"
#include "triage/list.h"
#include "triage/report/omissions.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

void show_progress(campaign *c, bool for_the_record) {
    double checked = (double)fuzzers_total(c).checked;
    coverage reached = coverage_of(c);
    size_t open = count_open_findings(c);
    char line[160];
    snprintf(line, sizeof line,
             "%s left, %zu finding%s, %.0f cases/s, coverage %d edges + %d features",
             format_duration(c->plan.seconds - campaign_seconds(c)).text, open, plural(open),
             checked / fmax(seconds_now() - c->started, 0.1), reached.edges, reached.features);
    show_status(c, line, for_the_record);
}

static void sum_up_fuzzers(campaign *c, double seconds) {
    say(c, "%-20s %10s %8s %6s %7s %8s  %s", "fuzzer", "cases", "cases/s", "nodes", "cells",
        "failed", "stability");
    for (const fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++) {
        const fuzzer_counts *counts = &f->status->counts;
        double checked = fmax((double)counts->checked, 1);
        char sizes[32] = "";
        if (f->target ? f->target->cases != NULL : f->kind != FUZZER_RACES)
            snprintf(sizes, sizeof sizes, "%6.1f %7.0f", (double)counts->nodes / checked,
                     (double)counts->cells / checked);
        say(c, "%-20s %10" PRIu64 " %8.0f %14s %8" PRIu64 "%s%s", title_of_fuzzer(f).text,
            fuzzer_work(f), (double)fuzzer_work(f) / seconds, sizes, counts->failed,
            f->stability[0] ? "  " : "", f->stability);
    }
}

static void sum_up_sizes(campaign *c) {
    const op_tally *ops = c->shared->tally.ops;
    int64_t most[SIZE_KINDS] = {0};
    for (int op = 0; op < LS_OP_TOTAL; op++)
        for (size_kind kind = 0; kind < SIZE_KINDS; kind++)
            most[kind] = ops[op].sizes[kind] > most[kind] ? ops[op].sizes[kind] : most[kind];
    if (most[SIZE_CELLS] == 0)
        return;
    say(c, "sizes reached: %" PRId64 " cells, one extent of %" PRId64 "%s%s", most[SIZE_CELLS],
        most[SIZE_EXTENT],
        ops[LS_OP_MATMUL].judged
            ? path_of(", M, N and K all %" PRId64, ops[LS_OP_MATMUL].sizes[SIZE_ALL_EXTENTS]).text
            : path_of(", all extents %" PRId64, most[SIZE_ALL_EXTENTS]).text,
        most[SIZE_RANK]
            ? path_of(", rank %" PRId64 " with %d cells or more", most[SIZE_RANK], MANY_CELLS).text
            : "");
}

static void sum_up_layouts(campaign *c) {
    char names[2][128] = {"", ""};
    for (layout_kind kind = 0; kind < LAYOUT_KINDS; kind++) {
        bool is_reached = false;
        for (int op = 0; op < LS_OP_TOTAL; op++)
            is_reached |= c->shared->tally.ops[op].layouts[kind] > 0;
        append_name(names[is_reached], sizeof names[0], layout_kind_names[kind]);
    }
    if (!c->plan.order.info->takes_layouts)
        say(c, "layouts reached: contiguous, since the backend takes no strides");
    else if (names[true][0])
        say(c, "layouts reached: %s%s%s", names[true], names[false][0] ? "; never: " : "",
            names[false]);
}

static void sum_up_types(campaign *c) {
    char names[128] = "";
    char pairs[240] = "";
    append_types(names, sizeof names, c->shared->tally.judged_types);
    int count = list_unjudged_pairs(c, pairs, sizeof pairs);
    if (count > 0)
        say(c, "types judged: %s; but not with every op (%d missing): %s", names, count, pairs);
    else if (names[0])
        say(c, "types judged: %s", names);
    char absent[128] = "";
    append_types(absent, sizeof absent,
                 c->plan.order.info->supports.uninstalled_types & ~c->plan.excluded_types);
    if (absent[0])
        say(c, "not tested, since the adapter's Python lacks ml_dtypes: %s", absent);
}

/* Frees the lines. */
static void say_lines(campaign *c, char *lines) {
    for (char *rest, *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        say(c, "%s", line);
    free(lines);
}

static void sum_up_packs(campaign *c) {
    fuzzer_counts total = fuzzers_total(c);
    if (total.packs > 0)
        say(c, "%" PRIu64 " packs were compiled; %" PRIu64 " failed as a whole, and were halved",
            total.packs, total.halved_packs);
}

static void sum_up_backend_features(campaign *c) {
    char groups[1024] = "";
    size_t total = 0;
    const char *group;
    json_t *items;
    json_object_foreach(json_object_get(c->record, "backend_features"), group, items) {
        if (strcmp(group, FEATURES_FAILED) == 0) {
            say(c, "the adapter's " FEATURES_FAILED ": %s",
                json_object_iter_key(json_object_iter(items)));
            continue;
        }
        append_name(groups, sizeof groups,
                    path_of("%s (%zu);", group, json_object_size(items)).text);
        total += json_object_size(items);
    }
    if (total > 0)
        say(c, "features of the backend reached: %s %zu in all, which the report names", groups,
            total);
    if (c->shared->backend_features.unlisted > 0)
        say(c, "the backend has too many features, and only those were counted");
}

static void sum_up_triggers(campaign *c) {
    static const char *const names[CONDITIONS] = {NULL, "special values", "empty tensors"};
    const trigger_counts *triggers = &c->shared->triggers;
    for (condition each = 0; each < CONDITIONS; each++)
        if (is_spent(triggers, each))
            say(c, "moved on from %s, which %u findings and variants need", names[each],
                triggers->findings[each]);
}

/* Names the first few by their symptoms. */
static void sum_up_waiting(campaign *c) {
    listing list = folder_list(c->folder.inbox.text);
    char kinds[400] = "";
    for (int i = 0; i < list.count; i++) {
        const char *name = list.entries[i]->d_name;
        if (sample_is_new(name) && sample_symptom(name))
            append_name(kinds, sizeof kinds, sample_symptom(name));
    }
    if (list.count > 0)
        say(c, "%d failing input%s not triaged yet; the next run in this folder starts with them",
            list.count, list.count == 1 ? " is" : "s are");
    if (kinds[0])
        say(c, "  of new kinds: %s", kinds);
    listing_free(&list);
}

static void say_if_any(campaign *c, words_of_record words) {
    if (words.text[0])
        say(c, "%s", words.text);
}

void sum_up(campaign *c) {
    sum_up_fuzzers(c, fmax(number_at(c->record, "seconds") - c->earlier_seconds, 0.1));
    sum_up_packs(c);
    sum_up_sizes(c);
    sum_up_layouts(c);
    sum_up_types(c);
    sum_up_backend_features(c);
    say_if_any(c, describe_exclusions(c->record));
    sum_up_triggers(c);
    fuzzer_counts total = fuzzers_total(c);
    if (c->plan.order.info->is_foreign || total.declined > 0)
        say(c, "%" PRIu64 " %s declined", total.declined,
            total.declined == 1 ? "case was" : "cases were");
    say_lines(c, declines_report(&c->shared->tally.declines));
    if (c->plan.order.contract_name && total.agreed > 0)
        say(c,
            "under the contract %s, the median case would notice %s, and %.3g%% of a case's "
            "cells were not judged",
            c->plan.order.contract_name,
            format_least_error(tally_median_resolution(&c->shared->tally)).text,
            100 * unjudged_share(c));
    if (c->slow_inputs > 0)
        say(c, "%d input%s took long in a fuzzer, and passed when checked again", c->slow_inputs,
            plural((size_t)c->slow_inputs));
    if (c->memory_restarts > 0)
        say(c, "fuzzers outgrew their memory %d time%s, so the backend may leak",
            c->memory_restarts, plural((size_t)c->memory_restarts));
    say_lines(c, findings_in_lines(c->plan.dir, c->findings, c->known));
    say_if_any(c, describe_failures(c->record));
    if (c->gone_inputs > 0)
        say(c, "%d input%s that had waited for triage passed this time, or %s declined",
            c->gone_inputs, plural((size_t)c->gone_inputs), c->gone_inputs == 1 ? "was" : "were");
    sum_up_waiting(c);
}

static int status_of(const campaign *c) {
    // Untriaged failures count as findings, unless there are known findings that might explain
    // them.
    bool is_unexplained = inbox_count(c) > 0 && json_object_size(c->known) == 0;
    if (c->in_trouble)
        return STATUS_TROUBLE;
    if (count_open_findings(c) > 0 || is_unexplained)
        return STATUS_FINDING;
    return json_array_size(c->gaps) > 0 ? STATUS_TROUBLE : STATUS_CLEAN;
}

int pronounce(campaign *c, bool has_report) {
    size_t open = count_open_findings(c);
    int status = status_of(c);
    const char *const words[] = {"clean", "FAILED", c->in_trouble ? "TROUBLE" : "INCOMPLETE"};
    say(c, "%s: %.0f cases in %s, %zu %sfinding%s%s", words[status], number_at(c->record, "cases"),
        format_duration(number_at(c->record, "seconds")).text, open, c->known ? "new " : "",
        plural(open), has_report ? path_of("; see %s/report.html", c->plan.dir).text : "");
    return status;
}
