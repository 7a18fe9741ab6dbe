#include "triage/upstream/upstream.h"

#include "oracle/case/file.h"
#include "oracle/check/report.h"
#include "oracle/formats/data_files.h"
#include "oracle/support/text_buffer.h"
#include "triage/blamed.h"
#include "triage/findings.h"
#include "triage/upstream/markdown.h"
#include "triage/upstream/plain_words.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    MOST_PASTED_BYTES = 20000, /* A tracker takes about 65,000 characters in all. */
};

typedef struct upstream_report {
    FILE *out;
    const witness *w; /* with the blamed backend alone */
    const json_t *record;
    const char *text;
    char *script, *printed; /* The texts of repro.py and repro.log, or NULL. */
} upstream_report;

static void write_item(FILE *out, const char *name, const char *value) {
    fprintf(out, "- %s", name);
    markdown_text(out, value);
    fputc('\n', out);
}

static void write_heading(const upstream_report *r) {
    fputs("# ", r->out);
    markdown_text(r->out, text_at(r->record, "title"));
    fputs("\n\n## Versions\n\n", r->out);
    const backend_info *info = r->w->order.info;
    write_item(r->out, "Runtime: ", path_of("%s %s", info->name, info->version).text);
    if (info->platform[0])
        write_item(r->out, "With: ", info->platform);
    struct utsname system;
    uname(&system);
    const char *cpu = text_at(r->record, "cpu");
    write_item(r->out, "On: ", path_of("%s %s, %s", system.sysname, system.machine, cpu).text);
}

static void write_script(const upstream_report *r) {
    if (strlen(r->script) <= MOST_PASTED_BYTES)
        markdown_block(r->out, "python", r->script);
    else
        fputs("\nRun the attached `repro.py`.\n", r->out);
    static const char *const side_files[] = {"model.onnx", "data.npz"};
    for (size_t i = 0; i < sizeof side_files / sizeof *side_files; i++)
        if (strstr(r->script, path_of("with_name(\"%s\")", side_files[i]).text))
            fprintf(r->out, "\nIt needs the attached `%s` beside it.\n", side_files[i]);
    if (!r->printed && r->w->seen.verdict.outcome != OUTCOME_HANG)
        fputs("\n**This script did not fail when it was tried once in a new process.**\n", r->out);
}

/* A case that the reader itself dies of is only quoted. */
static void write_case(const upstream_report *r) {
    const witness *w = r->w;
    size_t length = strlen(r->text);
    case_error error;
    test_case *c =
        w->is_reducible ? case_decode_mapped(r->text, length, w->order.has_files, &error) : NULL;
    if (c)
        write_in_plain_words(r->out, c, &w->seen.verdict);
    case_free(c);
    if (length > MOST_PASTED_BYTES || sends_original(&w->order)) {
        fputs("\nThe case is too large to paste, and is attached.\n", r->out);
        return;
    }
    fputs("\nAs a Lockstep case, which `oracle diff` runs:\n", r->out);
    markdown_block(r->out, "text", r->text);
}

static void write_cells(FILE *out, const verdict *v) {
    const cell_table *table = &v->table;
    fputs("\n| Element | Expected | Got | Also right |\n|---|---|---|---|\n", out);
    for (const shown_cell *cell = table->cells; cell < table->cells + table->shown; cell++) {
        ls_shape place = {.rank = table->rank};
        memcpy(place.extents, cell->coordinates.at, sizeof place.extents);
        fprintf(out, "| `%s` | %s | %s | ", ls_shape_format(&place).text,
                report_word(table->type, cell->wanted).text,
                report_word(table->type, cell->got).text);
        markdown_text(out, cell->allowed);
        fputs(" |\n", out);
    }
}

static void write_wrong_cells(const upstream_report *r) {
    const verdict *v = &r->w->seen.verdict;
    if (r->printed) {
        fputs("The script prints:\n", r->out);
        markdown_block(r->out, "text", r->printed);
    } else {
        fputs("In ", r->out);
        markdown_code(r->out, v->node);
        fprintf(r->out, ", %" PRId64 " of %" PRId64 " elements are wrong: %s.\n",
                v->table.differing, v->table.total, verdict_kind(v).text);
        write_cells(r->out, v);
    }
    fputs("\nThe expected values are those of a naive reference", r->out);
    const check_terms *terms = r->w->order.terms;
    if (terms && !contract_is_strict(&terms->liberties))
        fprintf(r->out, ", with %sroom for rounding and the like",
                v->is_estimated ? "an estimated " : "");
    fputs(".\n", r->out);
}

