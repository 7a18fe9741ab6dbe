/* Naming the cause of a failure, so that one bug gets one finding. */
#pragma once

#include "triage/witness.h"

#include <jansson.h>

typedef struct signature {
    char text[560];        /* "fast: max: nan-lost: long" */
    char kind[NAME_BYTES]; /* "nan-lost" */
    char name[96];         /* "max-nan-lost-long", fit to be a file's name */
    char title[800];       /* "max: NaN lost; from 17 cells" */
    /* A crash that has frames has these too, though its text leaves them out. */
    char ops[160];   /* "max" */
    char needs[128]; /* "long" */
    ls_op last_op;
    int op_nodes; /* A gradient is not counted, since it is no op of the runtime's own. */
    bool needs_empty, needs_special_values;
} signature;

/* The signature of the failure that `w` saw in `reduced`. */
signature signature_of(const witness *w, const char *reduced);

/* The same, with a title that has the measured thresholds in place of the case's own sizes, unless
 * that phrase is empty. */
signature signature_with_sizes(const witness *w, const char *reduced, const char *thresholds);

static inline bool is_on_ordinary_data(const signature *cause) {
    return !cause->needs_empty && !cause->needs_special_values;
}

/*
 * The signature of a failure that an engine saw and no worker can reproduce, made from its symptom.
 */
signature signature_of_symptom(const char *backend_name, const char *symptom);

/* The signature's text of a stored finding. One from before signatures named the exception gets
 * that part from its report. */
signature stored_signature(const json_t *record);

/* Whether a stored finding has this signature, or had it in the release that stored it. */
bool signature_matches(const json_t *record, const char *text);

/* Whether a signature's text is of that backend, under any options. Another signature's text may
 * stand for the backend's name. */
bool signature_blames(const char *text, const char *backend_name);
