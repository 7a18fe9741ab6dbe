#include "cli/json.h"

#include "oracle/case/word_text.h"
#include "oracle/check/record.h"
#include "oracle/support/printable.h"

#include <float.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    JSON_FORMAT = 1,
};

/* Takes over `text`, and leaves the key out if the text is empty. */
static void set_owned(json_t *object, const char *key, char *text) {
    if (text[0])
        json_object_set_new(object, key, json_string(text));
    free(text);
}

static void set_text(json_t *object, const char *key, const char *text) {
    set_owned(object, key, printable(text));
}

static void set_integer(json_t *object, const char *key, int64_t value) {
    json_object_set_new(object, key, json_integer(value));
}

static void set_names(json_t *object, const char *key, const char *list) {
    if (!list[0])
        return;
    json_t *names = json_array();
    while (*list) {
        size_t length = strcspn(list, " ");
        json_array_append_new(names, json_stringn(list, length));
        list += length + (list[length] == ' ');
    }
    json_object_set_new(object, key, names);
}

/* A word is written as text, since JSON's numbers have no NaN or infinity. */
static json_t *word_to_json(ls_type type, float word) {
    return json_pack("{ss ss}", "value", cell_format(type, word).text, "bits",
                     cell_format_bits(type, word).text);
}

static json_t *cell_to_json(const cell_table *table, const shown_cell *cell) {
    json_t *coordinates = json_array();
    json_t *operands = json_array();
    for (int axis = 0; axis < table->rank; axis++)
        json_array_append_new(coordinates, json_integer(cell->coordinates.at[axis]));
    for (int i = 0; i < table->operand_count; i++)
        json_array_append_new(operands, word_to_json(table->operand_types[i], cell->operands[i]));
    json_t *object = json_pack("{so so so so}", "coordinates", coordinates, "operands", operands,
                               "expected", word_to_json(table->type, cell->wanted), "actual",
                               word_to_json(table->type, cell->got));
    set_text(object, "allowed", cell->allowed);
    return object;
}

static void add_cells(json_t *object, const cell_table *table) {
    set_integer(object, "differing_cells", table->differing);
    set_text(object, "type", ls_types[table->type].name);
    set_integer(object, "total_cells", table->total);
    json_object_set_new(object, "expected_xxh3", json_sprintf("%016" PRIx64, table->wanted_hash));
    json_object_set_new(object, "actual_xxh3", json_sprintf("%016" PRIx64, table->got_hash));
    json_t *cells = json_array();
    for (int i = 0; i < table->shown; i++)
        json_array_append_new(cells, cell_to_json(table, &table->cells[i]));
    json_object_set_new(object, "cells", cells);
}

static void add_details(json_t *object, const case_result *result) {
    const verdict *v = &result->ruling.verdict;
    set_owned(object, "message", ruling_headline(&result->ruling));
    set_text(object, "detail", v->message);
    if (v->at.line > 0) {
        set_integer(object, "line", v->at.line);
        set_integer(object, "column", v->at.column);
    }
    set_text(object, "node", v->model_node[0] ? v->model_node : v->node);
    set_text(object, "fault", mismatch_table[v->mismatch].name);
    set_text(object, "backend", v->by.backend);
    set_text(object, "variant", v->by.variant);
    if (v->by.direct)
        json_object_set_new(object, "direct_call", json_true());
    if (v->outcome == OUTCOME_DIVERGENCE)
        set_integer(object, "run", v->run);
    set_text(object, "against", v->rival_note);
    set_contract(object, "excuse", &v->excuse);
    if (v->advice.input_limit > 0)
        json_object_set_new(object, "agrees_within", json_real(v->advice.input_limit));
    set_names(object, "together", v->together);
    set_names(object, "wrong_on", v->wrong_on);
    if (v->table.shown > 0)
        add_cells(object, &v->table);
    if (result->ruling.judge)
        set_text(object, "sanitizer", sanitizer_names[result->ruling.judge->sanitizer]);
    set_owned(object, "log", ruling_log(&result->ruling));
}

static json_t *fault_to_json(const node_row *row) {
    json_t *fault = json_pack("{ss ss ss sb}", "node", row->name, "op", ls_ops[row->op].name,
                              "basis", row->is_estimated ? "estimated" : "proved", "fused",
                              row->state == NODE_FAULTY_TOGETHER);
    set_text(fault, "onnx_op", row->onnx_op);
    return fault;
}

