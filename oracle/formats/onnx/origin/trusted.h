/* Taking the nodes that an import does not support out of a model. Their results are *trusted*:
 * they come from the backend, and are inputs of the rest. */
#pragma once

#include "oracle/formats/onnx/origin/origin.h"

typedef struct trust {
    const onnx_origin *whole;
    bool *is_trusted; /* By place. */
    size_t count;
    /* The results that matter, in the model's order. One whose `is_input` is false has a type
     * or cells that no case can hold. */
    bindings results;
} trust;

void trust_open(trust *t, const onnx_origin *whole);
void trust_close(trust *t);

/* Trusts the node that gives this value. */
void trust_producer_of(trust *t, const char *value);

/* A model with the same inputs whose outputs are the trusted results, for the caller to free. It
 * lists them in `results`, without data. */
char *model_of_trusted_results(trust *t, size_t *length);

/* Takes the results' data from a .safetensors file, in which they are called 0, 1 and so on. A node
 * that reads one which is left out becomes trusted too. */
bool trust_read_results(trust *t, const char *file, case_error *error);

/* The rest of the model, for the caller to free, or NULL if it would compute nothing. Its outputs
 * are those of the model that are not trusted, and the operands of the trusted nodes. The results
 * that it takes as inputs are appended to `given`, which must have room for all. */
char *model_without_trusted(const trust *t, bool has_fixed_shapes, bindings *given, size_t *length);
