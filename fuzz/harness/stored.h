/* A case file or an ONNX model as the reference of a function, at the shapes of its inputs. */
#pragma once

#include "lib/tensor/shape.h"
#include "oracle/case/error.h"

typedef enum stored_outcome {
    STORED_FITS,
    STORED_UNFIT,    /* Inputs of other extents might do. */
    STORED_UNUSABLE, /* None would. */
} stored_outcome;

typedef struct stored_request {
    const char *file;
    const ls_shape *inputs; /* They stand for its input and params, in order. */
    size_t input_count;
} stored_request;

/* On STORED_FITS, gives a well-formed case whose input and params have those shapes, for the caller
 * to free. */
stored_outcome stored_read(const stored_request *wanted, test_case **c, case_error *error);
