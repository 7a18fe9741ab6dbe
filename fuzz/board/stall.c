#include "fuzz/board/stall.h"

/* A backend in a process of its own is timed by its caller, who may have to start it first. */
#define REMOTE_SPARE_SECONDS 600.0

outcome stall_of(const campaign_board *shared, const lane_board *lane, pid_t checker,
                 stall_watch *watch) {
    progress now = lane->progress;
    if (now.stage == STAGE_HOUSEKEEPING || now.since != watch->since) {
        *watch = (stall_watch){now.since, watchdog_start()};
        return OUTCOME_OK;
    }
    bool is_in_call = now.stage == STAGE_BACKEND;
    double spare = is_in_call && shared->card.supports.is_remote ? REMOTE_SPARE_SECONDS : 0;
    if (!watchdog_has_expired(&watch->dog, checker, shared->timeout + spare))
        return OUTCOME_OK;
    return is_in_call ? OUTCOME_HANG : OUTCOME_LIMIT;
}
