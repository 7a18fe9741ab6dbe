/* oracle convert */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/result.h"
#include "cli/source.h"
#include "oracle/case/instance.h"
#include "oracle/case/write.h"
#include "oracle/formats/data_files.h"
#include "oracle/formats/onnx/data_set.h"
#include "oracle/formats/onnx/export.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct convert_state {
    bindings given;
    const char *in, *out;
} convert_state;

static const char help[] =
    "Convert between a case and an ONNX model, by OUT's extension: .case or .onnx. An OUT that "
    "ends "
    "with / becomes an ONNX test folder, with the case's data and the reference's outputs. IN may "
    "be "
    "any of the three.\v"
    "A model keeps its inputs' data in its metadata, so converting it back loses none. Pins are "
    "not "
    "converted. `sum` and `matches` have no faithful form in ONNX, and are refused.\n\n"
    "Examples:\n"
    "  oracle convert model.onnx model.case --dim batch=8\n"
    "  oracle convert findings/max-nan-lost/repro.case for-upstream/";

static bool is_for_folder(const char *out) {
    return out[0] && out[strlen(out) - 1] == '/';
}

static error_t parse(int key, char *argument, struct argp_state *state) {
    convert_state *convert = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &convert->given;
    } else if (key == ARGP_KEY_ARG && state->arg_num < 2) {
        *(state->arg_num == 0 ? &convert->in : &convert->out) = argument;
    } else if (key != ARGP_KEY_END) {
        return ARGP_ERR_UNKNOWN;
    } else if (!convert->out) {
        argp_error(state, "name IN and OUT");
    } else if (!has_extension(convert->out, ".case") && !has_extension(convert->out, ".onnx") &&
               !is_for_folder(convert->out)) {
        argp_error(state, "OUT must end with .case or .onnx, or with / for a test folder");
    }
    return 0;
}

/* Writes the bytes to `where`, and frees them. */
static bool deliver(const char *where, char *bytes, size_t length) {
    bool written = bytes && (file_deliver(where, bytes, length) ||
                             complain_false(errno, "cannot write %s", where));
    free(bytes);
    return written;
}

static char *export_or_complain(const source *s, size_t *length) {
    case_error error;
    char *bytes = onnx_export(s->c, true, length, &error);
    if (!bytes) {
        case_result result = {.path = s->path};
        verdict_from_case_error(&result.ruling.verdict, &error);
        result_print(&result, stderr);
    }
    return bytes;
}

static bool save_data_set(const test_case *c, const output_list *outputs, const char *where) {
    instance built;
    require(instance_open(&built, c) && instance_load(&built, 0));
    bool saved = folder_make(where);
    for (size_t id = 0, count = 0; saved && id < c->node_count; id++)
        if (ls_op_is_bound(c->nodes[id].op))
            saved = data_set_save(where, "input", count++, c->nodes[id].name, built.sources[id]);
    for (size_t i = 0; saved && i < outputs->count; i++)
        saved = data_set_save(where, "output", i, c->nodes[c->outputs.items[i]].name,
                              outputs->items[i]);
    if (!saved)
        complain(errno, "cannot write in %s", where);
    instance_close(&built);
    return saved;
}

static bool write_test_folder(const source *s, const char *folder) {
    listing present = folder_list(folder);
    bool is_empty = present.count == 0;
    listing_free(&present);
    if (!is_empty)
        return complain_false(0, "%s is not empty", folder);
    size_t length;
    char *model = export_or_complain(s, &length);
    if (!model)
        return false;

    static worker runner;
    work_order order = source_order(s, reference_options(), COMMAND_EVALUATE);
    case_result result = {.path = s->path, .ruling.judge = &runner};
    output_list outputs = {0};
    worker_run(&runner, &order, &outputs, &result.ruling.verdict);
    bool saved = result_status(&result) == STATUS_CLEAN;
    if (!saved)
        result_print(&result, stderr);
    saved = saved && save_data_set(s->c, &outputs, path_of("%stest_data_set_0", folder).text);
    worker_stop(&runner);
    output_list_free(&outputs);
    if (saved)
        return deliver(path_of("%smodel.onnx", folder).text, model, length);
    free(model);
    return false;
}

static bool convert_source(const source *s, const char *out) {
    path real[2];
    if (realpath(s->path, real[0].text) && realpath(out, real[1].text) &&
        strcmp(real[0].text, real[1].text) == 0)
        return complain_false(0, "IN and OUT are the same");
    if (!source_spares_data(s, is_for_folder(out) ? path_of("%smodel.onnx", out).text : out))
        return false;
    if (is_for_folder(out))
        return write_test_folder(s, out);
    case_error error;
    if (!has_extension(out, ".onnx") && !files_detach(s->c, out, &error))
        return complain_false(0, "%s", error.message);
    size_t length = 0;
    char *bytes = has_extension(out, ".onnx")
                      ? export_or_complain(s, &length)
                      : required(case_write(s->c, style_for(s->c, READABLE_WORDS), &length));
    return deliver(out, bytes, length);
}

int convert_main(int argc, char **argv) {
    static const struct argp_child children[] = {{.argp = &binding_options}, {0}};
    static const struct argp parser = {NULL, parse, "IN OUT", help, .children = children};
    convert_state convert = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &convert);
    source s;
    bool done = source_open_case(&s, convert.in, &convert.given) && convert_source(&s, convert.out);
    source_close(&s);
    bindings_free(&convert.given);
    return done ? STATUS_CLEAN : STATUS_TROUBLE;
}
