/* The parallel build: an output is cut into leaves of `grain` cells, and a balanced tree of forks
 * deals the leaves out to the threads. */
#pragma once

#include "lib/fast/machine.h"

/* Consecutive leaves, and the consecutive threads that share them. */
typedef struct ls_subtree {
    int64_t first_leaf, leaves;
    int first_thread, threads;
} ls_subtree;

/* Halves the threads of a subtree that has several, and divides its leaves in proportion. */
void ls_fork(ls_subtree tree, ls_subtree *left, ls_subtree *right);

typedef void ls_leaf(const void *job, int64_t first, int64_t length);

/* Returns the machine with its grain scaled for items that each cost as much as `cells` > 0
 * cells. */
static inline ls_machine ls_machine_weighted(const ls_machine *machine, int64_t cells) {
    return (ls_machine){machine->threads, (machine->grain - 1) / cells + 1, machine->kernels};
}

/* Calls `leaf` once for each leaf of `count` > 0 cells, with the floating-point control register
 * at its default. A single leaf runs on the calling thread. */
void ls_build(int64_t count, const ls_machine *machine, ls_leaf *leaf, const void *job);
