/* What a runtime's maintainers are sent: upstream.md, and for an adapter the script that it shows.
 * Each function that fails says why on stderr. */
#pragma once

#include "triage/witness.h"

#include <jansson.h>

#define UPSTREAM_REPORT "upstream.md"

/* Has the blamed backend write the failure that `w` saw in `text` as a script, if it can. */
bool upstream_write_script(const witness *w, const char *text, const char *folder);

/* Writes the report from a finding's record, and from any script that is in the folder. */
bool upstream_write_report(const witness *w, const char *text, const json_t *record,
                           const char *folder);

/* Both, for a finding that has just been filed in `folder`. */
void upstream_write(const witness *w, const char *text, const char *folder);
