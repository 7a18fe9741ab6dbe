#include "cli/junit.h"

#include "oracle/case/find.h"
#include "oracle/support/printable.h"

#include <errno.h>
#include <error.h>
#include <stdlib.h>

bool junit_open(junit *report, const char *where) {
    *report = (junit){.path = where};
    if (is_case_file(where)) {
        error(0, 0, "--junit would overwrite the case %s; it takes the name of a report", where);
        return false;
    }
    report->file = fopen(where, "we");
    if (!report->file || !text_open(&report->cases)) {
        error(0, errno, "cannot write %s", where);
        return false;
    }
    return true;
}

static void write_and_free(FILE *out, char *text) {
    write_markup_text(out, text);
    free(text);
}

void junit_add(junit *report, const case_result *result) {
    FILE *out = report->cases.out;
    const verdict *v = &result->ruling.verdict;
    report->seconds += result->seconds;
    fputs("    <testcase classname=\"oracle.diff\" name=\"", out);
    write_markup_text(out, result->path);
    fprintf(out, "\" time=\"%.3f\"", result->seconds);
    if (v->outcome == OUTCOME_OK && has_trusted_nodes(&result->notes)) {
        fputs(">\n      <system-out>", out);
        write_and_free(out, result_account(result));
        fputs("</system-out>\n    </testcase>\n", out);
        return;
    }
    if (v->outcome == OUTCOME_OK && v->least_error > 0) {
        fprintf(out, ">\n      <system-out>would notice %s%s</system-out>\n    </testcase>\n",
                format_least_error(v->least_error).text, v->is_estimated ? " (estimated)" : "");
        return;
    }
    if (v->outcome == OUTCOME_OK) {
        fputs("/>\n", out);
        return;
    }
    if (result->known_as || v->outcome == OUTCOME_DECLINED) {
        fprintf(out, ">\n      <skipped message=\"%s: ",
                result->known_as ? "known finding" : "declined");
        write_markup_text(out, result->known_as ? result->known_as : v->message);
        fputs("\"/>\n    </testcase>\n", out);
        return;
    }
    const char *element = verdict_status(v) == STATUS_FINDING ? "failure" : "error";
    fprintf(out, ">\n      <%s type=\"%s\" message=\"", element, outcome_table[v->outcome].name);
    write_and_free(out, ruling_headline(&result->ruling));
    fputs("\">", out);
    write_and_free(out, ruling_report(&result->ruling, result->path));
    write_and_free(out, result_account(result));
    fprintf(out, "</%s>\n    </testcase>\n", element);
}

/* A problem with the run as a whole is reported as one more test case. */
static void add_gap(junit *report, const char *gap) {
    FILE *out = report->cases.out;
    fputs("    <testcase classname=\"oracle.diff\" name=\"all cases\">\n"
          "      <error type=\"incomplete\" message=\"",
          out);
    write_markup_text(out, gap);
    fputs("\"/>\n    </testcase>\n", out);
}

bool junit_close(junit *report, const tally *counts) {
    size_t gaps = counts->gap[0] != '\0';
    if (gaps > 0)
        add_gap(report, counts->gap);
    size_t length;
    char *cases = required(text_close(&report->cases, &length));
    bool written =
        fprintf(report->file,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "  <testsuite name=\"oracle diff\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
                "skipped=\"%zu\" time=\"%.3f\">\n%s  </testsuite>\n</testsuites>\n",
                tally_cases(counts) + gaps, counts->by_status[STATUS_FINDING],
                counts->by_status[STATUS_TROUBLE] + gaps, counts->known + counts->declined,
                report->seconds, cases) > 0;
    free(cases);
    if (fclose(report->file) == 0 && written)
        return true;
    error(0, errno, "cannot write %s", report->path);
    return false;
}
