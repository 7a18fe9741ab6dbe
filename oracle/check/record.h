/* JSON that is stored. Each function that fails says why on stderr. */
#pragma once

#include "oracle/check/declines.h"
#include "oracle/contract/contract.h"

#include <jansson.h>

enum {
    /* The counts in campaign.json stop here, so that the fuzzers mostly only read them. */
    COUNT_CEILING = 1000,
};
#include <stdbool.h>

/* These return "" or 0 for a key that is missing. */
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);

/* The object at a key, which is made if it is missing. */
json_t *object_at(json_t *object, const char *key);

/* Sets a key to the printable form of any bytes. */
void set_printable(json_t *object, const char *key, const char *text);

/* Sets a key to a contract's statements, with "; " between them, unless it is strict. */
void set_contract(json_t *object, const char *key, const contract *terms);

/* Sets a key to an array of `by` (backend or lockstep), `reason` and `cases`. */
void set_declines(json_t *object, const char *key, const decline_table *table);

/* Sets a key to the present time, as in 2030-01-31T23:59:59Z. */
void set_now(json_t *object, const char *key);

bool json_save(const char *where, const json_t *value, size_t flags);

/* Loads a JSON file. Returns NULL unless its "format" is from 1 to `format`. */
json_t *json_load_versioned(const char *where, int format);