static void write_other_failure(const upstream_report *r) {
    const verdict *v = &r->w->seen.verdict;
    const char *exception = exception_of(v);
    kind_text kind = verdict_kind(v);
    const char *got = exception ? "an error" : kind.text;
    if (v->outcome == OUTCOME_CRASH || v->outcome == OUTCOME_HANG)
        got = v->outcome == OUTCOME_CRASH ? "a crash" : "a hang";
    fprintf(r->out, "Expected: %s. Got: %s.\n",
            v->refusal == LS_OK ? "a result" : "an error that refuses the graph", got);
    markdown_block(r->out, "text", r->printed ? r->printed : exception ? exception : v->message);
    const crash_cause *cause = &r->w->cause;
    for (int i = 0; v->outcome == OUTCOME_CRASH && i < CRASH_FRAMES && cause->frames[i][0]; i++) {
        fputs(i > 0 ? "- called by " : "\n- in ", r->out);
        markdown_code(r->out, cause->frames[i]);
        fputc('\n', r->out);
    }
}

static void write_difference(const upstream_report *r) {
    fputs("\n## Expected against got\n\n", r->out);
    if (r->w->seen.verdict.table.differing > 0)
        write_wrong_cells(r);
    else
        write_other_failure(r);
    const json_t *reproduced = json_object_get(r->record, "reproduced");
    if (number_at(reproduced, "failures") < number_at(reproduced, "runs"))
        fprintf(r->out, "\nIt failed in only %.0f of %.0f runs.\n",
                number_at(reproduced, "failures"), number_at(reproduced, "runs"));
}

static void write_list(FILE *out, const char *before, const json_t *texts, const char *after,
                       void (*write)(FILE *, const char *)) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        fputs(i > 0 ? ", " : before, out);
        write(out, json_string_value(json_array_get(texts, i)));
    }
    fputs(json_array_size(texts) > 0 ? after : "", out);
}

static void write_culprit(const upstream_report *r) {
    const json_t *switches = json_object_get(r->record, "switches");
    const json_t *cleared = json_object_get(switches, "fails_without");
    const char *culprit = text_at(r->record, "culprit");
    if (!culprit[0] && json_array_size(cleared) == 0)
        return;
    fputs("\n## Where it comes from\n", r->out);
    if (culprit[0]) {
        fputs("\nThe result is right without ", r->out);
        markdown_text(r->out, culprit);
        write_list(r->out, ", as with ", json_object_get(switches, "how"), "", markdown_code);
        fputs(".\n", r->out);
        write_list(r->out, "It is also right without any one of these passes: ",
                   json_object_get(switches, "other_cures"), ".\n", markdown_text);
        write_list(r->out, "The stages that lead there, each of which cures it too: ",
                   json_object_get(switches, "within"), ".\n", markdown_text);
    }
    write_list(r->out, "\nIt still fails with these switched off: ", cleared, ".\n", markdown_text);
}

static char *text_in(const char *folder, const char *name) {
    return case_file_load(path_of("%s/%s", folder, name).text, &(size_t){0}, &(case_error){0});
}

bool upstream_write_report(const witness *w, const char *text, const json_t *record,
                           const char *folder) {
    blamed_backend *blamed = blamed_by(w);
    if (!blamed)
        return false;
    blamed->alone.order.text = text;
    text_buffer page;
    require(text_open(&page));
    upstream_report r = {page.out,
                         &blamed->alone,
                         record,
                         text,
                         text_in(folder, "repro.py"),
                         text_in(folder, "repro.log")};
    write_heading(&r);
    fputs("\n## To reproduce\n", r.out);
    (r.script ? write_script : write_case)(&r);
    write_difference(&r);
    write_culprit(&r);
    fputs("\nFound and reduced by Lockstep " LOCKSTEP_VERSION ", a differential fuzzer.\n", r.out);

    size_t length;
    char *markdown = required(text_close(&page, &length));
    path where = path_of("%s/" UPSTREAM_REPORT, folder);
    bool is_saved = file_save(where.text, markdown, length, false) ||
                    complain_false(errno, "cannot write %s", where.text);
    free(markdown);
    free(r.script);
    free(r.printed);
    free(blamed);
    return is_saved;
}

static bool has_file(const char *folder, const char *name) {
    return access(path_of("%s/%s", folder, name).text, F_OK) == 0;
}

bool upstream_write_script(const witness *w, const char *text, const char *folder) {
    blamed_backend *blamed = blamed_by(w);
    bool is_done = blamed && (!blamed->info.supports.is_remote ||
                              witness_write_reproducer(&blamed->alone, text, folder));
    free(blamed);
    if (has_file(folder, "repro.py") && !has_file(folder, "repro.log") &&
        w->seen.verdict.outcome != OUTCOME_HANG)
        complain(0, "the repro.py in %s did not fail when it was tried once", folder);
    return is_done;
}

void upstream_write(const witness *w, const char *text, const char *folder) {
    upstream_write_script(w, text, folder);
    json_t *record = finding_load(folder);
    if (record)
        upstream_write_report(w, text, record, folder);
    json_decref(record);
}
