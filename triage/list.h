/* The findings as a list for the terminal. */
#pragma once

#include <jansson.h>

/* Lines for the caller to free, with no newline after the last: the findings of `dir` under a
 * heading for each harm, each with its variants. Those that `known` has, which may be NULL, are
 * marked. */
char *findings_in_lines(const char *dir, json_t *findings, json_t *known);

/* The heading under which a finding stands. */
const char *finding_heading(const char *name, json_t *record);

/* The inputs that were triaged to a finding and to its variants. */
double finding_hits(const json_t *record);
