/* The parts of the report that say what a campaign reached in the backend, and what it passed over.
 */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* What --exclude left out, and what became of the failing inputs, also in merged campaigns. */
void write_omissions(FILE *out, json_t *campaign);

/* The campaign's "backend_features", with a heading, if there are any. */
void write_backend_features(FILE *out, json_t *campaign);
