/* What the user asked of a campaign. */
#pragma once

#include "fuzz/board/board.h"
#include "fuzz/targets/target.h"
#include "oracle/worker/worker.h"

typedef struct campaign_plan {
    const char *dir;
    double seconds;
    int jobs;           /* the cores to use, or 0 for all */
    unsigned engines;   /* a bit for each engine_kind */
    unsigned targets;   /* a bit for each of fuzz_targets */
    uint64_t excluded;  /* a bit for each op */
    const char **seeds; /* files and folders; ends with NULL */
    bool has_seed;
    uint64_t seed;
    const char *known; /* or NULL */
    work_order order;  /* the backend and the limits */
} campaign_plan;

/* Both end with NULL. */
extern const fuzz_target *const fuzz_targets[];
extern const char *const engine_names[];

path target_program(engine_kind engine, const fuzz_target *target);

/* Says what is missing if it is false. */
bool target_is_built(engine_kind engine, const fuzz_target *target);
