/* `faulty:NAME`: a runtime that is wrong on purpose, to measure what the fuzzers find. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/backends/faulty/scene.h"

/* Returns a planted fault by its index, or NULL past the last. */
const planted_fault *planted_fault_at(size_t index);

/* Returns the backend with just these faults switched on, or NULL if a name is unknown. `+` or `,`
 * separates the names. The backend is static, so the next call changes it. */
const backend *faulty_backend(const char *names);
