#include "fuzz/campaign/summary.h"

#include "fuzz/campaign/inbox.h"
#include "fuzz/campaign/journal.h"
#include "fuzz/campaign/lanes.h"
#include "fuzz/campaign/voice.h"

#include <inttypes.h>
#include <math.h>

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

void show_progress(campaign *c, bool for_the_record) {
    double checked = (double)lanes_total(c).checked;
    coverage reached = coverage_of(c);
    size_t open = count_open_findings(c);
    char line[160];
    snprintf(line, sizeof line,
             "%s left, %zu finding%s, %.0f cases/s, coverage %d edges + %d features",
             format_duration(c->plan.seconds - campaign_seconds(c)).text, open, plural(open),
             checked / fmax(seconds_now() - c->started, 0.1), reached.edges, reached.features);
    show_status(c, line, for_the_record);
}

static void sum_up_lanes(campaign *c, double seconds, bool is_finished) {
    say(c, "%-20s %10s %8s %6s %6s %8s  %s", "lane", "cases", "a second", "nodes", "cells",
        "failed", "stability");
    for (const lane *l = c->lanes; l < c->lanes + c->lane_count; l++) {
        const lane_counts *counts = &l->board->counts;
        double checked = fmax((double)counts->checked, 1);
        char sizes[32] = "";
        if (l->target && l->target->cases)
            snprintf(sizes, sizeof sizes, "%6.1f %6.0f", (double)counts->nodes / checked,
                     (double)counts->cells / checked);
        say(c, "%-20s %10" PRIu64 " %8.0f %13s %8" PRIu64 "%s%s", title_of_lane(l).text,
            lane_work(l), (double)lane_work(l) / seconds, sizes, counts->failed,
            l->stability[0] ? "  " : "", l->stability);
    }
    for (const lane *l = c->lanes; is_finished && l < c->lanes + c->lane_count; l++)
        if (!lane_has_run(l))
            report_trouble(c, "%s ran nothing", title_of_lane(l).text);
}

static void list_findings(campaign *c) {
    const char *name;
    json_t *record;
    json_object_foreach(c->findings, name, record) {
        say(c, "%-13s %s%s (%.0f hit%s)\n  %s", text_at(record, "status"),
            findings_match(c->known, text_at(record, "signature")) ? "[known] " : "",
            text_at(record, "title"), number_at(record, "hits"),
            plural((size_t)number_at(record, "hits")),
            finding_path(c->plan.dir, name, "repro.case").text);
    }
}

void sum_up(campaign *c, bool is_finished) {
    double seconds = number_at(c->record, "seconds");
    sum_up_lanes(c, fmax(seconds - c->earlier_seconds, 0.1), is_finished);
    lane_counts total = lanes_total(c);
    if (c->plan.order.card->is_foreign || total.declined > 0)
        say(c, "%" PRIu64 " %s declined", total.declined,
            total.declined == 1 ? "case was" : "cases were");
    if (c->plan.order.contract_name)
        say(c,
            "under the contract %s, %.3g%% of the outputs' cells could be anything, and were not "
            "judged",
            c->plan.order.contract_name,
            100 * (double)total.unjudged_cells /
                fmax((double)(total.judged_cells + total.unjudged_cells), 1));
    list_findings(c);
    if (c->earlier_cases + (double)total.checked == 0 && !c->in_trouble && total.failed == 0)
        report_trouble(c, "no case was checked");
    else if (total.unjudged_cells > 0 && total.judged_cells == 0)
        report_trouble(c, "no cell was judged");

    int waiting = inbox_count(c);
    if (waiting > 0)
        say(c, "%d failing input%s not triaged yet; the next run in this folder starts with them",
            waiting, waiting == 1 ? " is" : "s are");
    if (!is_finished)
        say(c, "stopped with %s left; the same command resumes",
            format_duration(c->plan.seconds - seconds).text);
}

int pronounce(campaign *c, bool is_finished, bool has_report) {
    size_t open = count_open_findings(c);
    // With nothing to explain them, untriaged failures are findings too.
    bool is_unexplained = inbox_count(c) > 0 && json_object_size(c->known) == 0;
    int status = open > 0 || is_unexplained ? STATUS_FINDING : STATUS_CLEAN;
    status = c->in_trouble ? STATUS_TROUBLE : status;
    const char *const words[] = {is_finished ? "clean" : "unfinished", "FAILED", "TROUBLE"};
    say(c, "%s: %.0f cases in %s, %zu %sfinding%s%s", words[status], number_at(c->record, "cases"),
        format_duration(number_at(c->record, "seconds")).text, open, c->known ? "new " : "",
        plural(open), has_report ? path_of("; see %s/report.html", c->plan.dir).text : "");
    return status;
}
