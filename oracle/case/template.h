/* A template is a well-formed case that stands for its graph. Other cases are instances of it if
 * they differ only in their settings, in the data of the input and the params, and in their
 * extents. An extent of 1 stays 1, and equal extents stay equal. */
#pragma once

#include "oracle/case/error.h"

/* NULL unless the text is a well-formed case. */
test_case *template_read(const char *text, size_t length, case_error *error);

/* The same for a text that is known to be one. The case is not the caller's, and lasts until
 * another text is asked for. */
const test_case *template_of(const char *text);

bool is_instance_of(const test_case *c, const test_case *pattern);
