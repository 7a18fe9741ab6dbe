/* NumPy's .npy files. */
#pragma once

#include "lib/tensor/tensor.h"
#include "oracle/case/error.h"

bool looks_like_npy(const char *bytes, size_t length);

/* Reads just the header. `*offset` is where the cells start, or -1 if they are big-endian or in
 * Fortran order. */
bool npy_inspect(const char *bytes, size_t length, ls_shape *shape, int64_t *offset,
                 case_error *error);

/* Reads versions 1 to 3, in either byte order and in C or Fortran order. Returns a row-major tensor
 * for the caller to free, whose cells are all values of its type. */
ls_tensor *npy_read(const char *bytes, size_t length, case_error *error);

/* The file for a row-major tensor, for the caller to free. */
char *npy_write(const ls_tensor *tensor, size_t *length);
