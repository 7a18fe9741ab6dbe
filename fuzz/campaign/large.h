/* The lane that checks large cases. They need no engine, since coverage says nothing about size,
 * and an engine would replay each of them many times. */
#pragma once

#include "fuzz/campaign/plan.h"

/* The most that a large case may need, by the estimate that --max-memory uses. */
#define LARGE_CASE_BYTES 0x1.8p30

/* Whether the generator finds any large case within what the plan and the backend allow. */
bool can_make_large_cases(const campaign_plan *plan);

/* Runs until it is killed, and counts on `lane`. Returns only for trouble, which it has named. */
void check_large_cases(const campaign_plan *plan, campaign_board *shared, lane_board *lane,
                       uint64_t seed);
