/* Noticing that a fuzzer's input gets no further. */
#pragma once

#include "fuzz/shared/state.h"
#include "oracle/support/watchdog.h"

/* The timer for one fuzzer. It starts zeroed. */
typedef struct stall_watch {
    double since; /* When the stage that is being timed began. */
    watchdog dog;
} stall_watch;

/*
 * Checks for a stall of `checker`, the process that runs the fuzzer's input. Call it every
 * WATCHDOG_SECONDS or sooner. Returns OUTCOME_HANG once a call of the backend has outlasted the
 * timeout, OUTCOME_LIMIT once anything else has, and otherwise OUTCOME_OK.
 */
outcome stall_of(const shared_state *shared, const fuzzer_status *fuzzer, pid_t checker,
                 stall_watch *watch);
