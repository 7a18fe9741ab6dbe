/* `optimiser`: a runtime that rewrites each cell's expression at random by the laws of real
 * numbers, to show that this raises no alarm under `real-algebra`. `optimiser:NAME` also makes one
 * rewrite that goes too far, to show that this does. It shares no code with the contracts. */
#pragma once

#include "fuzz/faulty/liberal.h"

/* Ends with one that has no name. */
extern const excess_info overreaches[];

/* `name` is empty or one of those, or else there is no such backend. The next call changes it. */
const backend *optimiser_backend(const char *name);
