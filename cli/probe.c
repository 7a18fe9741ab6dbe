/* oracle probe */
#include "oracle/probe/probe.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/shared/state.h"
#include "fuzz/targets/target.h"
#include "oracle/probe/accumulator.h"
#include "oracle/support/printable.h"
#include "oracle/support/text_buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_TIME = 0x200,
    OPTION_CASES,
    DEFAULT_SECONDS = 60,
};

typedef struct probe_state {
    run_options options;
    const char *out, *cases;
    double seconds;
} probe_state;

/* Single ops come first, so that a chain is not needed to explain what one op does. */
static char *generated_case(const work_order *order, uint64_t number) {
    bool is_templated = has_template(order->terms);
    op_set excluded = is_templated ? NO_OPS : ops_lacked_by(order->info);
    static const fuzz_target *const singles[] = {&folds_target, &bits_target, &windows_target,
                                                 &bits_target};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    const fuzz_target *target = singles[number % (sizeof singles / sizeof *singles)];
    if (is_templated || number >= PROBE_CASES * 2 / 3 || !target_suits(target, excluded))
        target = &graph_target;
    profile wanted = profile_within(target->cases, order->info, order->terms, excluded);
    wanted.spoiled_percent = 0;
    return fresh_case(&wanted, number);
}

static const char help[] =
    "Measure which liberties a backend takes, and print a draft of its contract.\v"
    "The draft holds what a few thousand cases needed, so read it, and keep only what the backend "
    "is meant to do. Its bounds come from samples; `oracle sweep` tries every word. A failure that "
    "no liberty excuses is noted and not allowed, and makes the exit status 1. Its case is kept, "
    "for `oracle triage`.\n\n"
    "Example:\n"
    "  oracle probe --backend ./mine.so --out mine.contract";

static const struct argp_option option_list[] = {
    {"out", 'o', "FILE", 0, "Write the draft to FILE, which must be new, and not to stdout", 0},
    {"cases", OPTION_CASES, "DIR", 0,
     "Keep the cases that no liberty excuses in DIR (default: probe-cases)", 0},
    {"time", OPTION_TIME, "TIME", 0, "Take at most about this long (default: 1m)", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    probe_state *probing = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &probing->options;
    else if (key == OPTION_TIME)
        probing->seconds = parse_time("--time", argument, state);
    else if (key == OPTION_CASES && !argument[0])
        argp_error(state, "--cases takes a folder");
    else if (key == OPTION_CASES)
        probing->cases = argument;
    else if (key != 'o')
        return ARGP_ERR_UNKNOWN;
    else if (access(probing->out = argument, F_OK) == 0)
        argp_failure(state, STATUS_TROUBLE, 0, "%s exists, and a draft does not replace it",
                     argument);
    return 0;
}

static void write_accumulators(FILE *out, const probe_result *result) {
    FOR_EACH_TYPE (type) {
        FOR_OPS_IN (op, result->sums_measured[type]) {
            ls_type found = accumulator_in(&result->taken, op, type);
            fprintf(out, "# %s of %s accumulates in %s%s.\n", ls_ops[op].name, ls_types[type].name,
                    ls_types[found].name, found == LS_F32 ? " or wider" : "");
        }
    }
}

static char *write_draft(const backend_info *info, const probe_result *result, size_t *length) {
    text_buffer written;
    require(text_open(&written));
    char *version = printable(info->version);
    fprintf(
        written.out,
        "contract %d\n# The liberties that %s%s%.*s took in %zu cases; %zu more were declined.\n",
        contract_format_of(&result->taken), info->name, version[0] ? " " : "",
        (int)strcspn(version, "\n"), version, result->judged, result->declined);
    free(version);
    write_accumulators(written.out, result);
    contract_write(written.out, &result->taken, "\n");
    fputs(contract_is_strict(&result->taken) ? "# It took none.\n" : "\n", written.out);
    if (result->unexcused > 0)
        fprintf(written.out,
                "\n# No liberty excuses %zu of the cases; `oracle triage` will reduce them.\n",
                result->unexcused);
    const char *note;
    json_t *name;
    json_object_foreach(result->notes, note, name) {
        fprintf(written.out, "#   %s%s%s\n", note, json_string_length(name) > 0 ? ", as in " : "",
                json_string_value(name));
    }
    return required(text_close(&written, length));
}

static int deliver(const probe_state *probing, const probe_result *result) {
    if (result->judged == 0) {
        complain(0, "every case was declined, so nothing was judged");
        return STATUS_TROUBLE;
    }
    size_t length;
    char *written = write_draft(&probing->options.chosen.info, result, &length);
    bool is_unwritten = probing->out && !file_save(probing->out, written, length, true);
    if (is_unwritten)
        complain(errno, "cannot write %s, so the draft goes to stdout", probing->out);
    if (!probing->out || is_unwritten)
        fputs(written, stdout);
    free(written);
    if (result->unexcused > 0)
        complain(0, "no liberty excuses %zu of the cases, and %zu of those are kept in %s",
                 result->unexcused, result->unexcused - result->unsaved, probing->cases);
    if (is_unwritten || result->unsaved > 0)
        return STATUS_TROUBLE;
    return result->unexcused > 0 ? STATUS_FINDING : STATUS_CLEAN;
}

int probe_main(int argc, char **argv) {
    static const struct argp parser = {option_list, parse, NULL, help,
                                       .children = run_option_children};
    probe_state probing = {default_run_options("fast"), .cases = "probe-cases",
                           .seconds = DEFAULT_SECONDS};
    argp_parse(&parser, argc, argv, 0, NULL, &probing);
    probe_result result;
    int status = probe_backend(order_for(&probing.options, COMMAND_CHECK, NULL, 0), generated_case,
                               probing.seconds, probing.cases, &result)
                     ? deliver(&probing, &result)
                     : STATUS_TROUBLE;
    json_decref(result.notes);
    return status;
}
