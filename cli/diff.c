/* oracle diff */
#include "cli/commands.h"
#include "cli/html.h"
#include "cli/json.h"
#include "cli/junit.h"
#include "cli/model/judge.h"
#include "cli/model/names.h"
#include "cli/model/recorded.h"
#include "cli/options.h"
#include "cli/source.h"
#include "oracle/check/canary.h"
#include "oracle/formats/data_files.h"
#include "oracle/formats/onnx/data_set.h"
#include "oracle/support/printable.h"
#include "triage/known.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPTION_JSON = 0x200,
    OPTION_JUNIT,
    OPTION_KNOWN,
    OPTION_HTML,
};

#define RECORDED_TOLERANCE 1e-3 /* ONNX's tolerance for the outputs in a test folder. */

typedef struct diff_state {
    run_options options;
    bindings given;
    bool json;
    const char *junit_path, *known_path, *html_path;
    char **paths;
    int path_count;

    panel judges;
    json_t *known;
    junit report;
    html page;
    char *last_account; /* How the last case was judged, if it agreed and was escalated. */
    tally counts;
    canaries taken;
    int status;
} diff_state;

static const char help[] =
    "Run each case on the reference and on a backend (default: fast), under every instruction set "
    "that this CPU has. Compare shapes, refusals and the outputs' hashes, and check the `expect` "
    "lines. Each case runs in the plain worker and, if that is built, in the ASan+UBSan one.\v"
    "A folder stands for the cases below it: the files that are named *.case or that start with a "
    "`lockstep` line, and ONNX test folders, whose recorded outputs are compared too. In a folder "
    "with neither, it stands for the *.onnx models. The exit status is 0 when all agrees, 1 for a "
    "divergence, a failed `expect`, "
    "a crash or a hang, and 2 for trouble, such as a case that could not be judged.\n\n"
    "Examples:\n"
    "  oracle diff corpus --junit report.xml\n"
    "  oracle diff model.onnx --dim batch=8 --input x=x.npy\n"
    "  oracle diff model.onnx --backend onnxruntime --html nodes.html\n"
    "  oracle diff --sanitizer thread crash-4f1c";

