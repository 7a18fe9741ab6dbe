/* .safetensors files. */
#pragma once

#include <jansson.h>

#include "lib/tensor/shape.h"
#include "oracle/case/error.h"

/* The header of a file, for the caller to release, or NULL. */
json_t *safetensors_header(const mapping *file, case_error *error);

/* Finds a tensor's shape and type, and the byte of the file at which its cells start. */
bool safetensors_find(const mapping *file, const json_t *header, const char *name, ls_shape *shape,
                      int64_t *offset, case_error *error);

/* Writes a new file of the sources whose data lies in files, under their own names. On failure
 * errno says why. */
bool safetensors_save(const char *where, const test_case *c);
