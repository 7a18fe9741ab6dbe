/* The sizes from which a reproducer fails, in words. */
#pragma once

#include "triage/witness.h"

#include <jansson.h>

typedef struct size_needs {
    char phrase[240];   /* "from 4,097 columns", or empty if no axis is long */
    char long_axes[64]; /* A word for each long axis, which is the same in each instance of a
                           template. */
} size_needs;

/* Measures the thresholds of the failure that `w` saw in `reduced`. Unless `record` is NULL, it
 * gets them as its `thresholds`. */
size_needs measure_sizes(const witness *w, const char *reduced, json_t *record);
