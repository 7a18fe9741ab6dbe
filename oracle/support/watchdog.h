/* Telling a process that hangs from one that was suspended, or kept from a core by others. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Whoever waits must look at least this often. A much longer gap is taken for a suspension. */
#define WATCHDOG_SECONDS 0.1
#define SUSPENSION_SECONDS 1.5

typedef struct watchdog {
    double looked_at;
    double awake; /* seconds since the start, without suspensions */
    double
        /* The seconds that the process had waited for a core at the first check; negative until
         * then. */
        queued;
} watchdog;

watchdog watchdog_start(void);

/* Whether `timeout` has passed, and the process was free to run for a quarter of that. */
bool watchdog_has_expired(watchdog *dog, pid_t watched, double timeout);
