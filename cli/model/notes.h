/* What a report says of a model, beside its verdict. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* All the text in it is printable. It is zeroed for a case that is no model. */
typedef struct model_notes {
    bool ran_original;     /* The backend got the model's own nodes. */
    json_t *sizes;         /* For each run, the symbolic extents that Lockstep chose. */
    json_t *skipped_sizes; /* A `size` that the model does not take, and the `reason`. */
    json_t *trusted;       /* The `node` and `onnx_op` of each trusted node, under its place. */
} model_notes;

model_notes notes_new(void);
void notes_free(model_notes *notes);

static inline bool has_trusted_nodes(const model_notes *notes) {
    return json_object_size(notes->trusted) > 0;
}

/* Lines on what the backend ran, for a model that agrees. */
void write_how_it_ran(FILE *out, const model_notes *notes);

/* For one that does not: an indented line that names the last size, if there are sizes. */
void write_failing_size(FILE *out, const model_notes *notes);

/* An indented line for each trusted node. */
void write_trusted_nodes(FILE *out, const model_notes *notes);

/* Adds the notes to a case's entry in the JSON report. */
void add_notes_to_json(json_t *object, const model_notes *notes);
