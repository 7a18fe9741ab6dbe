/* A template is a well-formed case that stands for its graph. Other cases are instances of it if
 * they differ only in their settings and layouts, in the data of the input and the params, and in
 * the values of its dims. */
#pragma once

#include "oracle/case/error.h"

/* Reads a template. Returns NULL unless the text is a well-formed case. */
test_case *template_read(const char *text, size_t length, case_error *error);

/* Makes a template of a well-formed case. If it has no dims, each distinct extent of its sources,
 * except 1, becomes a dim with no name. */
void template_find_dims(test_case *c);

/* The template of a text that is known to be a well-formed case. The result is cached: the caller
 * must not free it, and it lasts until another text is asked for. */
const test_case *template_of(const char *text);

bool is_instance_of(const test_case *c, const test_case *pattern);

/* The value that one of the pattern's dims has in an instance of it. */
int64_t dim_in_instance(const test_case *c, const test_case *pattern, const case_dim *dim);
