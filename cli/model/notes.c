#include "cli/model/notes.h"

#include "oracle/check/record.h"
#include "oracle/support/status.h"

model_notes notes_new(void) {
    return (model_notes){false, required(json_array()), required(json_array()),
                         required(json_object())};
}

void notes_free(model_notes *notes) {
    json_decref(notes->sizes);
    json_decref(notes->skipped_sizes);
    json_decref(notes->trusted);
    *notes = (model_notes){0};
}

static void write_size(FILE *out, json_t *size) {
    const char *name;
    json_t *extent;
    const char *before = "";
    json_object_foreach(size, name, extent) {
        fprintf(out, "%s%s=%lld", before, name, (long long)json_integer_value(extent));
        before = " ";
    }
}

static void write_sizes(FILE *out, const json_t *sizes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fputs(i > 0 ? ", then " : "", out);
        write_size(out, json_array_get(sizes, i));
    }
}

void write_failing_size(FILE *out, const model_notes *notes) {
    if (json_array_size(notes->sizes) == 0)
        return;
    size_t last = json_array_size(notes->sizes) - 1;
    fputs("  this was at ", out);
    write_size(out, json_array_get(notes->sizes, last));
    if (last > 0) {
        fputs(notes->ran_original ? "; the same session had already run " : "; it had already run ",
              out);
        write_sizes(out, notes->sizes, last);
    }
    fputc('\n', out);
}

void write_how_it_ran(FILE *out, const model_notes *notes) {
    size_t count = json_array_size(notes->sizes);
    if (notes->ran_original)
        fputs(has_trusted_nodes(notes)
                  ? "the backend ran the model's own nodes, with the trusted results as inputs\n"
                  : "the backend ran the model's own file\n",
              out);
    if (count > 0) {
        fputs(notes->ran_original ? "sizes, in one session: " : "sizes: ", out);
        write_sizes(out, notes->sizes, count);
        fputc('\n', out);
    }
    for (size_t i = 0; i < json_array_size(notes->skipped_sizes); i++) {
        const json_t *skipped = json_array_get(notes->skipped_sizes, i);
        fputs("not run at ", out);
        write_size(out, json_object_get(skipped, "size"));
        fprintf(out, ": %s\n", text_at(skipped, "reason"));
    }
}

void write_trusted_nodes(FILE *out, const model_notes *notes) {
    const char *place;
    json_t *entry;
    json_object_foreach(notes->trusted, place, entry) {
        fprintf(out, "  trusted, and not judged: %s (%s)\n", text_at(entry, "node"),
                text_at(entry, "onnx_op"));
    }
}

void add_notes_to_json(json_t *object, const model_notes *notes) {
    if (notes->ran_original)
        json_object_set_new(object, "original", json_true());
    if (json_array_size(notes->sizes) > 0)
        json_object_set(object, "sizes", notes->sizes);
    if (json_array_size(notes->skipped_sizes) > 0)
        json_object_set(object, "skipped_sizes", notes->skipped_sizes);
    if (!has_trusted_nodes(notes))
        return;
    json_t *trusted = required(json_array());
    const char *place;
    json_t *entry;
    json_object_foreach(notes->trusted, place, entry) {
        json_array_append(trusted, entry);
    }
    json_object_set_new(object, "trusted", trusted);
}
