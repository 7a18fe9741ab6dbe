/* An adapter's OPS, TYPES and TAKES, as what its backend supports. */
#pragma once

#include "oracle/backends/support.h"
#include "oracle/backends/switches.h"
#include "oracle/case/error.h"

#include <jansson.h>

/* Returns "" for a value that is no string. */
static inline const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

/* Fills in `declared` from the adapter's description of itself. Fails on a name that is unknown,
 * and on a listed op that the types leave no use for. */
bool read_declaration(const json_t *info, support *declared, case_error *error);

/* Fails if there are too many switches, or if a text of one is too long. */
bool read_switches(const json_t *info, switch_table *switches, case_error *error);
