#include "cli/model/runs.h"

#include "oracle/formats/onnx/data_set.h"
#include "oracle/formats/onnx/outline.h"
#include "oracle/support/printable.h"

#include <stdlib.h>
#include <string.h>

bool model_runs_open(model_runs *m, const char *where, const bindings *given, worker *runner,
                     const run_options *options, verdict *v) {
    *m = (model_runs){where, model_file_of(where), .notes = notes_new()};
    m->around = (onnx_surroundings){m->file.text, is_data_set(where) ? where : NULL, *given};
    case_error error;
    m->outline = onnx_load_outline(m->file.text, &m->outline_length, &error);
    m->declared =
        m->outline ? origin_open(m->file.text, m->outline, m->outline_length, &error) : NULL;
    if (!m->declared) {
        verdict_from_case_error(v, &error);
        return false;
    }
    m->extent_count = list_open_extents(m->declared, &m->around, &m->extents);
    m->unknown = (unknown_ops){runner, order_for(options, COMMAND_SAVE_RESULTS, NULL, 0),
                               .has_fixed_shapes = m->extent_count == 0};
    m->around.is_for_own_nodes = m->unknown.order.info->supports.takes_original;
    return true;
}

void model_runs_close(model_runs *m) {
    unknown_ops_clear(&m->unknown);
    traced_import_close(&m->whole);
    origin_free(m->declared);
    free(m->outline);
    notes_free(&m->notes);
}

static json_t *json_of_text(const char *text) {
    char *safe = printable(text);
    json_t *made = required(json_string(safe));
    free(safe);
    return made;
}

static void note_trusted_nodes(model_runs *m) {
    const trust *trusted = &m->unknown.trusted;
    const onnx_origin *o = trusted->whole;
    // A later size may need fewer nodes trusted, and the report must not forget any.
    for (size_t place = 0; o && place < o->model->graph->n_node; place++) {
        const Onnx__NodeProto *node = o->model->graph->node[place];
        if (!trusted->is_trusted[place])
            continue;
        const char *family = onnx_text(node->domain);
        path op = path_of("%.200s%s%.200s", family, family[0] ? "." : "", onnx_text(node->op_type));
        json_object_set_new(m->notes.trusted, path_of("%zu", place).text,
                            json_pack("{so so}", "node",
                                      json_of_text(origin_node_name(o, (int64_t)place)), "onnx_op",
                                      json_of_text(op.text)));
    }
    m->trusted_cells = 0;
    for (size_t i = 0; i < trusted->results.count; i++) {
        const binding *result = &trusted->results.items[i];
        if (origin_value_named(o, result->name)->output && result->is_input)
            m->trusted_cells += ls_shape_count(&result->shape);
    }
}

static bool open_source(model_runs *m, const onnx_surroundings *around, source *s,
                        case_error *error) {
    unknown_ops_clear(&m->unknown);
    traced_import_close(&m->whole);
    bool takes_original = m->unknown.order.info->supports.takes_original;
    traced_import rest = {0};
    bool is_whole = traced_import_run(&m->whole, m->outline, m->outline_length, around, error);
    bool is_open =
        is_whole || (takes_original && error->kind == CASE_UNSUPPORTED && m->whole.origin &&
                     import_around_unknown_ops(&m->unknown, &m->whole, around, &rest, error));
    if (is_open) {
        m->whole.origin->is_file = true;
        source_from_import(s, m->path, is_whole ? &m->whole : &rest, around);
        s->whole = m->whole.origin;
        note_trusted_nodes(m);
        m->notes.ran_original = takes_original && s->encoded.bytes;
    }
    traced_import_close(&rest);
    return is_open;
}

static json_t *json_of_sizes(const binding *dims, size_t count) {
    json_t *sizes = required(json_object());
    for (size_t i = 0; i < count; i++) {
        char *name = printable(dims[i].name);
        json_object_set_new(sizes, name, json_integer(dims[i].extent));
        free(name);
    }
    return sizes;
}

/* Tries each guess of the round. `skipped` gets the first that fails, with the reason. */
static bool open_round(model_runs *m, source *s, json_t **skipped) {
    const bindings *given = &m->around.given;
    onnx_surroundings around = m->around;
    around.given.count += m->extent_count;
    around.given.items = required(calloc(around.given.count + 1, sizeof(binding)));
    binding *dims = around.given.items + given->count;
    for (size_t i = 0; i < given->count; i++)
        around.given.items[i] = given->items[i];
    bool is_open = false;
    for (int guess = 0; !is_open && guess < SIZE_GUESSES; guess++) {
        if (!guess_sizes(m->extents, m->extent_count, m->round, guess, dims))
            continue;
        case_error error;
        is_open = open_source(m, &around, s, &error);
        if (is_open && m->extent_count > 0)
            json_array_append_new(m->notes.sizes, json_of_sizes(dims, m->extent_count));
        if (is_open || *skipped)
            continue;
        *skipped = json_pack("{so so}", "size", json_of_sizes(dims, m->extent_count), "reason",
                             json_of_text(error.message));
        if (m->round == 0)
            m->refusal = error;
    }
    for (size_t i = 0; i < given->count; i++)
        given->items[i].is_used = around.given.items[i].is_used;
    free(around.given.items);
    return is_open;
}

static void refuse(model_runs *m, verdict *v) {
    verdict_from_case_error(v, &m->refusal);
    json_array_clear(m->notes.skipped_sizes);
    if (m->extent_count == 0 || m->refusal.kind == CASE_UNSUPPORTED)
        return;
    append_name(v->message, sizeof v->message, "(no guess at its symbolic extents works; give");
    for (size_t i = 0; i < m->extent_count; i++)
        append_name(
            v->message, sizeof v->message,
            path_of("--dim %s=N%s", m->extents[i].name, i + 1 == m->extent_count ? ")" : "").text);
}

bool model_runs_next(model_runs *m, source *s, verdict *v) {
    int rounds = m->extent_count > 0 ? SIZE_ROUNDS : 1;
    while (m->round < rounds) {
        json_t *skipped = NULL;
        bool is_open = open_round(m, s, &skipped);
        m->round++;
        if (is_open) {
            json_decref(skipped);
            return m->has_opened = true;
        }
        json_array_append_new(m->notes.skipped_sizes, skipped);
    }
    if (!m->has_opened)
        refuse(m, v);
    return false;
}
