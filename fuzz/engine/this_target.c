/* Compiled into each program and mutator, with THIS_TARGET defined. */
#include "fuzz/engine/this_target.h"

#include "fuzz/shared/wanted.h"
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
    return campaign_profile(this_shared_state(), this_target->cases);
}
