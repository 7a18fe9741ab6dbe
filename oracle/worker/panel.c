#include "oracle/worker/panel.h"

#include "oracle/check/report.h"
#include "oracle/support/printable.h"
#include "oracle/support/text_buffer.h"

#include <stdlib.h>
#include <string.h>

void panel_open(panel *p, unsigned wanted) {
    p->members = 0;
    for (sanitizer kind = 0; kind < SANITIZER_TOTAL; kind++) {
        p->workers[kind] = (worker){.sanitizer = kind};
        if (kind == SANITIZER_NONE || worker_is_built(kind))
            p->members |= wanted & 1U << kind;
    }
}

void panel_close(panel *p) {
    for (sanitizer kind = 0; kind < SANITIZER_TOTAL; kind++)
        worker_stop(&p->workers[kind]);
}

void panel_judge(panel *p, unsigned among, const work_order *order, ruling *result) {
    *result = (ruling){.verdict.outcome = OUTCOME_OK};
    for (sanitizer kind = 0; kind < SANITIZER_TOTAL; kind++) {
        outcome so_far = result->verdict.outcome;
        bool goes_on = so_far == OUTCOME_OK || so_far == OUTCOME_UNJUDGED;
        if (!goes_on && (so_far != OUTCOME_CRASH || kind != SANITIZER_ADDRESS))
            return;
        if (!(p->members & among & order->workers & 1U << kind))
            continue;
        verdict v;
        worker_run(&p->workers[kind], order, NULL, &v);
        if (goes_on || v.outcome == OUTCOME_CRASH)
            *result = (ruling){v, &p->workers[kind]};
    }
}

static const char *log_of(const ruling *r) {
    return r->judge ? r->judge->child.log : "";
}

static void write_report(FILE *out, const ruling *r, const char *case_path) {
    report_verdict(out, case_path, &r->verdict);
    if (verdict_status(&r->verdict) == STATUS_FINDING && r->judge &&
        r->judge->sanitizer != SANITIZER_NONE)
        fprintf(out, "  seen with --sanitizer %s\n", sanitizer_names[r->judge->sanitizer]);
    for (const char *line = log_of(r); *line;) {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "  |%s%.*s\n", length > 0 ? " " : "", length, line);
        line += length + (line[length] == '\n');
    }
}

/* With no path, the report is only the headline. */
char *ruling_report(const ruling *r, const char *case_path) {
    text_buffer report;
    size_t length;
    require(text_open(&report));
    if (case_path)
        write_report(report.out, r, case_path);
    else
        report_headline(report.out, &r->verdict);
    char *raw = required(text_close(&report, &length));
    char *text = printable(raw);
    free(raw);
    return text;
}

char *ruling_headline(const ruling *r) {
    return ruling_report(r, NULL);
}

char *ruling_log(const ruling *r) {
    return printable(log_of(r));
}
