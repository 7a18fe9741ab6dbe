#include "triage/report/report.h"

#include "oracle/case/file.h"
#include "oracle/support/printable.h"
#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"
#include "triage/culprit.h"
#include "triage/findings.h"
#include "triage/list.h"
#include "triage/report/feedback.h"
#include "triage/report/figures.h"
#include "triage/report/page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_SHOWN_BYTES = 16384, /* The most of a reproducer that the report shows. */
};

typedef struct page {
    FILE *out;
    const char *dir; /* absolute */
    json_t *findings, *campaign;
} page;

/* `before` and `after` are markup. */
static void put(const page *p, const char *before, const char *text, const char *after) {
    fputs(before, p->out);
    write_markup_text(p->out, text);
    fputs(after, p->out);
}

static size_t count_with_status(const page *p, const char *status) {
    size_t count = 0;
    const char *name;
    json_t *record;
    json_object_foreach(p->findings, name, record) {
        count += strcmp(text_at(record, "status"), status) == 0;
    }
    return count;
}

static bool has_no_gap(const json_t *campaign) {
    return !json_is_false(json_object_get(campaign, "finished")) &&
           !json_is_true(json_object_get(campaign, "trouble")) &&
           json_array_size(json_object_get(campaign, "gaps")) == 0;
}

/* Whether a campaign, and each that was merged into it, ran to its end and left no gap. */
static bool is_complete(const json_t *campaign) {
    const char *name;
    json_t *entry;
    json_object_foreach(json_object_get(campaign, "merged"), name, entry) {
        if (!has_no_gap(entry))
            return false;
    }
    return has_no_gap(campaign);
}

static void write_gaps(const page *p) {
    const json_t *gaps = json_object_get(p->campaign, "gaps");
    for (size_t i = 0; json_is_string(json_array_get(gaps, i)); i++)
        put(p, "<p><b class=bad>Incomplete: ", json_string_value(json_array_get(gaps, i)),
            ".</b>\n");
}

static void write_declines(const page *p) {
    json_t *declines = json_object_get(p->campaign, "declines");
    if (json_array_size(declines) == 0)
        return;
    fputs("<h2>What was not run</h2>\n<div class=wide><table><tr><th>Cases<th>Why<th>Reason\n",
          p->out);
    size_t index;
    json_t *entry;
    json_array_foreach(declines, index, entry) {
        fprintf(p->out, "<tr><td>%.0f<td>%s", number_at(entry, "cases"),
                strcmp(text_at(entry, "by"), "backend") == 0 ? "declined by the backend"
                                                             : "left out by Lockstep");
        put(p, "<td>", text_at(entry, "reason"), "\n");
    }
    fputs("</table></div>\n", p->out);
}

static void write_sources(const page *p) {
    json_t *merged = json_object_get(p->campaign, "merged");
    if (json_object_size(merged) == 0)
        return;
    fputs("<div class=wide><table><tr><th>Merged from<th>Backend<th>Cases<th>Seconds<th>End\n",
          p->out);
    const char *name;
    json_t *entry;
    json_object_foreach(merged, name, entry) {
        put(p, "<tr><td>", name, "<td>");
        put(p, "", text_at(entry, "backend"), "");
        const char *end = has_no_gap(entry) ? "finished" : "<b class=bad>incomplete</b>";
        fprintf(p->out, "<td>%.0f<td>%.0f<td>%s\n", number_at(entry, "cases"),
                number_at(entry, "seconds"),
                json_is_true(json_object_get(entry, "trouble")) ? "<b class=bad>trouble</b>" : end);
    }
    fputs("</table></div>\n", p->out);
}

