/* A case for a reader who does not know the format, as a Markdown list. */
#pragma once

#include "oracle/check/verdict.h"

#include <stdio.h>

/* The sources have the cells and the layouts with which `failure` was seen. */
void write_in_plain_words(FILE *out, const test_case *c, const verdict *failure);
