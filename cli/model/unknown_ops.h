/* Importing a model with ops that Lockstep lacks, by taking their results from the backend. */
#pragma once

#include "oracle/formats/onnx/origin/traced_import.h"
#include "oracle/formats/onnx/origin/trusted.h"
#include "oracle/worker/worker.h"

typedef struct unknown_ops {
    worker *runner;
    work_order order; /* It names a backend that takes a model's own nodes. */
    bool has_fixed_shapes;
    trust trusted;
    int results_file; /* A descriptor, or 0. The imported case maps it. */
} unknown_ops;

/* `failed` is the import of the whole model, and `error` says what that does not support. On
 * success `rest` is the import of all but the trusted nodes. Close it either way. */
bool import_around_unknown_ops(unknown_ops *u, const traced_import *failed,
                               const onnx_surroundings *around, traced_import *rest,
                               case_error *error);

/* Lets go of what the last import left. */
void unknown_ops_clear(unknown_ops *u);
