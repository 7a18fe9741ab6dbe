/* Replaying the corpus on real threads under ThreadSanitizer, as it grows. */
#pragma once

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"

/*
 * Replays the corpus until it is killed, and keeps its counts in `fuzzer`. Returns only after
 * reporting trouble.
 */
void replay_for_races(const campaign_folder *folder, const campaign_plan *plan,
                      shared_state *shared, fuzzer_status *fuzzer);
