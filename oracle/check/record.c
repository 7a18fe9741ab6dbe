#include "oracle/check/record.h"

#include "oracle/support/files.h"
#include "oracle/support/printable.h"
#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

json_t *object_at(json_t *object, const char *key) {
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

void set_printable(json_t *object, const char *key, const char *text) {
    char *shown = printable(text);
    json_object_set_new(object, key, json_string(shown));
    free(shown);
}

void set_contract(json_t *object, const char *key, const contract *terms) {
    text_buffer statements;
    if (contract_is_strict(terms) || !text_open(&statements))
        return;
    contract_write(statements.out, terms, "; ");
    char *text = required(text_close(&statements, &(size_t){0}));
    set_printable(object, key, text);
    free(text);
}

void set_declines(json_t *object, const char *key, const decline_table *table) {
    const decline_count *sorted[DECLINE_REASONS];
    json_t *entries = json_array();
    for (size_t i = 0, count = declines_sort(table, sorted); i < count; i++) {
        json_t *entry =
            json_pack("{ss sI}", "by", sorted[i]->first.is_by_backend ? "backend" : "lockstep",
                      "cases", (json_int_t)sorted[i]->cases);
        set_printable(entry, "reason", sorted[i]->first.reason);
        json_array_append_new(entries, entry);
    }
    json_object_set_new(object, key, entries);
}

void set_now(json_t *object, const char *key) {
    char text[32];
    time_t now = time(NULL);
    strftime(text, sizeof text, "%FT%TZ", gmtime(&now));
    json_object_set_new(object, key, json_string(text));
}

bool json_save(const char *where, const json_t *value, size_t flags) {
    char *text = required(json_dumps(value, flags | JSON_REAL_PRECISION(8)));
    size_t length = strlen(text);
    text[length] = '\n';
    bool saved =
        file_save(where, text, length + 1, true) || complain_false(errno, "cannot write %s", where);
    free(text);
    return saved;
}

json_t *json_load_versioned(const char *where, int format) {
    json_error_t error;
    json_t *value = json_load_file(where, 0, &error);
    double version = number_at(value, "format");
    if (version >= 1 && version <= format)
        return value;
    if (!value && error.line > 0)
        complain(0, "%s:%d:%d: %s", where, error.line, error.column, error.text);
    else if (!value)
        complain(0, "%s", error.text);
    else if (version > format)
        complain(0, "%s has format %g, which is newer than this Lockstep reads", where, version);
    else
        complain(0, "%s has no \"format\", so it is not Lockstep's", where);
    json_decref(value);
    return NULL;
}
