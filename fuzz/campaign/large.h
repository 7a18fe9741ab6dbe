/* The fuzzer that checks large cases. They need no engine, since coverage says nothing about size,
 * and an engine would replay each of them many times. */
#pragma once

#include "fuzz/campaign/plan.h"

/* The most memory that a large case may need, by the estimate that --max-memory uses. */
#define LARGE_CASE_BYTES 0x1.8p30

/* Whether the generator finds any large case within what the plan and the backend allow. */
bool can_make_large_cases(const campaign_plan *plan);

/*
 * Checks large cases until it is killed, and keeps its counts in `fuzzer`. Returns only after
 * reporting trouble.
 */
void check_large_cases(const campaign_plan *plan, shared_state *shared, fuzzer_status *fuzzer,
                       uint64_t seed);
