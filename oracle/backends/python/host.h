/* The Python process in which an adapter runs; python/lockstep/host.py is its other end. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/support/files.h"
#include "oracle/support/process.h"

/* The environment variable that names an interpreter other than python3. */
#define PYTHON_VARIABLE "LOCKSTEP_PYTHON"

/* A host that has not been started is zeroed, apart from `adapter` and `options`. */
typedef struct python_host {
    path adapter, options;
    process child;
    const void *program;     /* The program whose graph the host holds. */
    double starting_seconds; /* How long the last request waited for the host to start. */
    switch_set switched_off;
    path environment; /* The variables that those switches ask for, as NAME=VALUE and a newline. */
} python_host;

typedef struct message {
    char *bytes;
    size_t length;
} message;

/* The replies are the caller's to free, and have a NUL after them. */

/* The reply is the adapter's description, in JSON. */
backend_status host_start(python_host *host, message *reply, ls_error *error);

/* Switches these off for the next graphs. Stops the host if they need another environment. */
void host_switch_off(python_host *host, const switch_table *switches, const switch_set *off);

/* Sends a request, after restarting the host if it has died. If the request fails, what the host
 * printed is passed on to stderr. */
backend_status host_ask(python_host *host, message request, message payload, double patience,
                        message *reply, ls_error *error);