static void add_nodes(json_t *object, const case_result *result) {
    json_t *faulty = json_array();
    json_t *passing_on = json_array();
    for (const node_row *row = result->nodes; row < result->nodes + result->node_count; row++) {
        if (row->state == NODE_PASSES_ON)
            json_array_append_new(passing_on, json_string(row->name));
        if (node_is_faulty(row))
            json_array_append_new(faulty, fault_to_json(row));
    }
    set_integer(object, "nodes_judged", (int64_t)result->node_count);
    json_object_set_new(object, "faulty", faulty);
    json_object_set_new(object, "passes_on", passing_on);
}

/* Prints and releases the value. With JSON_EMBED, an object is printed without its braces. */
static void print(json_t *value, size_t flags) {
    json_dumpf(required(value), stdout, flags | JSON_REAL_PRECISION(4));
    json_decref(value);
}

void json_begin(const work_order *order, const panel *judges) {
    json_t *sanitizers = json_array();
    for (sanitizer kind = 0; kind < SANITIZER_TOTAL; kind++)
        if (judges->members & 1U << kind)
            json_array_append_new(sanitizers, json_string(sanitizer_names[kind]));
    json_t *variants = json_array();
    for (int i = 0; order->info->variants[i][0]; i++)
        json_array_append_new(variants, json_string(order->info->variants[i]));
    fputs("{", stdout);
    json_t *head = json_pack("{si ss so so}", "format", JSON_FORMAT, "backend", order->info->name,
                             "variants", variants, "sanitizers", sanitizers);
    set_text(head, "contract", order->contract_name ? order->contract_name : "strict");
    print(head, JSON_EMBED);
    fputs(", \"cases\": [", stdout);
}

void json_add(const case_result *result, bool first) {
    const verdict *v = &result->ruling.verdict;
    json_t *object = json_object();
    set_text(object, "path", result->path);
    set_text(object, "outcome", outcome_table[v->outcome].name);
    set_integer(object, "status", result_status(result));
    if (result->known_as)
        set_text(object, "known", result->known_as);
    json_object_set_new(object, "seconds", json_real(result->seconds));
    if (v->refusal != LS_OK)
        set_text(object, "refusal", ls_status_name(v->refusal));
    if (v->unjudged_cells > 0)
        set_integer(object, "unjudged_cells", v->unjudged_cells);
    if (v->outcome == OUTCOME_OK && has_trusted_nodes(&result->notes))
        set_text(object, "basis", "partial");
    else if (v->outcome == OUTCOME_OK || v->outcome == OUTCOME_DIVERGENCE)
        set_text(object, "basis", v->is_estimated ? "estimated" : "proved");
    if (v->model.has_spread && isfinite(v->model.share))
        json_object_set_new(object, "share_of_spread", json_real(v->model.share));
    if (v->model.refused_pieces > 0)
        set_integer(object, "refused_pieces", v->model.refused_pieces);
    add_notes_to_json(object, &result->notes);
    if (result->nodes)
        add_nodes(object, result);
    if (v->judged_cells + v->unjudged_cells > 0 || v->least_error > 0)
        json_object_set_new(object, "resolution", json_real(fmin(v->least_error, FLT_MAX)));
    if (v->declined.reason[0])
        set_text(object, "declined_by", v->declined.is_by_backend ? "backend" : "lockstep");
    if (v->outcome != OUTCOME_OK)
        add_details(object, result);
    fputs(first ? "\n" : ",\n", stdout);
    print(object, 0);
}

void json_end(const tally *counts, int status) {
    const size_t *each = counts->by_status;
    fputs("\n], ", stdout);
    json_t *notes = json_pack("{sI sf}", "unjudged", (json_int_t)counts->unjudged, "resolution",
                              fmin(counts->least_error, FLT_MAX));
    set_integer(notes, "partial", (int64_t)counts->trusting);
    set_declines(notes, "declines", &counts->declines);
    set_text(notes, "gap", counts->gap);
    print(notes, JSON_EMBED);
    fputs(", ", stdout);
    print(json_pack("{sI sI sI sI sI sI sI si}", "declined", (json_int_t)counts->declined,
                    "judged_cells", (json_int_t)counts->judged_cells, "unjudged_cells",
                    (json_int_t)counts->unjudged_cells, "passed", (json_int_t)each[STATUS_CLEAN],
                    "failed", (json_int_t)each[STATUS_FINDING], "known", (json_int_t)counts->known,
                    "trouble", (json_int_t)each[STATUS_TROUBLE], "status", status),
          JSON_EMBED);
    fputs("}\n", stdout);
}
