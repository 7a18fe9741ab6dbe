/* A case made ready to run: its graph, and the cells of its sources. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"
#include "oracle/case/case.h"

typedef struct instance {
    const test_case *c;
    ls_graph *graph;          /* if the case is ill-formed, it ends with the first bad node */
    ls_tensor **sources;      /* by id: NULL for an op, and until loaded */
    const ls_tensor **inputs; /* the input and the params */
    size_t input_count;
    bool leaves_files; /* Consts that lie in files are not loaded, since a backend maps them. */
} instance;

/* Builds the graph, but allocates no cells. Fails when out of memory. Call instance_close either
 * way. */
bool instance_open(instance *built, const test_case *c);

/* For a well-formed case: gives the sources their cells for run number `run`. Fails when out of
 * memory. */
bool instance_load(instance *built, int64_t run);

void instance_close(instance *built);
