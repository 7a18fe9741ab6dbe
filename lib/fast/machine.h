/* A schedule with its defaults filled in and its kernels chosen. */
#pragma once

#include "lib/fast/kernels/kernel.h"
#include "lib/ir/schedule.h"

enum {
    LS_STREAMED_LEAVES = 128,
};

typedef struct ls_machine {
    int threads;
    int64_t grain;
    const ls_kernels *kernels;
} ls_machine;

ls_status ls_machine_from(ls_machine *machine, const ls_schedule *schedule, ls_error *error);

/* The next two functions scale with the grain, so that a small case with a small grain takes the
 * same code paths as a large case. */

/* Returns how many cells to work on at a time, up to `most`. */
static inline int64_t ls_machine_tile(const ls_machine *machine, int64_t most) {
    return machine->grain < most - LS_MOST_LANES ? machine->grain + LS_MOST_LANES : most;
}

/* Whether an output is too large to stay in the caches, and so is written with streaming stores. */
static inline bool ls_machine_streams(const ls_machine *machine, int64_t count) {
    return count / LS_STREAMED_LEAVES >= machine->grain;
}
