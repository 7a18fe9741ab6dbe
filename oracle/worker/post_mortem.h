/* What a worker's death says about the case that it was running. */
#pragma once

#include "oracle/support/process.h"
#include "oracle/worker/protocol.h"

/* The timeouts, in seconds. */
typedef struct time_limits {
    double call, whole_case;
} time_limits;

/* `child` has stopped with wait status `status`, and `last` is its worker memory. A crash or a hang
 * is a finding; running out of time, memory or threads is trouble. */
void post_mortem(const process *child, int status, const worker_memory *last, time_limits limits,
                 verdict *v);
