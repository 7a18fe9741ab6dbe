/* A model without its weights. protobuf-c copies all that it unpacks, so the large tensors are
 * first rewritten as external data that lies in the model's own file. */
#pragma once

#include "oracle/case/error.h"

/* The bytes of the model at `where` after that change, for the caller to free. */
char *onnx_load_outline(const char *where, size_t *length, case_error *error);
