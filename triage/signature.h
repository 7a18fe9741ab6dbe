/* Naming the cause of a failure, so that one bug gets one finding. */
#pragma once

#include "triage/witness.h"

#include <jansson.h>

typedef struct signature {
    char text[560];        /* "fast: max: nan-lost: long" */
    char kind[NAME_BYTES]; /* "nan-lost" */
    char name[96];         /* "max-nan-lost-long", fit to be a file's name */
    char title[600];       /* "max: NaN lost; needs an extent of 5 or more" */
} signature;

/* The signature of the failure that `w` saw in `reduced`. */
signature signature_of(const witness *w, const char *reduced);

/*
 * The signature of a failure that an engine saw and no worker can reproduce, made from its symptom.
 */
signature signature_of_symptom(const char *backend_name, const char *symptom);

/* The signature's text of a stored finding. One from before signatures named the exception gets
 * that part from its report. */
signature stored_signature(const json_t *record);

/* Whether a signature's text is of that backend, under any options. */
bool signature_blames(const char *text, const char *backend_name);
