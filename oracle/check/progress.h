/* Where a check has got to, kept where another process can read it after a crash or a hang. */
#pragma once

#include "oracle/check/verdict.h"
#include "oracle/support/clock.h"

typedef enum stage {
    STAGE_HOUSEKEEPING, /* A death in this stage says nothing about the case. */
    STAGE_ORACLE,       /* the reader, the writer, the reference and the comparisons */
    STAGE_BACKEND,
} stage;

/* The long steps of a check, for a progress bar. */
typedef enum check_step {
    STEP_OF_INTERVALS,
    STEP_OF_NODES,
    STEP_OF_SPREAD,
} check_step;

typedef struct progress {
    stage stage;
    double since;
    actor by; /* Whose code is running, in STAGE_BACKEND. */
    check_step step;
    double done;          /* The share of the step that is done. */
    double extra_seconds; /* What the size of the case adds to a default timeout. */
} progress;

/* Does nothing if `watched` is NULL. `by` may be NULL. */
void progress_enter(progress *watched, stage next, const actor *by);

/* Does nothing if `watched` is NULL. */
void progress_report(progress *watched, check_step step, double done);
