/* Starting processes that never outlive this one. */
#pragma once

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"

#include <signal.h>

/*
 * As child_fork, with the child in its own process group. The child does not hold the folder's
 * lock.
 */
pid_t fork_child(const campaign_folder *folder, int last_signal);

/* After a child's death, waits briefly for the campaign's own signal. A scheduler that stops a job
 * signals each of its processes, and the children may get theirs first. */
bool is_being_stopped(const volatile sig_atomic_t *interrupted);

/* In a child: appends all output to `log`, gives the engines their environment and runs the
 * arguments, which end with NULL. */
_Noreturn void become_engine(const char *log, const char *const *arguments);

/* In a child: runs an engine on a target, with `home` for its own files. */
_Noreturn void become_fuzzer(engine_kind engine, const fuzz_target *target, const char *home,
                             const char *corpus, uint32_t seed);
