/* Coverage in a tensor runtime's own terms. Code coverage says little about branch-free vector
 * code, and neither engine sees a float comparison. */
#pragma once

#include "fuzz/shared/state.h"
#include "oracle/check/trial.h"

/* From now on each feature is also set among these FEATURE_COUNTERS counters of an engine. */
void guide_engine(uint8_t *counters);

/* Tells the engine of the feature in this slot of the backend's table. It has a counter to itself,
 * since a long campaign takes most of those that Lockstep's own features share. */
void note_backend_feature(size_t slot);

/*
 * Notes each op's features: slot pair, rank, tail, forks, set-up, layouts, operand classes and the
 * op before it.
 */
void note_features(shared_state *shared, const trial *t);

/* Notes the refused op and the kind of its refusal as a feature. */
void note_refusal(shared_state *shared, const test_case *c, ls_status refusal, int64_t node);
