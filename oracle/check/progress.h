/* Where a check has got to, kept where another process can read it after a crash or a hang. */
#pragma once

#include "oracle/check/verdict.h"
#include "oracle/support/clock.h"

typedef enum stage {
    STAGE_HOUSEKEEPING, /* A death in this stage says nothing about the case. */
    STAGE_ORACLE,       /* the reader, the writer, the reference and the comparisons */
    STAGE_BACKEND,
} stage;

typedef struct progress {
    stage stage;
    double since;
    actor by; /* Whose code is running, in STAGE_BACKEND. */
} progress;

/* Does nothing if `watched` is NULL. `by` may be NULL. */
void progress_enter(progress *watched, stage next, const actor *by);
