/* The features that a backend names itself, such as the fusions that its optimiser made. */
#pragma once

#include "fuzz/shared/state.h"

/* Counts each of the features that `backend.features` gave, and frees the text, which may be NULL.
 * Returns the fewest times that any of them had been reached before, or UINT32_MAX. */
uint32_t note_backend_features(shared_state *shared, char *lines);

/* Adds to the count of one feature, and returns what that was before. */
uint32_t count_backend_feature(feature_table *table, const char *name, uint32_t times);
