/* What the user asked of a campaign. */
#pragma once

#include "fuzz/board/board.h"
#include "fuzz/targets/target.h"
#include "oracle/worker/worker.h"

typedef struct campaign_plan {
    const char *dir;
    double seconds;
    int jobs;          /* the cores to use, or 0 for all */
    unsigned engines;  /* a bit for each engine_kind */
    unsigned targets;  /* a bit for each of fuzz_targets */
    uint64_t excluded; /* a bit for each op */
    bool has_large_cases;
    const char **seeds; /* files and folders; ends with NULL */
    bool has_seed;
    uint64_t seed;
    const char *known; /* or NULL */
    work_order order;  /* the backend and the limits */
} campaign_plan;

/* Both end with NULL. */
extern const fuzz_target *const fuzz_targets[];
extern const char *const engine_names[];

/* A bit for each op that the campaign is to judge: those of the template, or those that its targets
 * make, as far as the backend takes them. */
uint64_t planned_ops(const campaign_plan *plan);

/* The profile of its large cases, with that much work in each. It borrows from the plan. */
profile large_profile(const campaign_plan *plan, double work);

path target_program(engine_kind engine, const fuzz_target *target);

/* Says what is missing if it is false. */
bool target_is_built(engine_kind engine, const fuzz_target *target);
