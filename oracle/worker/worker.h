/* A long-lived worker, as the `oracle` command sees it. It is restarted after a crash. */
#pragma once

#include "lib/tensor/tensor.h"
#include "oracle/support/process.h"
#include "oracle/worker/protocol.h"

typedef enum sanitizer {
    SANITIZER_NONE,
    SANITIZER_ADDRESS, /* with UBSan */
    SANITIZER_THREAD,
    SANITIZER_TOTAL,
} sanitizer;

extern const char *const sanitizer_names[SANITIZER_TOTAL];

/* Zeroed but for `sanitizer`, a worker has not been started. */
typedef struct worker {
    sanitizer sanitizer;
    process child; /* its log is what it printed during the last case */
    worker_memory *shared;
    int shared_file;
    char compiler[NAME_BYTES];
} worker;

/* What origin_encode made of the model that a case was imported from. It goes only with that very
 * text, and so not with a reducer's candidates. */
typedef struct encoded_origin {
    const char *text;
    char *bytes;
    size_t length;
} encoded_origin;

typedef struct work_order {
    command command;
    const char *backend;
    double max_memory, timeout;
    const char *text;
    size_t text_length;
    double case_timeout; /* if not 0, `timeout` is for one call, and this for the whole case */
    bool keeps_worker;   /* Reuse the worker after a divergence, which is quicker but less sure. */
    bool always_excuses; /* Seek an excuse for a divergence even with `keeps_worker`. */
    sweep_order sweep;   /* The sweep's tally is left in the worker memory. */
    timing_order timing; /* The median time is left in the worker memory. */
    const verdict *failure; /* for COMMAND_REPRODUCE, with the folder to write in */
    const char *folder;     /* or, for COMMAND_SAVE_RESULTS, the file */
    encoded_origin origin;

    const backend_info *info;
    const check_terms *terms;
    const char *contract_name;  /* NULL for the strict contract. */
    const char *replay_options; /* what `oracle diff` needs beside --backend, quoted for a shell */
    const char *template_path;  /* The value of --template, or NULL. */
    unsigned workers;           /* a bit for each sanitizer that the backend can run under */
    escalation escalates;
    bool lists_nodes;        /* The node table is left in the worker memory. */
    bool has_files;          /* The text names files as files_resolve leaves them. */
    bool timeout_grows;      /* A large case gets more time than `timeout`. */
    bool shows_progress;     /* A long check draws a bar, if stderr is a terminal. */
    switch_set switched_off; /* Of the switches in `info`. */
} work_order;

/* Whether the backend gets a model's own nodes for this order. */
static inline bool sends_original(const work_order *order) {
    return order->origin.bytes && order->origin.text == order->text &&
           order->info->supports.takes_original;
}

typedef struct output_list {
    ls_tensor **items;
    size_t count;
} output_list;

/* How long a whole case may take. A backend in a process of its own is timed call by call, and
 * locating a divergence takes many calls. */
double time_for_a_case(const work_order *order);

/* Whether that build of the worker lies beside this program, in ../libexec/lockstep. */
bool worker_is_built(sanitizer kind);

/* For the user of an install that lacks a sanitized worker or a fuzz target. */
#define HOW_TO_GET_SANITIZED_BUILDS                                                                \
    "They never come with pip. To get them, run `ci/build release` in a checkout of Lockstep, "    \
    "and use its build/release/bin/oracle"

typedef struct build_stamp {
    char text[48];
} build_stamp;

/* Returns a stamp that changes whenever the worker or the backend's file does. */
build_stamp worker_build(sanitizer kind, const char *backend_name);

/* Starts the worker's process. Sets the verdict on failure. */
bool worker_start(worker *w, verdict *v);
void worker_stop(worker *w);

/* `outputs`, which starts empty, is for COMMAND_EVALUATE and may otherwise be NULL. */
void worker_run(worker *w, const work_order *order, output_list *outputs, verdict *v);
void output_list_free(output_list *outputs);
