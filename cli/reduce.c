/* oracle reduce */
#include "triage/reduce/reduce.h"
#include "cli/commands.h"
#include "cli/model/names.h"
#include "cli/model/runs.h"
#include "cli/options.h"
#include "cli/result.h"
#include "cli/source.h"
#include "oracle/case/write.h"
#include "oracle/check/record.h"
#include "oracle/formats/data_files.h"
#include "oracle/support/files.h"
#include "triage/command.h"
#include "triage/describe.h"
#include "triage/signature.h"
#include "triage/sizes.h"
#include "triage/upstream/upstream.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_CHECK = 0x200,
    OPTION_TIME,
    OPTION_REPRODUCER,
    DEFAULT_SECONDS = 600,
};

/* Where the script for the reduced case goes, if the reproducer has a model's own nodes. */
#define REDUCED_FOLDER "reduced"

typedef struct reduce_state {
    run_options options;
    const char *path, *out, *check, *reproducer;
    bool lacks_reproducer;
    bool has_own_reproducer; /* That of a model's own nodes is written. */
    panel judges;
    double seconds;
    bindings given;
} reduce_state;

static const char help[] =
    "Shrink a case's nodes, ranks, extents, values and schedule while it fails in the same way on "
    "a "
    "backend (default: fast), and print the result. CASE is left as it is.\v"
    "With --check, the test is a shell command that must keep the exit status it gives on CASE, so "
    "either 0 or a failure may mean \"still there\". It gets a candidate's path in place of {}, or "
    "as its last argument. The exit status is 0 once there is a result, and 2 otherwise, as when "
    "CASE does not fail.\n\n"
    "Examples:\n"
    "  oracle reduce crash-4f1c --backend faulty:tail-13 > small.case\n"
    "  oracle reduce big.case --check './my-runner {} | grep -q nan' -o small.case";

static const struct argp_option option_list[] = {
    {"out", 'o', "FILE", 0, "Write the result to FILE, not to stdout", 0},
    {"check", OPTION_CHECK, "CMD", 0, "Let a shell command be the test", 0},
    {"reproducer", OPTION_REPRODUCER, "DIR", 0,
     "Also write DIR/upstream.md, a report for the runtime's maintainers, and for an adapter "
     "DIR/repro.py, which runs without Lockstep",
     0},
    {"time", OPTION_TIME, "TIME", 0, "Settle for the best so far after this long (default: 10m)",
     0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    reduce_state *reduction = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &reduction->options;
        state->child_inputs[2] = &reduction->given;
        return 0;
    case 'o':
        reduction->out = argument;
        return 0;
    case OPTION_CHECK:
        reduction->check = argument;
        return 0;
    case OPTION_REPRODUCER:
        reduction->reproducer = argument;
        return 0;
    case ARGP_KEY_SUCCESS:
        if (reduction->reproducer && reduction->check)
            argp_error(state, "--reproducer needs a --backend, and no --check");
        return 0;
    case OPTION_TIME:
        reduction->seconds = parse_time("--time", argument, state);
        return 0;
    default:
        return parse_one_path(key, argument, state, &reduction->path, "case");
    }
}

static bool outputs_are_free(const reduce_state *reduction, const source *s) {
    static const char *const names[] = {"repro.py", "repro.log",     "model.onnx",
                                        "data.npz", UPSTREAM_REPORT, REDUCED_FOLDER};
    for (size_t i = 0; reduction->reproducer && i < sizeof names / sizeof *names; i++) {
        path file = path_of("%s/%s", reduction->reproducer, names[i]);
        if (access(file.text, F_OK) == 0)
            return complain_false(0, "%s exists; give --reproducer a new folder", file.text);
    }
    if (reduction->out && has_extension(reduction->out, ".onnx"))
        return complain_false(0, "--out takes a case; `oracle convert` can then make it a model");
    return !reduction->out || source_spares_data(s, reduction->out);
}

/* The script comes first, since trying switches ends the session that a model's failure may need.
 */
