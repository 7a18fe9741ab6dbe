/* The small graphs that a front end writes as one statement, or that a spelling needs. Chance alone
 * would seldom make them. */
#pragma once

#include "fuzz/generate/draft.h"

/* For a backend that has spellings, now and then adds a source and some idioms to an empty draft.
 * Returns whether it did. */
bool start_with_idioms(draft *d);
