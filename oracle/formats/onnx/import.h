/* An ONNX model as a case. docs/models.md says what is supported. */
#pragma once

#include "oracle/formats/bindings.h"

/* What a model needs from outside its own bytes. Any of it may be missing. */
typedef struct onnx_surroundings {
    const char *file;     /* the model's own path, from which external data is found */
    const char *data_set; /* a folder with input_0.pb and so on */
    bindings given;       /* the --input and --dim options; the case borrows their cells */
} onnx_surroundings;

/* A well-formed case for the caller to free, whose outputs are the model's in order. Everything
 * that is not supported is named in one error. */
test_case *onnx_import(const char *bytes, size_t length, const onnx_surroundings *around,
                       case_error *error);

/* The same for `around->file`. Its large tensors stay in their files. */
test_case *onnx_import_file(const onnx_surroundings *around, case_error *error);
