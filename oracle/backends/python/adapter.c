#include "oracle/backends/python/adapter.h"

#include "lib/tensor/error.h"
#include "oracle/backends/python/declaration.h"
#include "oracle/backends/python/request.h"
#include "oracle/case/edit.h"
#include "oracle/case/packed.h"
#include "oracle/case/spelling.h"
#include "oracle/formats/onnx/export.h"
#include "oracle/formats/onnx/origin/external.h"
#include "oracle/support/status.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The limit on the product of an empty tensor's nonzero extents, which runtimes multiply out. */
#define MOST_EMPTY_CELLS 0x1p24

/* The host tries up to two scripts, each in a new Python, and has as long again to write them. */
#define REPRODUCER_RUNS 3
#define SCRIPT_START_SECONDS 30

typedef struct adapter {
    backend base;
    support declared;
    switch_table switches;
    python_host *host;
    json_t *info; /* The adapter's description of itself. */
    bool wants_steps, wants_onnx, takes_external_data;
    char name[BACKEND_NAME_BYTES];
} adapter;

typedef struct adapter_program {
    const adapter *owner;
    const test_case *c;
    const ls_graph *graph;
    message model;
    origin_cut cut; /* If it has bytes, they are the model. */
} adapter_program;

path adapter_file(const char *name, const char **options) {
    const char *suffix = strstr(name, ".py:");
    size_t length = suffix ? (size_t)(suffix - name) + strlen(".py") : strlen(name);
    bool is_file = length > 3 && strncmp(name + length - 3, ".py", 3) == 0;
    length = is_file ? length : strcspn(name, ":");
    *options = name + length + (name[length] == ':');
    path file = path_of("%.*s", (int)length, name);
    if (is_file)
        return file;
    for (char *letter = file.text; *letter; letter++)
        *letter = (char)(isalnum((unsigned char)*letter) ? tolower((unsigned char)*letter) : '_');
    file = libexec_path(path_of("adapters/%s_adapter.py", file.text).text);
    return access(file.text, R_OK) == 0 ? file : (path){""};
}

static bool has_enormous_extents(const ls_graph *graph) {
    for (const ls_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        double cells = 1;
        for (int axis = 0; axis < node->shape.rank; axis++)
            cells *= fmax((double)node->shape.extents[axis], 1);
        if (cells > MOST_EMPTY_CELLS && ls_shape_count(&node->shape) == 0)
            return true;
    }
    return false;
}

static bool cut_model(adapter_program *program, case_error *why) {
    origin_cut *cut = &program->cut;
    if (!origin_cut_make(cut, program->c, program->graph))
        return case_fail(why, CASE_UNSUPPORTED, "the model cannot be cut there");
    if (!cut->file && !program->owner->takes_external_data) {
        char *linked = cut->bytes;
        cut->bytes = inline_external_data(linked, &cut->length, why);
        free(linked);
    }
    if (!cut->bytes)
        origin_cut_free(cut);
    program->model = (message){cut->bytes, cut->length};
    return cut->bytes != NULL;
}

static bool export_model(adapter_program *program, case_error *why) {
    message *model = &program->model;
    if (gets_original(&program->owner->base, program->c))
        return cut_model(program, why);
    test_case *c = case_copy(program->c);
    if (!(program->owner->declared.settings >> SETTING_OPSET & 1))
        case_drop_spellings(c);
    model->bytes = program->owner->takes_external_data ? onnx_export_linked(c, &model->length, why)
                                                       : onnx_export(c, false, &model->length, why);
    case_free(c);
    return model->bytes != NULL;
}

/* The graph is sent with the first run, which saves a round trip. */
static backend_status lower(const backend *self, const test_case *c, const ls_graph *graph,
                            void **lowered, ls_error *error) {
    adapter_program program = {(const adapter *)self, c, graph};
    case_error why = {.message = "an empty tensor has enormous extents"};
    if (has_enormous_extents(graph) ||
        (program.owner->wants_onnx && !export_model(&program, &why))) {
        return backend_fail(error, BACKEND_LEFT_OUT, "%.250s", why.message);
    }
    return backend_lowered(lowered,
                           memcpy(required(malloc(sizeof program)), &program, sizeof program));
}

