/* From what the user names to what the workers are told: the backend, its contract and any
 * template. */
#pragma once

#include "oracle/support/files.h"
#include "oracle/worker/worker.h"

typedef struct choice {
    const char *backend, *contract_name, *template_path; /* as given; the last two may be NULL */
    const char *without;                                 /* a list of liberties, or NULL */
    const char *rival, *python, *values;                 /* or NULL */

    path full_name;
    backend_card card;
    check_terms terms;
    unsigned workers;
    path contract_title, replay_options;
} choice;

/* Fills in the rest. A foreign backend is loaded by a worker, which may take up to `timeout`. Says
 * on stderr why it fails. */
bool choice_resolve(choice *chosen, double timeout);

/* Has the workers use this interpreter. */
void choose_python(const char *program);

/* The card alone, or false with the reason in `v`. */
bool describe_backend(const char *full_name, double timeout, backend_card *card, verdict *v);
