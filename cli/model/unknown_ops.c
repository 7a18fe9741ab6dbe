#include "cli/model/unknown_ops.h"

#include "oracle/case/write.h"
#include "oracle/formats/onnx/origin/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* Whether a node is supported may show only once the results before it are known. */
    MOST_BACKEND_RUNS = 64,
};

void unknown_ops_clear(unknown_ops *u) {
    trust_close(&u->trusted);
    if (u->results_file > 0)
        close(u->results_file);
    u->results_file = 0;
}

/* A case of the inputs alone, which borrows from the import. */
static test_case *case_of_inputs(const test_case *unfinished) {
    test_case *c = required(case_new());
    for (size_t id = 0; unfinished && id < unfinished->node_count; id++)
        if (ls_op_is_bound(unfinished->nodes[id].op) && unfinished->nodes[id].name)
            required(case_add_node(c, &unfinished->nodes[id]));
    if (c->node_count == 0)
        required(
            case_add_node(c, &(case_node){.name = "_", .op = LS_OP_INPUT, .data.kind = DATA_IOTA}));
    require(case_list_append(c, &c->outputs, 0));
    return c;
}

/* The model that gives the trusted results, on the inputs of the failed import; or NULL. */
static onnx_origin *origin_of_results(unknown_ops *u, const traced_import *failed,
                                      const onnx_surroundings *around, case_error *error) {
    size_t length;
    char *bytes = model_of_trusted_results(&u->trusted, &length);
    onnx_origin *o = origin_open(around->file, bytes, length, error);
    free(bytes);
    for (size_t i = 0; o && i < o->value_count; i++) {
        const origin_value *known = origin_value_named(failed->origin, o->values[i].name);
        o->values[i].is_bound = known && known->is_bound;
        if (o->values[i].is_bound)
            origin_bind(o, known->name, known->case_name, &known->shape);
    }
    if (!o || settle_inputs(o, around))
        return o;
    origin_free(o);
    case_error_set(error, CASE_UNSUPPORTED, "an input has no data");
    return NULL;
}

static bool run_backend(unknown_ops *u, const onnx_origin *o, const test_case *inputs,
                        const char *file, case_error *error) {
    work_order order = u->order;
    char *text =
        required(case_write(inputs, style_for(inputs, READABLE_WORDS), &order.text_length));
    order.command = COMMAND_SAVE_RESULTS;
    order.text = order.origin.text = text;
    order.has_files = case_names_files(inputs);
    order.origin.bytes = origin_encode(o, &order.origin.length);
    order.folder = file;
    verdict v;
    worker_run(u->runner, &order, NULL, &v);
    free(order.origin.bytes);
    free(text);
    return v.outcome == OUTCOME_OK || case_fail(error, CASE_UNSUPPORTED, "%.400s", v.message);
}

/* The file has no name of its own, so that nothing is left behind however the command ends. */
static bool fetch_results(unknown_ops *u, const traced_import *failed,
                          const onnx_surroundings *around, case_error *error) {
    if (u->results_file <= 0 && (u->results_file = memfd_create("results", MFD_CLOEXEC)) < 0)
        return case_fail(error, CASE_LIMIT, "%s", strerror(errno));
    path file = path_of("/proc/%d/fd/%d", (int)getpid(), u->results_file);
    onnx_origin *o = origin_of_results(u, failed, around, error);
    test_case *inputs = case_of_inputs(failed->listener.unfinished);
    bool is_done =
        o && (u->trusted.results.count == 0 || (run_backend(u, o, inputs, file.text, error) &&
                                                trust_read_results(&u->trusted, file.text, error)));
    case_free(inputs);
    origin_free(o);
    return is_done;
}

static void trust_unsupported_nodes(trust *trusted, const traced_import *failed) {
    const onnx_origin *o = failed->origin;
    for (size_t i = 0; o && i < o->value_count; i++)
        if (o->values[i].producer >= 0 && failed->is_unsupported[o->values[i].producer])
            trust_producer_of(trusted, o->values[i].name);
}

/* `rest` stays empty if no node is left. */
static bool import_rest(const unknown_ops *u, const onnx_surroundings *around, traced_import *rest,
                        case_error *error) {
    const bindings *given = &around->given;
    onnx_surroundings more = *around;
    more.given.items =
        required(calloc(given->count + u->trusted.results.count + 1, sizeof(binding)));
    for (size_t i = 0; i < given->count; i++)
        more.given.items[i] = given->items[i];
    size_t length;
    char *bytes = model_without_trusted(&u->trusted, u->has_fixed_shapes, &more.given, &length);
    traced_import_close(rest);
    bool is_done = !bytes || traced_import_run(rest, bytes, length, &more, error);
    free(bytes);
    free(more.given.items);
    return is_done;
}

static bool add_reason(case_error *error, const char *reason, const char *detail) {
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, "; %s%.400s", reason, detail);
    return false;
}

bool import_around_unknown_ops(unknown_ops *u, const traced_import *failed,
                               const onnx_surroundings *around, traced_import *rest,
                               case_error *error) {
    trust *trusted = &u->trusted;
    trust_open(trusted, failed->origin);
    trust_unsupported_nodes(trusted, failed);
    case_error latest = *error;
    size_t fetched = 0; /* How many nodes were trusted when the backend last ran. */
    for (int run = 0; run < MOST_BACKEND_RUNS; run++) {
        if (trusted->count == fetched) {
            *error = latest;
            return false;
        }
        fetched = trusted->count;
        if (!fetch_results(u, failed, around, &latest))
            return add_reason(error, "nor does the backend give the results: ", latest.message);
        if (trusted->count > fetched)
            continue;
        if (import_rest(u, around, rest, &latest))
            return (rest->c && ops_any(case_ops(rest->c))) ||
                   add_reason(error, "the model has no other node to judge", "");
        trust_unsupported_nodes(trusted, rest);
    }
    return add_reason(error, "too many other nodes depend on that", "");
}
