#include "fuzz/shared/stall.h"

/*
 * Extra time for a backend in a process of its own. Its caller enforces the timeout, and may have
 * to start it first.
 */
#define REMOTE_SPARE_SECONDS 600.0

outcome stall_of(const shared_state *shared, const fuzzer_status *fuzzer, pid_t checker,
                 stall_watch *watch) {
    progress now = fuzzer->progress;
    if (now.stage == STAGE_HOUSEKEEPING || now.since != watch->since) {
        *watch = (stall_watch){now.since, watchdog_start()};
        return OUTCOME_OK;
    }
    bool is_in_call = now.stage == STAGE_BACKEND;
    double spare = is_in_call && shared->info.supports.is_remote ? REMOTE_SPARE_SECONDS : 0;
    if (!watchdog_has_expired(&watch->dog, checker, shared->timeout + spare))
        return OUTCOME_OK;
    return is_in_call ? OUTCOME_HANG : OUTCOME_LIMIT;
}
