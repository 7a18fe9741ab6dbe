/* The Python process in which an adapter runs; adapters/lockstep/host.py is its other end. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/support/files.h"
#include "oracle/support/process.h"

/* The interpreter, if it is not python3. */
#define PYTHON_VARIABLE "LOCKSTEP_PYTHON"

/* Zeroed but for the first two, it has not been started. */
typedef struct python_host {
    path adapter, options;
    process child;
    const void *program;     /* whose graph it holds */
    double starting_seconds; /* that the last request waited for it to start */
} python_host;

typedef struct message {
    char *bytes;
    size_t length;
} message;

/* The replies are the caller's to free, and have a NUL after them. */

/* The reply is the adapter's description, in JSON. */
ls_status host_start(python_host *host, message *reply, ls_error *error);

/* Starts it again if it has died. What it prints is passed on to stderr, unless all goes well. */
ls_status host_ask(python_host *host, message request, message payload, double patience,
                   message *reply, ls_error *error);