static bool write_for_upstream(witness *w, const char *text, const char *folder) {
    if (!folder_make(folder))
        return complain_false(errno, "cannot make %s", folder);
    bool is_written = upstream_write_script(w, text, folder);
    if (is_written && w->order.info->supports.is_remote &&
        access(path_of("%s/repro.py", folder).text, F_OK) != 0)
        is_written = complain_false(0, "the adapter has no source(), so there is no repro.py");
    json_t *record = describe_briefly(w, text);
    if (text_at(record, "culprit")[0])
        fprintf(stderr, "it passes without %s\n", text_at(record, "culprit"));
    is_written &= upstream_write_report(w, text, record, folder);
    json_decref(record);
    return is_written;
}

static char *shrink(reduce_state *reduction, witness *w, const source *s, double deadline) {
    reduce_until_interrupted();
    char *reduced = witness_reduce(w, s->text, s->length, deadline - seconds_now());
    if (w->seen.verdict.outcome == OUTCOME_HANG && !witness_confirm(w, reduced)) {
        complain(0, "what was left is only slow, so the case stays as it is");
        free(reduced);
        reduced = required(strdup(s->text));
    } else if (w->is_unfinished) {
        complain(0, "stopped early; this is the smallest case so far");
    } else {
        fprintf(stderr, "%s\n",
                signature_with_sizes(w, reduced, measure_sizes(w, reduced, NULL).phrase).title);
    }
    if (w->seen.verdict.is_estimated && !w->is_unfinished)
        fputs("the failure is still estimated, and not proved\n", stderr);
    if (reduction->reproducer) {
        path folder = path_of(reduction->has_own_reproducer ? "%s/" REDUCED_FOLDER : "%s",
                              reduction->reproducer);
        reduction->lacks_reproducer = !write_for_upstream(w, reduced, folder.text);
    }
    return reduced;
}

/* Writes the model's own nodes that fail, and then seeks the failure in Lockstep's export, since
 * only that can shrink. */
static bool fails_as_exported(reduce_state *reduction, witness *w, const source *s) {
    case_result found = {reduction->path, w->seen};
    use_model_names(s, true, &found);
    char *headline = ruling_headline(&found.ruling);
    fprintf(stderr, "%s\n", headline);
    free(headline);
    reduction->has_own_reproducer =
        reduction->reproducer && write_for_upstream(w, s->text, reduction->reproducer);
    w->order.origin = (encoded_origin){0};
    if (witness_find(w, s->text, s->length, FIND_ROUNDS))
        return true;
    complain(0, "only the model's own nodes fail, so no case can show it; %s",
             reduction->has_own_reproducer ? "the reproducer has those nodes"
                                           : "--reproducer DIR writes those nodes");
    return false;
}

/* Returns NULL, and says nothing, if the source `agrees`. */
static char *reduce_on_backend(reduce_state *reduction, const source *s, bool *agrees) {
    witness w = {&reduction->judges, source_order(s, &reduction->options, COMMAND_CHECK),
                 .is_hurried = true};
    double deadline = seconds_now() + reduction->seconds;
    bool fails = witness_find(&w, s->text, s->length, FIND_ROUNDS);
    *agrees = w.seen.verdict.outcome == OUTCOME_OK;
    if (!fails && !*agrees)
        result_print(&(case_result){reduction->path, w.seen}, stderr);
    if (!fails || (sends_original(&w.order) && !fails_as_exported(reduction, &w, s)))
        return NULL;
    return shrink(reduction, &w, s, deadline);
}

/* Replaces the text by one that names no file outside the folder that it will be in. */
static bool detach(test_case *c, const char *out, char **reduced) {
    case_error error;
    if (!case_names_files(c))
        return true;
    if (!files_detach(c, out, &error))
        return complain_false(0, "the result is not written: %s", error.message);
    free(*reduced);
    *reduced = required(case_write(c, style_for(c, READABLE_WORDS), &(size_t){0}));
    return true;
}

