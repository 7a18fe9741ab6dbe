/* The options of every command that runs cases. */
#pragma once

#include "cli/choice.h"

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

/* For a command's argp `children`; the second has --sanitizer too. Each child's input is the same
 * run_options, which starts with the command's defaults. */
extern const struct argp_child run_option_children[], worker_option_children[];

/* The same with --input and --dim, whose input is the third. */
extern const struct argp_child source_option_children[];

run_options default_run_options(const char *backend_name);

/* For a command that takes none of these options, and runs the reference. */
const run_options *reference_options(void);

/* The rest of the parser of a command that takes exactly one argument. */
error_t parse_one_path(int key, const char *argument, struct argp_state *state, const char **where,
                       const char *what);

/* These end the command unless the text is what they take. */
uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
                      struct argp_state *state);
double parse_time(const char *option, const char *text, struct argp_state *state);

/* As panel_open takes them. */
unsigned workers_for(const run_options *options, unsigned otherwise);

work_order order_for(const run_options *options, command what, const char *text, size_t length);
