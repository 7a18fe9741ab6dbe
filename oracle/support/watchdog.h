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
    /* Seconds in which the process ran, or had no thread that wanted to. Most waits are short, so
     * the first quarter of the timeout is not looked at. */
    double free;
    double had_run; /* the process's CPU time at the last look */
} watchdog;

watchdog watchdog_start(void);

/* Whether `timeout` has passed, and the process was free to run for a quarter of that. */
bool watchdog_has_expired(watchdog *dog, pid_t watched, double timeout);
