/* A case as an ONNX model, in the spellings that it asks for. The opset is the lowest that has its
 * ops and types, from 17 up or from that of `setup opset=`. */
#pragma once

#include "oracle/case/error.h"

/* Whether ONNX can say what the op does, but for the sign of a zero and a NaN's payload. */
bool onnx_can_export(ls_op op);

/* A bit for each spelling that the export has for the op. */
uint64_t onnx_spellings_of(ls_op op);

/* The bytes of a model, for the caller to free. Its inputs are the case's input and params, and its
 * outputs the case's, in order. With `keeps_data`, their data and the case's settings go into the
 * metadata, where an import finds them. Ops that no output needs are left out. */
char *onnx_export(const test_case *c, bool keeps_data, size_t *length, case_error *error);

/* The same without `keeps_data`, but a const that lies in a file becomes external data. Its
 * location is relative to the root folder. */
char *onnx_export_linked(const test_case *c, size_t *length, case_error *error);
