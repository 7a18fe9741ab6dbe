/* Compiled into each program and mutator, with THIS_TARGET defined. */
#include "fuzz/engine/this_target.h"

#include "oracle/support/status.h"

#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <sys/mman.h>

const fuzz_target *const this_target = &THIS_TARGET;

campaign_board *this_board(void) {
    static campaign_board *shared;
    if (shared)
        return shared;
    const char *place = getenv(BOARD_VARIABLE);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE,
                  place ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS,
                  place ? (int)strtol(place, NULL, 10) : -1, 0);
    if (shared == MAP_FAILED)
        error(STATUS_TROUBLE, errno, "cannot map the campaign's board");
    return shared;
}

profile this_profile(void) {
    const campaign_board *shared = this_board();
    profile wanted =
        profile_within(this_target->cases, &shared->card, &shared->terms, shared->excluded);
    for (int op = 0; shared->card.supports.is_remote && op < LS_OP_TOTAL; op++)
        wanted.shunned |=
            (uint64_t)(shared->failures[op] >=
                       (shared->card.supports.is_slow ? FAILURES_TO_SHUN / 10 : FAILURES_TO_SHUN))
            << op;
    for (ls_op op = 0; shared->card.supports.is_remote && (int)op < LS_OP_TOTAL; op++) {
        const op_tally *seen = &shared->tally.ops[op];
        bool is_due = seen->judged == 0 && seen->tried < TRIES_TO_FAVOUR;
        wanted.favoured |= (uint64_t)(is_due && !ls_op_is_source(op) && profile_allows(&wanted, op))
                           << op;
    }
    return wanted;
}
