#include "cli/options.h"

#include "cli/source.h"
#include "oracle/case/word_text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_BACKEND = 0x100,
    OPTION_CONTRACT,
    OPTION_WITHOUT,
    OPTION_TEMPLATE,
    OPTION_AGAINST,
    OPTION_PYTHON,
    OPTION_SANITIZER,
    OPTION_TIMEOUT,
    OPTION_MAX_MEMORY,
    OPTION_VALUES,
    DEFAULT_TIMEOUT = 60,
    COMPILING_TIMEOUT = 600,
};

typedef struct unit {
    const char *suffix;
    double scale;
} unit;

static const unit time_units[] = {{"", 1},     {"ms", 1e-3}, {"s", 1},     {"m", 60},
                                  {"min", 60}, {"h", 3600},  {"d", 86400}, {0}};

static const unit size_units[] = {
    {"", 1},         {"B", 1},       {"K", 0x1p10},   {"KB", 0x1p10},  {"KiB", 0x1p10},
    {"M", 0x1p20},   {"MB", 0x1p20}, {"MiB", 0x1p20}, {"G", 0x1p30},   {"GB", 0x1p30},
    {"GiB", 0x1p30}, {"T", 0x1p40},  {"TB", 0x1p40},  {"TiB", 0x1p40}, {0},
};

static const unit *unit_named(const unit *units, const char *text, size_t length) {
    while (units->suffix &&
           (strlen(units->suffix) != length || strncasecmp(text, units->suffix, length) != 0))
        units++;
    return units->suffix ? units : NULL;
}

/* A positive amount, or 0 if the text is not one. It may have several parts, as 1h30m has, if each
 * has a smaller unit than the last. */
static double parse_amount(const char *text, const unit *units) {
    double amount = 0;
    for (double last_scale = INFINITY; *text;) {
        char *suffix;
        double number = strtod(text, &suffix);
        bool has_number = suffix > text && number >= 0;
        suffix += strspn(suffix, " ");
        size_t length = strcspn(suffix, " .0123456789");
        const unit *found = unit_named(units, suffix, length);
        if (!has_number || !found || found->scale >= last_scale ||
            (length == 0 && (*suffix || isfinite(last_scale))))
            return 0;
        amount += number * found->scale;
        last_scale = found->scale;
        text = suffix + length + strspn(suffix + length, " ");
    }
    return amount < 1e18 ? amount : 0;
}

run_options default_run_options(const char *backend_name) {
    return (run_options){{backend_name},
                         .timeout = DEFAULT_TIMEOUT,
                         .max_memory =
                             (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 2};
}

const run_options *reference_options(void) {
    static run_options options;
    options = default_run_options("ref");
    if (!choice_resolve(&options.chosen, options.timeout))
        exit(STATUS_TROUBLE);
    return &options;
}

error_t parse_one_path(int key, const char *argument, struct argp_state *state, const char **where,
                       const char *what) {
    if (key == ARGP_KEY_NO_ARGS || (key == ARGP_KEY_ARG && *where))
        argp_error(state, "name one %s", what);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    *where = argument;
    return 0;
}

double parse_time(const char *option, const char *text, struct argp_state *state) {
    double seconds = parse_amount(text, time_units);
    if (seconds == 0)
        argp_error(state, "%s takes a time above 0, such as 30, 500ms, 8h or 1h30m, not `%s`",
                   option, text);
    return seconds;
}

uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
                      struct argp_state *state) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || errno || number < least || number > most)
        argp_error(state, "%s takes a whole number from %ju to %ju, not `%s`", option,
                   (uintmax_t)least, (uintmax_t)most, text);
    return number;
}

static void parse_sanitizer(run_options *options, const char *name, struct argp_state *state) {
    options->has_sanitizer = true;
    for (options->sanitizer = 0; options->sanitizer < SANITIZER_TOTAL; options->sanitizer++)
        if (strcasecmp(name, sanitizer_names[options->sanitizer]) == 0)
            break;
    if (options->sanitizer == SANITIZER_TOTAL)
        argp_error(state, "--sanitizer takes none, address or thread, not `%s`", name);
    else if (options->sanitizer != SANITIZER_NONE && !worker_is_built(options->sanitizer))
        argp_failure(state, STATUS_TROUBLE, 0,
                     "the %s worker is not built: this install lacks the sanitized builds, which "
                     "need clang and libomp. " HOW_TO_GET_SANITIZED_BUILDS,
                     sanitizer_names[options->sanitizer]);
}

static void parse_values(choice *chosen, const char *text, struct argp_state *state) {
    const char *colon = strchr(text, ':');
    check_terms *terms = &chosen->terms;
    if (!colon || colon == text || !colon[1] ||
        word_read(LS_F32, text, (size_t)(colon - text), &terms->least_value) ||
        word_read(LS_F32, colon + 1, strlen(colon + 1), &terms->most_value) ||
        !isless(terms->least_value, terms->most_value))
        argp_error(state, "--values takes LEAST:MOST, such as -1e4:1e4, not `%s`", text);
    chosen->values = text;
}

