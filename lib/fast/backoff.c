#include "lib/fast/backoff.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define REPAID_SHARE (1.0 / 16)
/* Seconds that let a quiet machine ride out a stray interruption. */
#define MOST_SAVED 0.02
/* A region that loses more seconds was suspended, as by a debugger, and waited for no core. */
#define MOST_OWED 0.05

/* It starts in credit, since the first region waits some milliseconds for its new threads. */
static _Thread_local double balance = MOST_SAVED / 2;

/* Threads that sleep at once waste no core, so their program gets all that it asks for. The fuzzers
 * rely on that to find races. OpenMP too reads the variable only once. */
static bool threads_spin(void) {
    static _Thread_local enum {
        UNKNOWN,
        SPIN,
        SLEEP
    } policy;
    if (policy == UNKNOWN) {
        const char *name = getenv("OMP_WAIT_POLICY");
        policy = name && strcasecmp(name, "passive") == 0 ? SLEEP : SPIN;
    }
    return policy == SPIN;
}

bool ls_backoff_is_on(void) {
    return balance < 0;
}

void ls_backoff_after_region(double seconds, const float *alone, int threads) {
    if (!threads_spin())
        return;
    float least = alone[0];
    for (int i = 1; i < threads; i++)
        least = fminf(least, alone[i]);
    balance = fmax(-MOST_OWED, fmin(MOST_SAVED, balance + least - seconds));
}

void ls_backoff_after_working_alone(double seconds) {
    balance += seconds * REPAID_SHARE;
}
