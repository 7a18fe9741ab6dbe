/* What is sent to a Python host: JSON, and the cells that it speaks of. */
#pragma once

#include "oracle/backends/python/host.h"
#include "oracle/formats/onnx/origin/cut.h"

typedef struct python_request {
    const test_case *c;
    const ls_graph *graph; /* NULL if the host has it already */
    message model;         /* to go with the graph, if the adapter wants ONNX */
    const backend_request *call;
    const char *folder; /* for a reproducer, whose tensors are the call's outputs; otherwise NULL */
    bool lists_steps;   /* Each composite is followed by its expansion, for the host to choose. */
    const char *results_file; /* for save_results; otherwise NULL */
    const origin_cut *cut;    /* NULL unless `model` has an origin's own nodes */
    const switch_set *switched_off;
    bool only_screens;
} python_request;

/* Serialises a request. The caller frees the bytes of `text` and `payload`. */
void write_request(const python_request *asked, message *text, message *payload);