static error_t parse(int key, char *argument, struct argp_state *state) {
    run_options *options = state->input;
    switch (key) {
    case OPTION_BACKEND:
        options->chosen.backend = argument;
        return 0;
    case OPTION_CONTRACT:
        options->chosen.contract_name = argument;
        return 0;
    case OPTION_AGAINST:
        options->chosen.rival = argument;
        return 0;
    case OPTION_PYTHON:
        options->chosen.python = argument;
        return 0;
    case OPTION_WITHOUT:
        options->chosen.without = argument;
        return 0;
    case OPTION_TEMPLATE:
        options->chosen.template_path = argument;
        return 0;
    case OPTION_VALUES:
        parse_values(&options->chosen, argument, state);
        return 0;
    case OPTION_SANITIZER:
        parse_sanitizer(options, argument, state);
        return 0;
    case OPTION_TIMEOUT:
        options->has_timeout = true;
        options->timeout = parse_time("--timeout", argument, state);
        return 0;
    case OPTION_MAX_MEMORY:
        options->max_memory = parse_amount(argument, size_units);
        if (options->max_memory == 0)
            argp_error(state, "--max-memory takes a size above 0, such as 512M or 8G, not `%s`",
                       argument);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option option_list[] = {
    {"backend", OPTION_BACKEND, "NAME", 0,
     "The runtime to run: a plugin's .so, an adapter's .py, or one that `oracle backends` lists",
     0},
    {"contract", OPTION_CONTRACT, "NAME|FILE", 0,
     "The liberties that it may take, such as strict or ieee (default: the backend's own)", 0},
    {"without", OPTION_WITHOUT, "LIBERTY,...", 0, "Take these out of the contract", 0},
    {"against", OPTION_AGAINST, "NAME", 0,
     "Report only where this second backend and the first differ, and which of them is wrong", 0},
    {"python", OPTION_PYTHON, "PROGRAM", 0, PYTHON_HELP, 0},
    {"template", OPTION_TEMPLATE, "CASE", 0,
     "Run only this case's graph, with any extents and data", 0},
    {"values", OPTION_VALUES, "LEAST:MOST", 0,
     "Run only cases whose inputs are numbers in this range, such as -1e4:1e4", 0},
    {"timeout", OPTION_TIMEOUT, "TIME", 0,
     "The time that a case may take in a worker, such as 30, 500ms or 2m (default: 60 seconds, and "
     "more for a large model; in a campaign it is for one call of the backend, and 5; for a "
     "compiler, 10 minutes)",
     0},
    {"max-memory", OPTION_MAX_MEMORY, "SIZE", 0,
     "Refuse a case that needs more, such as 512M or 8G (default: half of the RAM)", 0},
    {0},
};

static const struct argp_option sanitizer_option[] = {
    {"sanitizer", OPTION_SANITIZER, "NAME", 0,
     "Use only this build of the worker: none, address (ASan and UBSan) or thread", 0},
    {0},
};

static error_t parse_and_resolve(int key, char *argument, struct argp_state *state) {
    run_options *options = state->input;
    if (key != ARGP_KEY_END)
        return parse(key, argument, state);
    if (!choice_resolve(&options->chosen, options->timeout))
        exit(STATUS_TROUBLE);
    if (options->chosen.info.supports.is_slow && !options->has_timeout)
        options->timeout = COMPILING_TIMEOUT;
    if (!(options->chosen.workers >> options->sanitizer & 1))
        argp_failure(state, STATUS_TROUBLE, 0, "%s has no build for --sanitizer %s",
                     options->chosen.info.name, sanitizer_names[options->sanitizer]);
    return 0;
}

static const struct argp parser = {.options = option_list, .parser = parse_and_resolve};
static const struct argp sanitizer_parser = {.options = sanitizer_option, .parser = parse};

const struct argp_child run_option_children[] = {{.argp = &parser}, {0}};
const struct argp_child worker_option_children[] = {
    {.argp = &parser}, {.argp = &sanitizer_parser}, {0}};
const struct argp_child source_option_children[] = {
    {.argp = &parser}, {.argp = &sanitizer_parser}, {.argp = &binding_options}, {0}};

work_order order_for(const run_options *options, command what, const char *text, size_t length) {
    const choice *chosen = &options->chosen;
    bool is_strict = contract_is_strict(&chosen->terms.liberties);
    return (work_order){what,
                        chosen->full_name.text,
                        options->max_memory,
                        options->timeout,
                        text,
                        length,
                        .info = &chosen->info,
                        .terms = &chosen->terms,
                        .contract_name = is_strict ? NULL : chosen->contract_title.text,
                        .replay_options = chosen->replay_options.text,
                        .template_path = chosen->template_path,
                        .workers = chosen->workers,
                        .timeout_grows = !options->has_timeout};
}

unsigned workers_for(const run_options *options, unsigned otherwise) {
    return options->has_sanitizer ? 1U << options->sanitizer : otherwise & options->chosen.workers;
}
