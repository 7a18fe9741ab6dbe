/* The case reader. */
#pragma once

#include "oracle/case/error.h"

/* Reads `length` bytes of any kind, after which must come a NUL. The case, which does not refer to
 * the text, is the caller's to free. Neither the locale nor the rounding mode matters. A case that
 * names a file is refused. */
test_case *case_read(const char *text, size_t length, case_error *error);

/* As case_read, but the case may name files, which must be mapped before it is run. */
test_case *case_read_with_files(const char *text, size_t length, case_error *error);
