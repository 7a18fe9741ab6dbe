/* The finding.json of a new finding. */
#pragma once

#include "triage/signature.h"

#include <jansson.h>

/* Makes the record of a finding. Runs the reproducer some more, to measure how often it fails, and
 * from which sizes. */
json_t *describe_finding(witness *w, const signature *cause, const char *reduced);

/* Makes the record for an input that failed in an engine, but in none of `runs` runs since. */
json_t *describe_symptom(const witness *w, const signature *cause, int runs);

/* Makes a record that is only for a report, with few runs. */
json_t *describe_briefly(witness *w, const char *text);
