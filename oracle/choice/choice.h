/* From what the user names to what the workers are told: the backend, its contract and any
 * template. */
#pragma once

#include "oracle/support/files.h"
#include "oracle/worker/worker.h"

typedef struct choice {
    const char *backend, *contract_name, *template_path; /* as given; the last two may be NULL */
    const char *without;                                 /* a list of liberties, or NULL */
    /* The values of --against, --python and --values, or NULL. */
    const char *rival, *python, *values;

    path full_name;
    backend_info info;
    check_terms terms;
    unsigned workers;
    path contract_title, replay_options;
} choice;

/* Fills in the fields from `full_name` on. A foreign backend is loaded by a worker, which may take
 * up to `timeout`. On failure, says why on stderr. */
bool choice_resolve(choice *chosen, double timeout);

/* Has the workers use this interpreter. */
void choose_python(const char *program);
#define PYTHON_HELP                                                                                \
    "The interpreter for adapters (default: the one that pip installed this in, or else python3)"

/* Has a worker load the backend and fill in `info`. On failure the reason is in `v`. */
bool describe_backend(const char *full_name, double timeout, backend_info *info, verdict *v);
