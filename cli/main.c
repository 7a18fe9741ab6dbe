/* The `oracle` command: picks the subcommand. */
#include "cli/commands.h"
#include "oracle/backends/openmp.h"
#include "oracle/check/verdict.h"

#include <argp.h>
#include <errno.h>
#include <error.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct subcommand {
    const char *name;
    char *title;
    int (*run)(int argc, char **argv);
} subcommand;

static const subcommand subcommands[] = {
    {"diff", "oracle diff", diff_main},
    {"eval", "oracle eval", eval_main},
    {"convert", "oracle convert", convert_main},
    {"sweep", "oracle sweep", sweep_main},
    {"fuzz", "oracle fuzz", fuzz_main},
    {"reduce", "oracle reduce", reduce_main},
    {"triage", "oracle triage", triage_main},
    {"promote", "oracle promote", promote_main},
    {"minimize", "oracle minimize", minimize_main},
    {"minimise", "oracle minimise", minimize_main},
    {"merge", "oracle merge", merge_main},
    {"plugin", "oracle plugin", plugin_main},
    {"probe", "oracle probe", probe_main},
    {"bench", "oracle bench", bench_main},
    {"backends", "oracle backends", backends_main},
};

static const char help[] =
    "Differential testing of tensor runtimes.\n\n"
    "Commands:\n"
    "  diff       Run cases on the reference and on a backend, and compare them\n"
    "  eval       Print a case's outputs, or pin them in the case\n"
    "  convert    Turn a case into an ONNX model, or a model into a case\n"
    "  sweep      Run an op over all words of a type\n"
    "  fuzz       Run a campaign, and keep one small case for each bug\n"
    "  reduce     Make a failing case small\n"
    "  triage     Turn crash files from anywhere into findings\n"
    "  promote    Add a finding to a regression corpus\n"
    "  minimize   Drop the cases that add no coverage to a corpus\n"
    "  merge      Join campaigns into one\n"
    "  plugin     Build your own kernels into a backend\n"
    "  probe      Measure a backend's liberties, and draft its contract\n"
    "  bench      Time cases on several backends, side by side\n"
    "  backends   List what --backend can name\v"
    "Example:\n"
    "  oracle diff corpus\n\n"
    "`oracle COMMAND --help` describes a command. The exit status is 0 when all agrees, 1 for a "
    "finding and 2 for trouble.";

static const struct argp_option option_list[] = {
    {"version", 'V', NULL, 0, "Print the version", -1},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    if (key == 'V') {
        puts("oracle (Lockstep) " LOCKSTEP_VERSION);
        exit(STATUS_CLEAN);
    }
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a command");
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    for (size_t i = 0; i < sizeof subcommands / sizeof *subcommands; i++) {
        if (strcmp(argument, subcommands[i].name) != 0)
            continue;
        char **rest = &state->argv[state->next - 1];
        rest[0] = program_invocation_name = subcommands[i].title;
        *(int *)state->input = subcommands[i].run(state->argc - state->next + 1, rest);
        state->next = state->argc;
        return 0;
    }
    argp_error(state, "there is no command `%s`", argument);
    return EINVAL;
}

int main(int argc, char **argv) {
    static const struct argp parser = {option_list, parse, .args_doc = "COMMAND [ARG...]",
                                       .doc = help};
    openmp_unbind();
    argp_err_exit_status = STATUS_TROUBLE;
    int status = STATUS_TROUBLE;
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &status);
    if (fflush(stdout) != 0 || ferror(stdout))
        error(STATUS_TROUBLE, errno, "cannot write the output");
    return status;
}