static int deliver(const reduce_state *reduction, const test_case *old, char **text) {
    case_error error;
    test_case *c = required(case_decode_mapped(*text, strlen(*text), true, &error));
    case_size before = size_of_case(old);
    case_size after = size_of_case(c);
    bool is_detached = detach(c, reduction->out, text);
    case_free(c);
    if (!is_detached)
        return STATUS_TROUBLE;
    const char *reduced = *text;
    fprintf(stderr,
            "op nodes: %zu -> %zu; cells in the largest tensor: %" PRId64 " -> %" PRId64 "\n",
            before.op_nodes, after.op_nodes, before.written_cells, after.written_cells);
    const char *out = reduction->out;
    if (out && file_deliver(out, reduced, strlen(reduced)))
        return STATUS_CLEAN;
    if (out)
        complain(errno, "cannot write %s, so the result goes to stdout", out);
    fputs(reduced, stdout);
    return out ? STATUS_TROUBLE : STATUS_CLEAN;
}

static int reduce_source(reduce_state *reduction, const source *s, bool *agrees) {
    *agrees = false;
    if (!outputs_are_free(reduction, s))
        return STATUS_TROUBLE;
    char *reduced = NULL;
    case_error error;
    if (!reduction->check)
        reduced = reduce_on_backend(reduction, s, agrees);
    else if (files_detach(s->c, NULL, &error))
        reduced = reduce_by_command(s->c, reduction->check, reduction->options.timeout,
                                    reduction->options.max_memory, reduction->seconds);
    else
        complain(0, "--check takes no case with over %d cells in files", CASE_MAX_LISTED);
    if (!reduced)
        return reduction->has_own_reproducer && !reduction->out ? STATUS_CLEAN : STATUS_TROUBLE;
    int status = deliver(reduction, s->c, &reduced);
    free(reduced);
    return reduction->lacks_reproducer ? STATUS_TROUBLE : status;
}

static int reduce_case(reduce_state *reduction, bool *agrees) {
    source s;
    int status = source_open_case(&s, reduction->path, &reduction->given)
                     ? reduce_source(reduction, &s, agrees)
                     : STATUS_TROUBLE;
    source_close(&s);
    return status;
}

/* Takes the first size that fails. */
static int reduce_model(reduce_state *reduction, const char *where, bool *agrees) {
    case_result refused = {reduction->path};
    verdict *v = &refused.ruling.verdict;
    model_runs runs;
    source s;
    int status = STATUS_TROUBLE;
    bool goes_on =
        model_runs_open(&runs, where, &reduction->given, &reduction->judges.workers[SANITIZER_NONE],
                        &reduction->options, v);
    while (goes_on && model_runs_next(&runs, &s, v)) {
        if (dims_were_used(&reduction->given))
            status = reduce_source(reduction, &s, agrees);
        goes_on = *agrees;
        source_close(&s);
    }
    if (v->outcome != OUTCOME_OK)
        result_print(&refused, stderr);
    else if (!*agrees)
        write_failing_size(stderr, &runs.notes);
    model_runs_close(&runs);
    return status;
}

int reduce_main(int argc, char **argv) {
    static const struct argp parser = {option_list, parse, "CASE", help,
                                       .children = source_option_children};
    static reduce_state reduction = {.seconds = DEFAULT_SECONDS};
    reduction.options = default_run_options("fast");
    argp_parse(&parser, argc, argv, 0, NULL, &reduction);
    panel_open(&reduction.judges, workers_for(&reduction.options, PANEL_ALL));
    path chosen;
    bool is_model = !reduction.check && choose_data_set(reduction.path, &chosen, &(verdict){0}) &&
                    names_a_model(chosen.text);
    bool agrees = false;
    int status = is_model ? reduce_model(&reduction, chosen.text, &agrees)
                          : reduce_case(&reduction, &agrees);
    if (agrees)
        complain(0, "%s does not fail on %s, so there is nothing to reduce", reduction.path,
                 reduction.options.chosen.full_name.text);
    panel_close(&reduction.judges);
    bindings_free(&reduction.given);
    return status;
}
