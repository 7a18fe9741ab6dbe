/* A child process with a socket to talk over, whose own output is captured. */
#pragma once

#include "oracle/support/watchdog.h"

#include <stdbool.h>
#include <sys/types.h>

enum {
    PROCESS_LOG_BYTES = 1 << 15,
};

/* A zeroed process is not running. */
typedef struct process {
    pid_t pid;
    int channel, log_pipe;
    bool timed_out, is_paused;
    watchdog dog;
    double timeout;
    size_t log_length;
    char log[PROCESS_LOG_BYTES]; /* the start of its stdout and stderr, with a NUL after it */
} process;

/* The descriptors that the child finds open. */
enum {
    PROCESS_CHANNEL = 3,
    PROCESS_SHARED = 4,
};

typedef struct launch {
    const char *const *arguments; /* ending with NULL; the first is looked for on PATH */
    int shared;                   /* a descriptor to pass on, or -1 */
    bool is_sanitized;
} launch;

/* Returns 0 or an errno. */
int process_start(process *child, const launch *how);

/* Gives the child this long, from now, for all that is sent and received next. */
void process_allow(process *child, double seconds);

/* Both fail if the child has exited or its time has run out. The latter sets `timed_out`. */
bool process_send(process *child, const void *bytes, size_t count);
bool process_receive(process *child, void *bytes, size_t count);

/* Stops all the child's threads, even spinning ones, until something is next sent to it. */
void process_pause(process *child);

void process_clear_log(process *child);

/* Reads what the child has printed so far. */
void process_catch_up(process *child);

/* Gives the child until the deadline to exit, then kills it and sets `timed_out`. Returns its wait
 * status. */
int process_stop(process *child, double deadline);
