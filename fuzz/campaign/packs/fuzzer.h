/* The fuzzer for a compiler, which packs the cases of all targets. It needs no engine: one would
 * want each case's coverage at once, and would compile its whole corpus again at each start. */
#pragma once

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"

/* Checks packs until it is killed, and keeps its counts in `fuzzer`. Returns only after reporting
 * trouble. */
void check_packs(const campaign_folder *folder, const campaign_plan *plan, shared_state *shared,
                 fuzzer_status *fuzzer, uint64_t seed);
