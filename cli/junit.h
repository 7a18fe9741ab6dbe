/* `oracle diff --junit FILE`: a finding is a <failure>, and trouble an <error>. */
#pragma once

#include "cli/result.h"
#include "oracle/support/text_buffer.h"

typedef struct junit {
    const char *path;
    FILE *file;
    text_buffer cases; /* The test cases are held back, because the counts come first. */
    double seconds;
} junit;

/* Both say on stderr why they fail. Opening refuses to overwrite a case. */
bool junit_open(junit *report, const char *where);
bool junit_close(junit *report, const tally *counts);

void junit_add(junit *report, const case_result *result);