static void write_summary(const page *p) {
    size_t fresh = count_with_status(p, FINDING_NEW);
    size_t fixed = count_with_status(p, FINDING_FIXED);
    size_t failing = json_object_size(p->findings) - fresh - fixed;
    const char *calm = is_complete(p->campaign) ? "good" : "faint";
    if (json_object_size(p->findings) == 0)
        fprintf(p->out, "<p><b class=%s>No findings.</b>\n", calm);
    else
        fprintf(p->out, "<p><b class=%s>Findings: %zu new, %zu still failing, %zu fixed.</b>\n",
                fresh + failing > 0 ? "bad" : calm, fresh, failing, fixed);
    write_sources(p);
    if (!json_object_get(p->campaign, "history"))
        return;
    if (json_is_true(json_object_get(p->campaign, "trouble")))
        fputs("<b class=bad>The campaign had trouble, so this is not a clean result; see "
              "campaign.log.</b>\n",
              p->out);
    write_gaps(p);
    put(p, "<p>Backend <code>", text_at(p->campaign, "backend"), "</code>: ");
    fprintf(p->out, "%.0f cases checked in %.0f of %.0f seconds%s. Round %.0f, ",
            number_at(p->campaign, "cases"), number_at(p->campaign, "seconds"),
            number_at(p->campaign, "time"),
            json_is_true(json_object_get(p->campaign, "finished")) ? "" : " (not finished)",
            number_at(p->campaign, "round"));
    put(p, "started ", text_at(p->campaign, "started"), ", ");
    put(p, "seed ", text_at(p->campaign, "seed"), ".\n");
    if (json_object_get(p->campaign, "resolution"))
        fprintf(
            p->out,
            "<p>The median case would notice %s, and %.3g%% of a case's cells were not judged.\n",
            format_least_error(number_at(p->campaign, "resolution")).text,
            100 * number_at(p->campaign, "unjudged_share"));
}

static void write_status(const page *p, const json_t *record) {
    const char *status = text_at(record, "status");
    put(p, strcmp(status, FINDING_FIXED) == 0 ? "<span class=good>" : "<span class=bad>", status,
        "</span>");
}

static void write_row(const page *p, const char *name, json_t *record) {
    json_t *members = finding_members(name, record);
    const json_t *lead = json_object_iter_value(json_object_iter(members));
    const json_t *reproduced = json_object_get(lead, "reproduced");
    put(p, "<tr><td><a href='#", name, "'>");
    put(p, "", text_at(lead, "title"), "</a>");
    put(p, "", culprit_clause(lead).text, "");
    const char *key;
    json_t *member;
    json_object_foreach(members, key, member) {
        if (member != lead)
            put(p, "<div class=faint>also: ", text_at(member, "title"), "</div>");
    }
    fputs("<td>", p->out);
    write_status(p, record);
    fprintf(p->out, "<td>%.0f<td>%.0f<td>%.0f<td>%.0f of %.0f\n", finding_hits(record),
            number_at(lead, "op_nodes"), number_at(lead, "cells"),
            number_at(reproduced, "failures"), number_at(reproduced, "runs"));
    json_decref(members);
}

static void put_shell_word(const page *p, const char *before, const char *text) {
    char *word = shell_word(text);
    put(p, before, word, "");
    free(word);
}

static void write_member(const page *p, const char *name, const json_t *record) {
    fputs("<p class=faint>", p->out);
    write_status(p, record);
    static const char *const facts[] = {"first_seen", "backend", "cpu", "compiler"};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        put(p, " &middot; ", text_at(record, facts[i]), "");

    path repro = finding_path(p->dir, name, "repro.case");
    case_error error;
    size_t length = 0;
    char *text = case_file_load(repro.text, &length, &error);
    if (text && length > MOST_SHOWN_BYTES)
        text[MOST_SHOWN_BYTES] = '\0';
    put(p, "\n<pre>", text ? text : error.message,
        length > MOST_SHOWN_BYTES ? "...</pre>\n" : "</pre>\n");
    free(text);

    put_shell_word(p, "<pre class=replay>oracle diff --backend ", text_at(record, "backend"));
    if (strcmp(text_at(record, "sanitizer"), "thread") == 0)
        fputs(" --sanitizer thread", p->out);
    put(p, "", text_at(record, "replay_options"), "");
    put_shell_word(p, " ", repro.text);
    fputs("</pre>\n", p->out);
    path script = finding_path(p->dir, name, "repro.py");
    if (access(script.text, F_OK) == 0) {
        put_shell_word(p, "<pre class=replay>python ", script.text);
        fputs("</pre>\n", p->out);
    }
    if (access(finding_path(p->dir, name, "upstream.md").text, F_OK) == 0)
        put(p, "<p><a href='findings/", name, "/upstream.md'>The report to send upstream</a>\n");
    if (text_at(record, "report")[0])
        put(p, "<pre>", text_at(record, "report"), "</pre>\n");
    draw_cells(p->out, json_object_get(record, "picture"));
}

