/* What the user asked of a campaign. */
#pragma once

#include "fuzz/shared/state.h"
#include "fuzz/targets/target.h"
#include "oracle/worker/worker.h"

typedef struct campaign_plan {
    const char *dir;
    double seconds;
    int jobs;         /* the cores to use, or 0 for all */
    unsigned engines; /* a bit for each engine_kind */
    unsigned targets; /* a bit for each of fuzz_targets */
    op_set excluded;
    ls_type_set excluded_types;
    bool has_large_cases;
    const char **seeds; /* files and folders; ends with NULL */
    bool has_seed;
    uint64_t seed;
    const char *known; /* The folder of known findings, or NULL. */
    work_order order;  /* the backend and the limits */
} campaign_plan;

/* A word of --exclude. */
typedef struct data_exclusion {
    const char *name;
    unsigned flags; /* As in check_terms. */
} data_exclusion;

/* All three end with NULL. */
extern const data_exclusion data_exclusions[];
extern const fuzz_target *const fuzz_targets[];
extern const char *const engine_names[];

/* A bit for each op that the campaign is to judge: those of the template, or those that its targets
 * make, as far as the backend takes them. */
op_set planned_ops(const campaign_plan *plan);

/* The types that the campaign is to judge with any of these ops. A template has none of its own,
 * since its types are judged whenever its ops are. */
ls_type_set planned_types(const campaign_plan *plan, op_set ops);

/* A bit for each of the plan's targets whose cases are packed, since the backend is a compiler. */
unsigned packed_targets(const campaign_plan *plan);

/* The ops that the backend, or the user, leaves no types for. */
op_set ops_without_types(const backend_info *info, ls_type_set excluded_types);

/* The profile for the plan's large cases, with that much work in each. It borrows from the plan. */
profile large_profile(const campaign_plan *plan, double work);

path target_program(engine_kind engine, const fuzz_target *target);

/* Whether the target's program exists. If not, says on stderr what building it needs. */
bool target_is_built(engine_kind engine, const fuzz_target *target);
