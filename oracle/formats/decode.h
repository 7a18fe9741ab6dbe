/* A case from bytes that may be of any format, as a fuzzer's files are. */
#pragma once

#include "oracle/case/error.h"

typedef enum file_format {
    FORMAT_CASE,
    FORMAT_ONNX,
    FORMAT_NPY,
} file_format;

/* Recognises ONNX and .npy by their first bytes, with which no case can start. */
file_format format_of(const char *bytes, size_t length);

/* Works like case_read, for any format. A model must not have external data, and an array becomes a
 * case with just an input. */
test_case *case_decode(const char *bytes, size_t length, case_error *error);
