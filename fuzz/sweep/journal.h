/* A sweep's progress on disk. docs/sweeps.md gives the format. Each function that fails says why on
 * stderr. */
#pragma once

#include "fuzz/sweep/plan.h"
#include "oracle/support/files.h"

typedef struct sweep_progress {
    uint64_t chunks; /* the first so many are done */
    double seconds;
    sweep_tally tally;
    bool has_failed; /* the backend crashed or hung */
} sweep_progress;

/* In the plan's folder, and named after all that decides the result, so that other sweeps and other
 * shards can share the folder. */
path sweep_file(const sweep_plan *plan, const char *extension);

/* Zeroed, unless the same sweep was stopped, or `even_finished`, with the same build of the worker.
 */
bool sweep_load(const sweep_plan *plan, bool even_finished, sweep_progress *done);

bool sweep_save(const sweep_plan *plan, const sweep_progress *done);
