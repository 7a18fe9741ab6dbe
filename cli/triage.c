/* oracle triage */
#include "triage/triage.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/result.h"
#include "oracle/case/file.h"
#include "oracle/case/find.h"
#include "oracle/support/printable.h"
#include "triage/list.h"
#include "triage/report/report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct triage_state {
    run_options options;
    char **paths;
    triager work;
    size_t counts[FILED_TROUBLE + 1];
    size_t new_findings;
} triage_state;

static const char help[] =
    "Run crash files or cases on a backend (default: fast), reduce those that fail, and keep one "
    "finding for each cause in DIR/findings. DIR/report.html shows them.\v"
    "DIR may hold earlier findings, or a campaign. The exit status is 0 if nothing fails, 1 if "
    "something does, and 2 for trouble.\n\n"
    "Example:\n"
    "  oracle triage afl-out/default/crashes crash-* --out sorted";

static const struct argp_option option_list[] = {
    {"out", 'o', "DIR", 0, "The folder for the findings", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    triage_state *triage = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &triage->options;
        return 0;
    case 'o':
        triage->work.dir = argument;
        return 0;
    case ARGP_KEY_ARGS:
        triage->paths = state->argv + state->next;
        return 0;
    case ARGP_KEY_END:
        if (!triage->paths || !triage->work.dir || !triage->work.dir[0])
            argp_error(state, "name the files to triage, and give --out");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void print_filing(triage_state *triage, const char *where, filing how, const char *name) {
    bool is_variant = strcmp(finding_of_member(name).text, name) != 0;
    const char *news = is_variant ? "new variant" : "new finding";
    triage->new_findings += how == FILED_NEW && !is_variant;
    if (how == FILED_NOTHING)
        print_line("%s: does not fail", where);
    else
        print_line("%s: %s %s", where, how == FILED_NEW ? news : "same as",
                   finding_path(triage->work.dir, name, "repro.case").text);
    fflush(stdout);
}

static void list_findings(const char *dir) {
    json_t *findings = findings_load(dir);
    char *lines = findings_in_lines(dir, findings, NULL);
    if (lines[0])
        print_line("%s", lines);
    free(lines);
    json_decref(findings);
}

static void visit(void *context, const char *where, const char *trouble) {
    triage_state *triage = context;
    triage_result result = {.how = FILED_UNFIT};
    case_error failure;
    size_t length;
    char *text = trouble ? NULL : case_file_load(where, &length, &failure);
    if (text)
        triage_input(&triage->work, text, length, NULL, &result);
    else if (trouble)
        verdict_set(&result.seen.verdict, OUTCOME_UNREADABLE, "%s", trouble);
    else
        verdict_from_case_error(&result.seen.verdict, &failure);
    free(text);

    triage->counts[result.how]++;
    if (result.ordinary_name.text[0])
        print_filing(triage, where, FILED_NEW, result.ordinary_name.text);
    if (result.how == FILED_UNFIT)
        result_print(&(case_result){where, result.seen}, stderr);
    else if (result.how != FILED_TROUBLE)
        print_filing(triage, where, result.how, result.name.text);
}

int triage_main(int argc, char **argv) {
    static const struct argp parser = {option_list, parse, "FILE|DIR... --out DIR", help,
                                       .children = worker_option_children};
    static panel judges;
    triage_state triage = {.options = default_run_options("fast"), .work.judges = &judges};
    argp_parse(&parser, argc, argv, 0, NULL, &triage);
    int lock = findings_lock(triage.work.dir);
    if (lock < 0 || close(lock) != 0)
        return STATUS_TROUBLE;
    triage.work.order = order_for(&triage.options, COMMAND_CHECK, NULL, 0);
    panel_open(&judges, workers_for(&triage.options, PANEL_ALL));
    for (char **each = triage.paths; *each; each++)
        find_cases(*each, visit, &triage);
    panel_close(&judges);

    list_findings(triage.work.dir);
    const size_t *counts = triage.counts;
    size_t failing = counts[FILED_NEW] + counts[FILED_AGAIN];
    size_t troubled = counts[FILED_UNFIT] + counts[FILED_TROUBLE];
    printf("%zu fail, %zu do not, %zu in trouble; new findings: %zu\n", failing,
           counts[FILED_NOTHING], troubled, triage.new_findings);
    if (!report_write(triage.work.dir) || troubled > 0)
        return STATUS_TROUBLE;
    return failing > 0 ? STATUS_FINDING : STATUS_CLEAN;
}