static void release(void *lowered) {
    adapter_program *program = lowered;
    if (program->owner->host->program == program)
        program->owner->host->program = NULL;
    if (!program->cut.bytes)
        free(program->model.bytes);
    origin_cut_free(&program->cut);
    free(program);
}

/* `asked` needs its `call`, and any `folder`, `results_file` or other `model`. */
static backend_status ask(const adapter_program *program, python_request asked, message *reply,
                          ls_error *error) {
    python_host *host = program->owner->host;
    const backend_request *call = asked.call;
    asked.c = program->c;
    asked.graph = host->program == program && !asked.model.bytes ? NULL : program->graph;
    asked.model = asked.model.bytes ? asked.model : program->model;
    asked.cut = program->cut.bytes ? &program->cut : NULL;
    asked.lists_steps = program->owner->wants_steps && !asked.cut;
    asked.switched_off = &host->switched_off;
    message text;
    message payload;
    write_request(&asked, &text, &payload);
    host->program = program;
    backend_status status = host_ask(host, text, payload, call->patience, reply, error);
    if (call->log)
        call->log->starting_seconds = host->starting_seconds;
    free(text.bytes);
    free(payload.bytes);
    return status;
}

static backend_status time_in_host(const adapter_program *program, const backend_request *request,
                                   ls_error *error) {
    message reply;
    backend_status status = ask(program, (python_request){.call = request}, &reply, error);
    if (status == BACKEND_DONE) {
        memcpy(&request->watch->seconds, reply.bytes, sizeof request->watch->seconds);
        process_pause(&program->owner->host->child);
    }
    free(reply.bytes);
    return status;
}

/* The reply holds each output's packed cells. The rest of it is the rising places, counted through
 * all the outputs, of the cells that the host found unwritten. */
static void read_results(message reply, const backend_request *request) {
    const char *next = reply.bytes;
    for (size_t i = 0; i < request->output_count; i++) {
        ls_tensor *output = request->outputs[i];
        unpack_cells(output->shape.type, next, output->count, output->cells);
        next += packed_size(output->shape.type, output->count);
    }
    ls_tensor *const *output = request->outputs;
    for (int64_t place, start = 0; next < reply.bytes + reply.length; next += sizeof place) {
        memcpy(&place, next, sizeof place);
        while (place - start >= (*output)->count)
            start += (*output++)->count;
        (*output)->cells[place - start] = ls_cell_of(UNWRITTEN_WORD);
    }
}

static backend_status run(const void *lowered, const backend_request *request, ls_error *error) {
    const adapter_program *program = lowered;
    // Every op of an adapter takes the same.
    bool goes_backwards = program->owner->declared.of[LS_OP_INPUT].takes & LS_TAKES_STRIDES;
    if (request->where.arrangement == PLACED_BACKWARDS && !goes_backwards)
        return backend_fail(error, BACKEND_LEFT_OUT, "it does not take negative strides");
    if (request->watch)
        return time_in_host(program, request, error);
    message reply;
    backend_status status = ask(program, (python_request){.call = request}, &reply, error);
    if (status == BACKEND_DONE)
        read_results(reply, request);
    free(reply.bytes);
    return status;
}

static backend_status screen(const void *program, const backend_request *request, ls_error *error) {
    message reply;
    backend_status status =
        ask(program, (python_request){.call = request, .only_screens = true}, &reply, error);
    free(reply.bytes);
    return status;
}

/* A failure here is no bug of the runtime's, so it is only named. */
static char *features(const void *lowered, double patience) {
    const adapter_program *program = lowered;
    python_host *host = program->owner->host;
    if (host->program != program)
        return NULL;
    char request[] = "{\"features\":1}";
    message reply;
    ls_error error;
    if (host_ask(host, (message){request, strlen(request)}, (message){request, 0}, patience, &reply,
                 &error) == BACKEND_DONE)
        return reply.bytes;
    free(reply.bytes);
    return required(strdup(path_of(FEATURES_FAILED ": %s", error.message).text));
}

