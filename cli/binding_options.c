/* --input and --dim. */
#include "cli/options.h"
#include "cli/source.h"
#include "oracle/case/file.h"
#include "oracle/formats/npy.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPTION_INPUT = 0x180,
    OPTION_DIM,
};

static ls_tensor *load_array(const char *where) {
    case_error error;
    size_t length;
    char *bytes = case_file_load(where, &length, &error);
    ls_tensor *array = bytes ? npy_read(bytes, length, &error) : NULL;
    free(bytes);
    if (!array) {
        complain(0, "%s: %s", where, error.message);
        exit(STATUS_TROUBLE);
    }
    return array;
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
    binding added = {argument};
    if (is_input)
        added.cells = load_array(equals + 1);
    else
        added.extent = (int64_t)parse_number("--dim", equals + 1, 0, LS_MAX_CELLS, state);
    given->items = required(reallocarray(given->items, given->count + 1, sizeof added));
    given->items[given->count++] = added;
    return 0;
}

static const struct argp_option option_list[] = {
    {"input", OPTION_INPUT, "NAME=FILE", 0,
     "Take that input's cells from a float32 .npy file; may be repeated", 0},
    {"dim", OPTION_DIM, "NAME=N", 0, "Bind a model's symbolic extent; may be repeated", 0},
    {0},
};

const struct argp binding_options = {.options = option_list, .parser = parse};

bool dims_were_used(const bindings *given) {
    for (size_t i = 0; i < given->count; i++)
        if (!given->items[i].cells && !given->items[i].is_used)
            return complain_false(
                0, "--dim names `%s`, but no input has a symbolic extent of that name",
                given->items[i].name);
    return true;
}

void bindings_free(bindings *given) {
    for (size_t i = 0; i < given->count; i++)
        ls_tensor_free(given->items[i].cells);
    free(given->items);
}
