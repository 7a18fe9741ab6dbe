/* An import that keeps the model as the case's origin. */
#pragma once

#include "oracle/formats/onnx/origin/origin.h"

typedef struct traced_import {
    onnx_listener listener; /* After a failure, it may hold the unfinished case. */
    test_case *c;
    onnx_origin *origin;  /* NULL only if the bytes are no model. */
    bool *is_unsupported; /* By place. */
} traced_import;

/* Works like onnx_import. Close the result either way; that frees whatever it still holds. */
bool traced_import_run(traced_import *t, const char *bytes, size_t length,
                       const onnx_surroundings *around, case_error *error);
void traced_import_close(traced_import *t);
