/* Noticing that a lane's input gets no further. */
#pragma once

#include "fuzz/board/board.h"
#include "oracle/support/watchdog.h"

/* Zeroed, it has seen nothing yet. */
typedef struct stall_watch {
    double since; /* of the stage that is being timed */
    watchdog dog;
} stall_watch;

/* To be called every WATCHDOG_SECONDS or sooner, for the process that checks the lane's input.
 * OUTCOME_HANG once a call of the backend has outlasted the timeout, OUTCOME_LIMIT once anything
 * else has, and otherwise OUTCOME_OK. */
outcome stall_of(const campaign_board *shared, const lane_board *lane, pid_t checker,
                 stall_watch *watch);
