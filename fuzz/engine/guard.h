/* Checking inputs in a forked helper, so that a crash or a hang costs a fork and not a restart of
 * the engine with its whole corpus. The helper's coverage is copied back. */
#pragma once

#include "fuzz/board/board.h"

/* Has the helper call `check`, which finds its input on the lane's board. Returns OUTCOME_OK once
 * that has returned, and otherwise OUTCOME_CRASH, or what `stall_of` says. */
outcome run_guarded(const campaign_board *shared, lane_board *lane, void (*check)(void));
