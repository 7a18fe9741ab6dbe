/* Making a model of those of an origin's nodes that some values need. It keeps their names and
 * attributes, and the origin's opsets and local functions. */
#pragma once

#include "oracle/formats/onnx/origin/origin.h"

typedef struct extraction {
    const onnx_origin *from;
    ls_arena arena;
    Onnx__GraphProto graph;
    struct value_mark *marks; /* By value. */
    bool *has_node;           /* By place. */
    int64_t *places, *pending;
    size_t place_count, pending_count;
    /* A value that is needed for its shape alone is computed only if extract_expect named it. */
    bool freezes_shapes;
} extraction;

void extract_open(extraction *e, const onnx_origin *from);
void extract_close(extraction *e);

/* Says that a value is an input, if anything reads it. Without `is_fixed`, only its type and rank
 * are declared. */
void extract_offer_input(extraction *e, const origin_value *value, const ls_shape *shape,
                         bool is_fixed);

/* Says that a value is an initializer with a const's data, if anything reads it. */
void extract_offer_const(extraction *e, const origin_value *value, const case_node *source);

/* Keeps the origin's own inputs, as it declares them. */
void extract_keep_inputs(extraction *e);

/* Says that a value will be an input or be computed. */
void extract_expect(extraction *e, const origin_value *value);

/* Adds an output, and all that it needs. `declared` may be NULL: it is then declared by `shape` or,
 * if that is NULL too, by its name alone. Returns false if it needs an input that is not there. */
bool extract_output(extraction *e, const origin_value *value, Onnx__ValueInfoProto *declared,
                    const ls_shape *shape);

bool extract_has(const extraction *e, const origin_value *value);

/* The model, for the caller to free. */
char *extract_pack(extraction *e, size_t *length);

/* A tensor that holds a source's cells, and lives in the arena. */
Onnx__TensorProto *tensor_of_source(ls_arena *arena, const char *name, const case_node *source);
