#include "triage/describe.h"

#include "oracle/case/read.h"
#include "triage/culprit.h"
#include "triage/evidence.h"
#include "triage/findings.h"
#include "triage/harm.h"
#include "triage/reduce/reduce.h"
#include "triage/sizes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum {
    STEADY_RUNS = 10,
    DEADLY_RUNS = 3, /* Fewer runs, since a crash or a hang is slow to reproduce. */
    FLAKY_RUNS = 100,
    WIDEST_PICTURE = 64,
};

static void set_cpu(json_t *record) {
    struct utsname system;
    char model[128];
    uname(&system);
    snprintf(model, sizeof model, "%s", system.machine);
    FILE *in = fopen("/proc/cpuinfo", "re");
    for (char line[256]; in && fgets(line, sizeof line, in);)
        if (sscanf(line, "model name : %127[^\n]", model) == 1)
            break;
    if (in)
        fclose(in);
    set_printable(record, "cpu", model);
}

static json_t *describe(const witness *w, const signature *cause, int failures, int runs) {
    json_t *record = required(json_pack("{si}", "format", FINDING_FORMAT));
    set_printable(record, "signature", cause->text);
    set_printable(record, "title", cause->title);
    set_printable(record, "kind", cause->kind);
    set_printable(record, "status", FINDING_NEW);
    json_object_set_new(record, "hits", json_integer(1));
    json_object_set_new(record, "reproduced",
                        json_pack("{si si}", "failures", failures, "runs", runs));
    set_now(record, "first_seen");
    set_now(record, "last_seen");
    json_object_set_new(record, "seed", json_null());
    set_printable(record, "backend", w->order.backend);
    set_printable(record, "backend_version", w->order.info->version);
    if (w->order.contract_name)
        set_printable(record, "contract", w->order.contract_name);
    if (w->order.replay_options[0])
        set_printable(record, "replay_options", w->order.replay_options);
    set_contract(record, "excuse", &w->seen.verdict.excuse);
    set_cpu(record);
    const worker *judge = w->seen.judge;
    set_printable(record, "compiler", judge ? judge->compiler : "");
    return record;
}

json_t *describe_symptom(const witness *w, const signature *cause, int runs) {
    json_t *record = describe(w, cause, 0, runs);
    if (w->seen.verdict.outcome != OUTCOME_OK)
        set_printable(record, "report", w->seen.verdict.message);
    return record;
}

/*
 * Draws which cells differ, as rows of `x` for a spot with a cell that differs and `.` for one
 * without. The rows follow the tensor's own where those fit.
 */
static json_t *picture_of(const cell_table *table) {
    int64_t spots = (table->total - 1) / table->spot_cells + 1;
    int64_t width = table->spot_cells == 1 && table->row_length <= WIDEST_PICTURE &&
                            spots / table->row_length <= WIDEST_PICTURE
                        ? table->row_length
                        : WIDEST_PICTURE;
    json_t *rows = json_array();
    for (int64_t first = 0; first < spots; first += width) {
        char row[WIDEST_PICTURE + 1] = "";
        for (int64_t spot = first; spot < first + width && spot < spots; spot++)
            row[spot - first] = table->map[spot / 8] >> spot % 8 & 1 ? 'x' : '.';
        json_array_append_new(rows, json_string(row));
    }
    return json_pack("{sI so}", "cells_a_spot", (json_int_t)table->spot_cells, "rows", rows);
}

json_t *describe_finding(witness *w, const signature *cause, const char *reduced) {
    const verdict *v = &w->seen.verdict;
    // Get the report before the next run replaces the log.
    char *report = ruling_report(&w->seen, "repro.case");
    bool is_deadly = v->outcome == OUTCOME_CRASH || v->outcome == OUTCOME_HANG;
    int runs = is_deadly ? DEADLY_RUNS : STEADY_RUNS;
    int failures = witness_count(w, reduced, strlen(reduced), runs);
    if (failures < runs || w->tries > 1) {
        int more = is_deadly ? STEADY_RUNS : FLAKY_RUNS - runs;
        failures += witness_count(w, reduced, strlen(reduced), more);
        runs += more;
    }
    json_t *record = describe(w, cause, failures, runs);
    json_object_set_new(record, NEEDS_EMPTY, json_boolean(cause->needs_empty));
    json_object_set_new(record, NEEDS_SPECIAL_VALUES, json_boolean(cause->needs_special_values));
    json_object_set_new(record, "fully_reduced", json_boolean(!w->is_unfinished));
    set_printable(record, "sanitizer", sanitizer_names[w->seen.judge->sanitizer]);
    set_printable(record, "outcome", outcome_table[v->outcome].name);
    case_error error;
    test_case *c = case_read_with_files(reduced, strlen(reduced), &error);
    if (c) {
        case_size size = size_of_case(c);
        json_object_set_new(record, "op_nodes", json_integer((json_int_t)size.op_nodes));
        json_object_set_new(record, "cells", json_integer(size.written_cells));
    }
    case_free(c);
    if (v->table.differing > 0)
        json_object_set_new(record, "picture", picture_of(&v->table));
    set_printable(record, "report", report);
    free(report);
    culprit_describe(w, reduced, record);
    size_needs sizes = measure_sizes(w, reduced, record);
    set_printable(record, "title", signature_with_sizes(w, reduced, sizes.phrase).title);
    json_object_set_new(record, EVIDENCE,
                        json_pack("[o]", fingerprint_of(w, cause, sizes.long_axes)));
    return record;
}

json_t *describe_briefly(witness *w, const char *text) {
    signature cause = signature_of(w, text);
    bool is_flaky = w->tries > 1;
    int runs = is_flaky ? FLAKY_RUNS : 1;
    json_t *record =
        describe(w, &cause, is_flaky ? witness_count(w, text, strlen(text), runs) : 1, runs);
    culprit_describe(w, text, record);
    return record;
}
