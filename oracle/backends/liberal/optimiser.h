/* `optimiser`: a runtime that rewrites each cell's expression at random by the laws of real
 * numbers, to show that this raises no alarm under `real-algebra`. `optimiser:NAME` also makes one
 * rewrite that goes too far, to show that this does. It shares no code with the contracts. */
#pragma once

#include "oracle/backends/liberal/liberal.h"

/* The rewrites that go too far. The last entry has no name. */
extern const excess_info overreaches[];

/* Returns NULL unless `name` is empty or is in `overreaches`. The backend is static, so the next
 * call changes it. */
const backend *optimiser_backend(const char *name);
