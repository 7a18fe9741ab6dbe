/* The options of every command that runs cases. */
#pragma once

#include "oracle/choice/choice.h"

#include <argp.h>

enum {
    MOST_JOBS = 1024,
};

typedef struct run_options {
    choice chosen; /* complete once the arguments are parsed */
    bool has_sanitizer, has_timeout;
    sanitizer sanitizer;
    double timeout;    /* seconds */
    double max_memory; /* bytes */
} run_options;

/*
 * These go in a command's argp `children`; the second has --sanitizer too. Each child's input is
 * the same run_options, which starts with the command's defaults.
 */
extern const struct argp_child run_option_children[], worker_option_children[];

/*
 * As worker_option_children, plus a third child for --input and --dim, whose input is a `bindings`.
 */
extern const struct argp_child source_option_children[];

run_options default_run_options(const char *backend_name);

/* The options for running the reference, for a command that takes none of these options. */
const run_options *reference_options(void);

/* Handles the remaining argp keys for a command that takes exactly one path. */
error_t parse_one_path(int key, const char *argument, struct argp_state *state, const char **where,
                       const char *what);

/* These parse an option's argument, and end the command with a usage error if it is invalid. */
uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
                      struct argp_state *state);
double parse_time(const char *option, const char *text, struct argp_state *state);

/*
 * The workers to use, as a mask for panel_open: the one that --sanitizer names, or else those of
 * `otherwise` that the backend has builds for.
 */
unsigned workers_for(const run_options *options, unsigned otherwise);

work_order order_for(const run_options *options, command what, const char *text, size_t length);
