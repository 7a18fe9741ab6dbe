/* Compiled into each program and mutator, with THIS_TARGET defined. */
#include "fuzz/engine/this_target.h"

#include "oracle/support/status.h"

#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <sys/mman.h>

const fuzz_target *const this_target = &THIS_TARGET;

shared_state *this_shared_state(void) {
    static shared_state *shared;
    if (shared)
        return shared;
    const char *place = getenv(SHARED_STATE_VARIABLE);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE,
                  place ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS,
                  place ? (int)strtol(place, NULL, 10) : -1, 0);
    if (shared == MAP_FAILED)
        error(STATUS_TROUBLE, errno, "cannot map the campaign's shared memory");
    return shared;
}

profile this_profile(void) {
    const shared_state *shared = this_shared_state();
    profile wanted =
        profile_within(this_target->cases, &shared->info, &shared->terms, shared->excluded);
    wanted.excluded_types = shared->excluded_types;
    wanted.favoured_types = untried_types(shared);
    uint32_t most_failures =
        shared->info.supports.is_slow ? FAILURES_TO_SHUN / 10 : FAILURES_TO_SHUN;
    for (ls_op op = 0; wanted.allows && shared->info.supports.is_remote && (int)op < LS_OP_TOTAL;
         op++) {
        const op_tally *seen = &shared->tally.ops[op];
        if (shared->failures[op] >= most_failures)
            ops_add(&wanted.shunned, op);
        if (seen->judged == 0 && seen->tried < TRIES_TO_FAVOUR && !ls_op_is_source(op) &&
            profile_allows(&wanted, op))
            ops_add(&wanted.favoured, op);
    }
    return wanted;
}
