/* Imitates a caller that has set its own floating-point mode. */
#pragma once

#include "oracle/case/settings.h"

#include <stdbool.h>

typedef struct fpmode_scope {
    fpmode mode;
    int threads;
    uint64_t control; /* the calling thread's register, as it was set */
} fpmode_scope;

/* Puts the calling thread, which must be in the default mode, in `mode`. With `threads` above 1 it
 * does the same to OpenMP's first few pooled threads, as an earlier parallel region might have. */
fpmode_scope fpmode_enter(fpmode mode, int threads);

/* Goes back to the default mode. Returns whether the control register was still as it was set. */
bool fpmode_leave(fpmode_scope scope);
