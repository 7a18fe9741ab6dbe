#include "triage/list.h"

#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"
#include "triage/culprit.h"
#include "triage/findings.h"
#include "triage/harm.h"

#include <string.h>

const char *finding_heading(const char *name, json_t *record) {
    json_t *members = finding_members(name, record);
    harm gravest = harm_of(json_object_iter_value(json_object_iter(members)));
    json_decref(members);
    return finding_is_fixed(record) ? "Fixed" : harm_table[gravest].heading;
}

double finding_hits(const json_t *record) {
    double hits = number_at(record, "hits");
    const char *name;
    json_t *variant;
    json_object_foreach(json_object_get(record, FINDING_VARIANTS), name, variant) {
        hits += number_at(variant, "hits");
    }
    return hits;
}

/* Only what sets a variant apart from its finding is marked. */
static void write_variant(FILE *out, const json_t *record, json_t *variant, json_t *known) {
    const char *status = text_at(variant, "status");
    bool differs = strcmp(status, text_at(record, "status")) != 0;
    fprintf(out, "  also: %s%s%s\n", differs ? path_of("[%s] ", status).text : "",
            finding_is_known(known, variant) ? "[known] " : "", text_at(variant, "title"));
}

static void write_finding(FILE *out, const char *dir, const char *name, json_t *record,
                          json_t *known) {
    json_t *members = finding_members(name, record);
    const char *lead = json_object_iter_key(json_object_iter(members));
    double hits = finding_hits(record);
    fprintf(out, "%-13s %s%s%s (%.0f hit%s)\n  %s\n", text_at(record, "status"),
            finding_is_known(known, record) ? "[known] " : "",
            text_at(json_object_get(members, lead), "title"), culprit_clause(record).text, hits,
            hits == 1 ? "" : "s", finding_path(dir, lead, "repro.case").text);
    const char *member;
    json_t *variant;
    json_object_foreach(members, member, variant) {
        if (member != lead)
            write_variant(out, record, variant, known);
    }
    json_decref(members);
}

char *findings_in_lines(const char *dir, json_t *findings, json_t *known) {
    text_buffer lines;
    require(text_open(&lines));
    const char *heading = "";
    const char *name;
    json_t *record;
    json_object_foreach(findings, name, record) {
        const char *own = finding_heading(name, record);
        if (strcmp(own, heading) != 0)
            fprintf(lines.out, "%s:\n", heading = own);
        write_finding(lines.out, dir, name, record, known);
    }
    size_t length;
    char *text = required(text_close(&lines, &length));
    text[length - (length > 0)] = '\0';
    return text;
}
