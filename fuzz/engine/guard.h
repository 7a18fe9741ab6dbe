/* Checking inputs in a forked helper, so that a crash or a hang costs a fork and not a restart of
 * the engine with its whole corpus. The helper's coverage is copied back. */
#pragma once

#include "fuzz/shared/state.h"

/*
 * Has the helper call `check`, which finds its input in `fuzzer->text`. Returns OUTCOME_OK once
 * `check` has returned, and otherwise OUTCOME_CRASH, or what `stall_of` says.
 */
outcome run_guarded(const shared_state *shared, fuzzer_status *fuzzer, void (*check)(void));
