/* A sweep's progress on disk. docs/sweeps.md gives the format. Each function that fails says why on
 * stderr. */
#pragma once

#include "oracle/support/files.h"
#include "oracle/sweep/run/plan.h"

typedef struct sweep_progress {
    uint64_t chunks; /* How many chunks are done, counted from the first. */
    double seconds;
    sweep_tally tally;
    bool has_failed; /* the backend crashed or hung */
} sweep_progress;

/* The path of a sweep's file in the plan's folder. It is named after all that decides the result,
 * so that other sweeps and other shards can share the folder. */
path sweep_file(const sweep_plan *plan, const char *extension);

/* Loads the progress of the same sweep, if that stopped early or `even_finished` is set, and if the
 * worker's build is the same. Otherwise zeroes `done`. */
bool sweep_load(const sweep_plan *plan, bool even_finished, sweep_progress *done);

bool sweep_save(const sweep_plan *plan, const sweep_progress *done);
