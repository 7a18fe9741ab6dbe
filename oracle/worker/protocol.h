/* What passes between the `oracle` command and a worker from the same build.
 *
 * A worker is started with two descriptors: a stream socket, and a file that both sides map as a
 * `worker_memory`. Once ready, the worker puts its compiler's name in the verdict's message and
 * sends REPLY_DONE. Then for each `request`, which the case's text and origin follow, it sends any
 * outputs, leaves its verdict in the worker memory and sends REPLY_DONE. */
#pragma once

#include "oracle/backends/info.h"
#include "oracle/check/nodes.h"
#include "oracle/check/progress.h"
#include "oracle/check/terms.h"
#include "oracle/support/files.h"
#include "oracle/sweep/block/tally.h"

#define WORKER_ARGUMENT "--serve"

typedef enum command {
    COMMAND_CHECK,
    COMMAND_EVALUATE,
    COMMAND_SWEEP,
    COMMAND_TIME,
    COMMAND_REPRODUCE,    /* Reads the failure and the folder from the worker memory. */
    COMMAND_SAVE_RESULTS, /* Reads the name of the file from the worker memory's `folder`. */
    COMMAND_DESCRIBE,     /* Takes no case, and leaves the backend info in the worker memory. */
} command;

typedef struct request {
    command command;
    char backend[BACKEND_NAME_BYTES];
    double max_memory;
    size_t text_length, origin_length;
    sweep_order sweep;
    timing_order timing;
    check_terms terms;
    escalation escalates;
    switch_set switched_off;
    bool seeks_excuses, skips_locating, lists_nodes, has_files;
} request;

enum {
    REPLY_DONE = 'D',
    REPLY_OUTPUT = 'O', /* followed by an ls_shape and its cells */
};

typedef struct worker_memory {
    progress progress;
    verdict verdict;
    sweep_tally tally;
    double median_seconds;
    backend_info info;
    verdict failure;
    path folder;
    node_table nodes;
} worker_memory;
