/* --input and --dim. */
#include "cli/options.h"
#include "cli/source.h"
#include "oracle/case/file.h"
#include "oracle/formats/data_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    OPTION_INPUT = 0x180,
    OPTION_DIM,
};

/* A regular file is mapped. Anything else, such as a pipe, is copied. */
static bool load_array(test_case *holder, const char *where, binding *input, case_error *error) {
    path real;
    struct stat status;
    if (realpath(where, real.text) && stat(real.text, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size > 0)
        return data_of_npy(holder, real.text, &input->shape, &input->data, error);
    size_t length;
    char *bytes = case_file_load(where, &length, error);
    bool is_read =
        bytes && data_copied_from_npy(holder, bytes, length, &input->shape, &input->data, error);
    free(bytes);
    return is_read;
}

static error_t parse(int key, char *argument, struct argp_state *state) {
    bindings *given = state->input;
    if (key != OPTION_INPUT && key != OPTION_DIM)
        return ARGP_ERR_UNKNOWN;
    bool is_input = key == OPTION_INPUT;
    char *equals = is_input ? strchr(argument, '=') : strrchr(argument, '=');
    if (!equals || equals == argument) {
        argp_error(state, "%s, not `%s`",
                   is_input ? "--input takes NAME=FILE.npy" : "--dim takes NAME=N", argument);
        return EINVAL;
    }
    *equals = '\0';
    if (binding_named(given, argument, is_input))
        argp_error(state, "`%s` is bound twice", argument);
    binding added = {argument, is_input};
    given->holder = given->holder ? given->holder : required(case_new());
    case_error error;
    if (is_input && !load_array(given->holder, equals + 1, &added, &error)) {
        complain(0, "%s: %s", equals + 1, error.message);
        exit(STATUS_TROUBLE);
    }
    if (!is_input)
        added.extent = (int64_t)parse_number("--dim", equals + 1, 0, LS_MAX_CELLS, state);
    given->items = required(reallocarray(given->items, given->count + 1, sizeof added));
    given->items[given->count++] = added;
    return 0;
}

static const struct argp_option option_list[] = {
    {"input", OPTION_INPUT, "NAME=FILE", 0,
     "Take that input's cells from an .npy file of its type; may be repeated", 0},
    {"dim", OPTION_DIM, "NAME=N", 0, "Bind a model's symbolic extent; may be repeated", 0},
    {0},
};

const struct argp binding_options = {.options = option_list, .parser = parse};

bool dims_were_used(const bindings *given) {
    for (size_t i = 0; i < given->count; i++)
        if (!given->items[i].is_input && !given->items[i].is_used)
            return complain_false(
                0, "--dim names `%s`, but no input has a symbolic extent of that name",
                given->items[i].name);
    return true;
}

void bindings_free(bindings *given) {
    case_free(given->holder);
    free(given->items);
}