/* The gravest member stands for the finding, and the others are folded away. */
static void write_finding(const page *p, const char *name, json_t *record) {
    json_t *members = finding_members(name, record);
    const json_t *lead = json_object_iter_value(json_object_iter(members));
    put(p, "<article id='", name, "'>");
    const char *key;
    json_t *member;
    json_object_foreach(members, key, member) {
        put(p, member == lead ? "<h3>" : "<details><summary>Variant: ", text_at(member, "title"),
            "");
        put(p, "", culprit_clause(member).text, member == lead ? "</h3>\n" : "</summary>\n");
        write_member(p, key, member);
        fputs(member == lead ? "" : "</details>\n", p->out);
    }
    fputs("</article>\n", p->out);
    json_decref(members);
}

static void write_findings(const page *p) {
    fputs("<h2>Findings</h2>\n<div class=wide><table><tr><th>Finding<th>Status<th>Hits"
          "<th>Op nodes<th>Cells<th>Reproduces\n",
          p->out);
    const char *heading = "";
    const char *name;
    json_t *record;
    json_object_foreach(p->findings, name, record) {
        const char *own = finding_heading(name, record);
        if (strcmp(own, heading) != 0)
            put(p, "<tr><th colspan=6 class=heading>", heading = own, "\n");
        write_row(p, name, record);
    }
    fputs("</table></div>\n", p->out);
    json_object_foreach(p->findings, name, record) {
        write_finding(p, name, record);
    }
}

static void write_page(const page *p) {
    begin_page(p->out, "Lockstep report");
    write_summary(p);
    write_omissions(p->out, p->campaign);
    if (json_object_size(p->findings) > 0)
        write_findings(p);
    const json_t *history = json_object_get(p->campaign, "history");
    if (history) {
        fputs("<h2>Coverage and speed over time</h2>\n<div class=charts>\n", p->out);
        draw_history(p->out, history, "Edges covered", "edges", false);
        draw_history(p->out, history, "Features covered", "features", false);
        draw_history(p->out, history, "Cases per second", "cases", true);
        draw_history(p->out, history, "Corpus files", "corpus", false);
        draw_history(p->out, history, "Memory in MiB", "memory_mib", false);
        fputs("</div>\n", p->out);
    }
    write_backend_features(p->out, p->campaign);
    write_declines(p);
    if (json_object_size(json_object_get(p->campaign, "judged")) > 0) {
        fputs("<h2>Sizes and layouts reached</h2>\n", p->out);
        draw_sizes(p->out, json_object_get(p->campaign, "judged"));
        draw_types(p->out, json_object_get(p->campaign, "judged"));
    }
    if (!json_object_get(p->campaign, "reach"))
        return;
    fputs("<h2>Operands reached</h2>\n<p>Each op against the classes of word in its operands and, "
          "for the "
          "fast runtime, against their slots.\n",
          p->out);
    draw_reach(p->out, p->campaign);
}

bool report_write(const char *dir) {
    path real;
    path journal = path_of("%s/campaign.json", dir);
    path where = path_of("%s/report.html", dir);
    text_buffer buffer;
    require(text_open(&buffer));
    page p = {buffer.out, realpath(dir, real.text) ? real.text : dir, findings_load(dir),
              access(journal.text, F_OK) == 0 ? json_load_versioned(journal.text, CAMPAIGN_FORMAT)
                                              : NULL};
    write_page(&p);
    size_t length;
    char *text = required(text_close(&buffer, &length));
    bool written = p.findings && (file_save(where.text, text, length, false) ||
                                  complain_false(errno, "cannot write %s", where.text));
    free(text);
    json_decref(p.findings);
    json_decref(p.campaign);
    return written;
}