static const struct argp_option option_list[] = {
    {"json", OPTION_JSON, NULL, 0, "Print the results as one JSON document", 0},
    {"junit", OPTION_JUNIT, "FILE", 0, "Also write the results to FILE as JUnit XML", 0},
    {"html", OPTION_HTML, "FILE", 0,
     "Judge node by node, and draw each node's error, as a share of what is allowed, in FILE", 0},
    {"known", OPTION_KNOWN, "DIR", 0,
     "Pass a case that reduces to one of the findings in DIR, unless that is marked fixed", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    diff_state *diff = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &diff->options;
        state->child_inputs[2] = &diff->given;
        return 0;
    case OPTION_JSON:
        diff->json = true;
        return 0;
    case OPTION_JUNIT:
        diff->junit_path = argument;
        return 0;
    case OPTION_HTML:
        diff->html_path = argument;
        return 0;
    case OPTION_KNOWN:
        diff->known_path = argument;
        return 0;
    case ARGP_KEY_ARGS:
        diff->paths = state->argv + state->next;
        diff->path_count = state->argc - state->next;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a case or a folder of cases");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool start_workers(diff_state *diff) {
    panel *judges = &diff->judges;
    panel_open(judges, workers_for(&diff->options, PANEL_USUAL));
    for (sanitizer kind = 0; kind < SANITIZER_TOTAL; kind++) {
        verdict v;
        if (!(judges->members & 1U << kind) || worker_start(&judges->workers[kind], &v))
            continue;
        bool is_needed = kind == diff->options.sanitizer;
        complain(0, "%s%s", is_needed ? "" : "going on without sanitizers: ", v.message);
        judges->members &= ~(1U << kind);
        if (is_needed)
            return false;
    }
    return true;
}

static worker *first_worker(diff_state *diff) {
    return &diff->judges.workers[__builtin_ctz(diff->judges.members)];
}

/* Reports a failure or trouble that a known failure had hidden, at its place in the case as
 * written. */
static void judge_rest(diff_state *diff, work_order order, const char *rest, case_result *result) {
    case_error error;
    test_case *c = case_decode_mapped(order.text, order.text_length, order.has_files, &error);
    order.text = rest;
    order.text_length = strlen(rest);
    order.lists_nodes = true;
    ruling hidden;
    panel_judge(&diff->judges, PANEL_ALL, &order, &hidden);
    if (c)
        verdict_relocate(&hidden.verdict, c);
    if (verdict_status(&hidden.verdict) != STATUS_CLEAN) {
        result->ruling = hidden;
        result_take_nodes(result);
    }
    case_free(c);
}

/* A known finding is a case, and so cannot excuse a fault that only the model's own nodes show. */
static bool export_has_each_fault(panel *judges, const source *s, work_order order,
                                  const case_result *result) {
    order.origin = (encoded_origin){0};
    order.lists_nodes = true;
    case_result exported = {0};
    panel_judge(judges, PANEL_ALL, &order, &exported.ruling);
    result_take_nodes(&exported);
    bool has_each =
        result_status(&exported) == STATUS_FINDING && has_each_faulty_node(s, &exported, result);
    result_free(&exported);
    return has_each;
}

/* Reducing has workers of its own, so that the log of the case as written is kept. */
static void excuse_if_known(diff_state *diff, const source *s, const work_order *order,
                            case_result *result) {
    static panel reducers;
    panel_open(&reducers, diff->judges.members);
    char *rest = NULL;
    if (!sends_original(order) || export_has_each_fault(&reducers, s, *order, result))
        result->known_as = recognise(&(triager){.judges = &reducers, .order = *order}, diff->known,
                                     order->text, order->text_length, &rest);
    panel_close(&reducers);
    if (rest)
        judge_rest(diff, *order, rest, result);
    free(rest);
}

/*
 * After a backend declines a case, reruns one that it took before, to check that it still answers.
 */
static void watch_for_silence(diff_state *diff, work_order order, const verdict *v) {
    order.text = canary_after(&diff->taken, order.text, order.text_length, v, 1);
    if (!order.text || diff->counts.gap[0] || !verdict_is_harmless(v))
        return;
    order.text_length = strlen(order.text);
    verdict again;
    worker_run(first_worker(diff), &order, NULL, &again);
    if (canary_has_died(&again))
        snprintf(diff->counts.gap, sizeof diff->counts.gap,
                 "the backend stopped answering, and declines a case that it took before: %s",
                 again.declined.reason);
}

/* A case that the contract cannot judge is still judged by its recorded outputs. */
static void compare_with_record(diff_state *diff, const source *s, const work_order *order,
                                ruling *result) {
    worker *first = first_worker(diff);
    verdict recorded;
    judge_recorded_outputs(s, first, *order, &recorded);
    if (recorded.outcome != OUTCOME_OK) {
        *result = (ruling){recorded, first};
        return;
    }
    result->verdict.is_estimated |= result->verdict.outcome == OUTCOME_UNJUDGED;
    result->verdict.outcome = OUTCOME_OK;
    result->verdict.least_error = fmin(result->verdict.least_error, RECORDED_TOLERANCE);
}

static void judge_source(void *context, const source *s, case_result *result) {
    diff_state *diff = context;
    const verdict *v = &result->ruling.verdict;
    work_order order = source_order(s, &diff->options, COMMAND_CHECK);
    work_order first = order;
    first.lists_nodes = true;
    first.escalates = diff->html_path ? ESCALATE_ALWAYS : order.escalates;
    panel_judge(&diff->judges, PANEL_ALL, &first, &result->ruling);
    result_take_nodes(result);
    if (order.info->is_foreign && !order.has_files && !sends_original(&order))
        watch_for_silence(diff, order, v);
    if (diff->known && result_status(result) == STATUS_FINDING)
        excuse_if_known(diff, s, &order, result);
    else if ((v->outcome == OUTCOME_OK || v->outcome == OUTCOME_UNJUDGED) && is_data_set(s->path) &&
             !binds_any_input(&diff->given))
        compare_with_record(diff, s, &order, &result->ruling);
}

static void run_file(diff_state *diff, case_result *result) {
    if (names_a_model(result->path)) {
        judge_model(&diff->given, first_worker(diff), &diff->options, judge_source, diff, result);
        return;
    }
    source s;
    if (source_open(&s, result->path, &diff->given, &result->ruling.verdict)) {
        judge_source(diff, &s, result);
        source_relocate(&s, &result->ruling.verdict);
    }
    source_close(&s);
}

static void print_result(const case_result *result) {
    int status = result_status(result);
    if (result->known_as) {
        print_line("%s: known finding %s", result->path, result->known_as);
        write_trusted_nodes(stdout, &result->notes);
    } else if (status != STATUS_CLEAN) {
        result_print(result, status == STATUS_FINDING ? stdout : stderr);
    } else if (result->ruling.verdict.outcome == OUTCOME_OK && has_trusted_nodes(&result->notes)) {
        print_line("%s: agrees, apart from the nodes that Lockstep cannot judge", result->path);
        write_trusted_nodes(stdout, &result->notes);
    }
    if (status == STATUS_FINDING)
        putchar('\n');
}

static void visit(void *context, const char *where, const char *trouble) {
    diff_state *diff = context;
    case_result result = {.path = where};
    double started = seconds_now();
    if (trouble)
        verdict_set(&result.ruling.verdict, OUTCOME_UNREADABLE, "%s", trouble);
    else
        run_file(diff, &result);
    result.seconds = seconds_now() - started;

    if (diff->json)
        json_add(&result, tally_cases(&diff->counts) == 0);
    else
        print_result(&result);
    fflush(stdout);
    if (diff->junit_path)
        junit_add(&diff->report, &result);
    if (diff->html_path)
        html_add(&diff->page, &result);
    tally_add(&diff->counts, &result);
    free(diff->last_account);
    diff->last_account =
        result.ruling.verdict.outcome == OUTCOME_OK ? result_method(&result) : NULL;
    if (result_status(&result) > diff->status)
        diff->status = result_status(&result);
    result_free(&result);
}

static void print_resolution(const tally *counts, const char *contract_name) {
    double share = (double)counts->unjudged_cells /
                   fmax((double)(counts->judged_cells + counts->unjudged_cells), 1);
    size_t agreeing = counts->by_status[STATUS_CLEAN];
    if (agreeing == 0)
        print_line("contract %s: %.3g%% of the cells were not judged", contract_name, 100 * share);
    else
        print_line("contract %s: %s would notice %s; %.3g%% of the cells were not judged",
                   contract_name,
                   agreeing == 1 ? "the agreeing case" : "the least sharp agreeing case",
                   format_least_error(counts->least_error).text, 100 * share);
}

static void print_summary(const diff_state *diff) {
    static const char *const builds[SANITIZER_TOTAL] = {"plain", "ASan+UBSan", "TSan"};
    work_order order = order_for(&diff->options, COMMAND_CHECK, NULL, 0);
    const tally *counts = &diff->counts;
    size_t total = tally_cases(counts);
    printf("%zu case%s: %zu agree", total, total == 1 ? "" : "s", counts->by_status[STATUS_CLEAN]);
    if (counts->trusting > 0)
        printf(" (%zu only in part, with trusted nodes)", counts->trusting);
    printf(", %zu failed, %zu in trouble", counts->by_status[STATUS_FINDING],
           counts->by_status[STATUS_TROUBLE]);
    if (counts->unjudged > 0)
        printf(" (%zu not judged)", counts->unjudged);
    if (diff->known)
        printf(", %zu known", counts->known);
    if (counts->declined > 0)
        printf(", %zu declined", counts->declined);
    if (counts->ignored_files > 0)
        printf("; other files ignored: %zu", counts->ignored_files);
    const char *rival = diff->options.chosen.terms.rival_name;
    printf("\n%s%s%s against ref", order.info->name, rival[0] ? " and " : "", rival);
    for (int i = 0; order.info->variants[i][0]; i++)
        printf("%s%s", i == 0 ? " on " : ", ", order.info->variants[i]);
    unsigned members = diff->judges.members;
    for (sanitizer kind = 0; kind < SANITIZER_TOTAL; kind++)
        if (members & 1U << kind)
            printf("%s%s", members & ((1U << kind) - 1) ? ", " : "; workers: ", builds[kind]);
    if (!diff->options.has_sanitizer && !worker_is_built(SANITIZER_ADDRESS))
        printf(" (the ASan+UBSan one is not built)");
    putchar('\n');
    if (order.contract_name && counts->judged_cells + counts->unjudged_cells > 0)
        print_resolution(counts, order.contract_name);
    if (counts->estimated > 0 && total > 1)
        printf("%zu agree by their spread, which is an estimate and no proof\n", counts->estimated);
    if (diff->last_account && total == 1)
        fputs(diff->last_account, stdout);
    char *declines = declines_report(&counts->declines);
    fputs(declines, stdout);
    free(declines);
}

/*
 * For a run in which no case failed: sets `gap` if nothing was judged, or some op was only ever
 * declined.
 */
static void find_gap(tally *counts) {
    op_set unjudged = ops_without(counts->declined_ops, counts->judged_ops);
    if (counts->gap[0])
        return;
    if (counts->by_status[STATUS_CLEAN] == 0 && counts->known == 0) {
        snprintf(counts->gap, sizeof counts->gap, "nothing was judged");
        return;
    }
    if (ops_any(unjudged))
        snprintf(counts->gap, sizeof counts->gap, "declined by the backend, and never judged:");
    FOR_OPS_IN (op, unjudged)
        append_name(counts->gap, sizeof counts->gap, ls_ops[op].name);
}

static int run_all(diff_state *diff) {
    if (diff->known_path && !(diff->known = findings_load_known(diff->known_path)))
        return STATUS_TROUBLE;
    if (!start_workers(diff) ||
        (diff->junit_path && !junit_open(&diff->report, diff->junit_path)) ||
        (diff->html_path && !html_open(&diff->page, diff->html_path)))
        return STATUS_TROUBLE;
    work_order order = order_for(&diff->options, COMMAND_CHECK, NULL, 0);
    if (diff->json)
        json_begin(&order, &diff->judges);
    for (int i = 0; i < diff->path_count; i++)
        diff->counts.ignored_files += find_sources(diff->paths[i], visit, diff);
    if (diff->status != STATUS_TROUBLE && !dims_were_used(&diff->given))
        diff->status = STATUS_TROUBLE;
    if (diff->status == STATUS_CLEAN)
        find_gap(&diff->counts);
    if (diff->counts.gap[0]) {
        complain(0, "%s", diff->counts.gap);
        diff->status = diff->status == STATUS_CLEAN ? STATUS_TROUBLE : diff->status;
    }
    if (diff->junit_path && !junit_close(&diff->report, &diff->counts))
        diff->status = STATUS_TROUBLE;
    if (diff->html_path && !html_close(&diff->page, &order, &diff->counts))
        diff->status = STATUS_TROUBLE;
    if (diff->json)
        json_end(&diff->counts, diff->status);
    else
        print_summary(diff);
    return diff->status;
}

int diff_main(int argc, char **argv) {
    static const struct argp parser = {option_list, parse, "CASE|MODEL.onnx|DIR...", help,
                                       .children = source_option_children};
    diff_state diff = {.options = default_run_options("fast")};
    argp_parse(&parser, argc, argv, 0, NULL, &diff);
    int status = run_all(&diff);
    panel_close(&diff.judges);
    json_decref(diff.known);
    free(diff.last_account);
    canaries_free(&diff.taken);
    bindings_free(&diff.given);
    return status;
}