/* A reproducer's model holds its own data. */
static backend_status write_reproducer(const void *lowered, const backend_request *request,
                                       const char *folder, ls_error *error) {
    const adapter_program *program = lowered;
    message model = {NULL, program->cut.length};
    case_error why;
    if (program->cut.bytes && !program->cut.file &&
        !(model.bytes = inline_external_data(program->cut.bytes, &model.length, &why)))
        return backend_fail(error, BACKEND_LEFT_OUT, "%.250s", why.message);
    backend_request patient = *request;
    patient.patience = REPRODUCER_RUNS * (request->patience + SCRIPT_START_SECONDS);
    message reply;
    backend_status status =
        ask(program, (python_request){.model = model, .call = &patient, .folder = folder}, &reply,
            error);
    free(reply.bytes);
    free(model.bytes);
    return status;
}

static int64_t producer_of(const test_case *c, size_t id) {
    const origin_value *value = origin_value_of(c->origin, c->nodes[id].name);
    return value ? value->producer : -1;
}

static backend_status save_results(const void *program, const backend_request *request,
                                   const char *file, ls_error *error) {
    message reply;
    backend_status status =
        ask(program, (python_request){.call = request, .results_file = file}, &reply, error);
    free(reply.bytes);
    return status;
}

static void switch_off(const backend *self, const switch_set *off) {
    host_switch_off(((const adapter *)self)->host, self->switches, off);
}

/* The backend borrows strings from `info`. */
static bool declare(adapter *made, const json_t *info, case_error *error) {
    const char *options = made->host->options.text;
    made->wants_onnx = json_is_true(json_object_get(info, "onnx"));
    made->wants_steps = json_is_true(json_object_get(info, "steps"));
    made->takes_external_data = json_is_true(json_object_get(info, "external"));
    made->declared.takes_original = json_is_true(json_object_get(info, "original"));
    made->declared.is_remote = true;
    made->declared.is_slow = json_is_true(json_object_get(info, "slow"));
    snprintf(made->name, sizeof made->name, "%.48s%s%.900s", text_of(json_object_get(info, "name")),
             options[0] ? ":" : "", options);
    if (!read_declaration(info, &made->declared, error) ||
        !read_switches(info, &made->switches, error))
        return false;
    made->base = (backend){
        .name = made->name,
        // The host applies `inplace` and `threads`, so this process ignores them.
        .settings = made->declared.settings & ~(1U << SETTING_INPLACE | 1U << SETTING_THREADS),
        .contract_name = text_of(json_object_get(info, "contract")),
        .version = text_of(json_object_get(info, "version")),
        .supports = &made->declared,
        .variant_name = sole_variant,
        .lower = lower,
        .run = run,
        .release = release,
        .screen = screen,
        .features = json_is_true(json_object_get(info, "features")) ? features : NULL,
        .write_reproducer = write_reproducer,
        .save_results = save_results,
        .producer_of = producer_of,
        .platform = text_of(json_object_get(info, "platform")),
        .switches = &made->switches,
        .switch_off = switch_off,
    };
    return true;
}

backend *adapter_load(const char *name, case_error *error) {
    adapter *made = required(malloc(sizeof *made));
    *made = (adapter){.declared = support_start(), .host = required(calloc(1, sizeof *made->host))};
    const char *options;
    made->host->adapter = adapter_file(name, &options);
    made->host->options = path_of("%s", options);
    message reply;
    ls_error failure;
    bool is_started = host_start(made->host, &reply, &failure) == BACKEND_DONE;
    made->info = is_started ? json_loads(reply.bytes, 0, NULL) : NULL;
    free(reply.bytes);
    if (is_started && declare(made, made->info, error))
        return &made->base;
    if (is_started)
        process_stop(&made->host->child, 0);
    else
        case_error_set(error, CASE_UNREADABLE, "%s", failure.message);
    json_decref(made->info);
    free(made->host);
    free(made);
    return NULL;
}
