/* The model's own nodes that a case stands for. */
#pragma once

#include "lib/ir/graph.h"
#include "oracle/formats/onnx/origin/origin.h"

typedef struct origin_cut {
    char
        *bytes; /* The model. The locations of its external data are relative to the root folder. */
    size_t length;
    const char *file; /* Unless it is NULL, this file holds the same model with its data inside. */
    /* By the case's id: the name under which the model takes an input or a param, or NULL. */
    const char **input_names;
    const char **output_names; /* In order. */
} origin_cut;

/* `c` has an origin, and is all of it or a cut. The model's outputs are the case's, in order.
 * Returns false if the cut starts or ends within one of the model's nodes. */
bool origin_cut_make(origin_cut *cut, const test_case *c, const ls_graph *graph);
void origin_cut_free(origin_cut *cut);
