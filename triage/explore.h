/* Running the neighbours of a reproducer, to learn in which other forms its cause shows. */
#pragma once

#include "triage/signature.h"

/* A failure on ordinary, non-empty data that was found beside one that is not. */
typedef struct ordinary_failure {
    char *reduced; /* For the caller to free; NULL if there is none. */
    witness seen_by;
} ordinary_failure;

/* Appends to `evidence` the fingerprint of each neighbour of `reduced` whose failure is down to the
 * same cause, and that of the neighbour once it is reduced. */
void explore(const witness *w, const char *reduced, const signature *cause, json_t *evidence,
             ordinary_failure *ordinary);
