/* Gaps: what a campaign has not tested. Any gap keeps the result from being clean. */
#pragma once

#include "fuzz/campaign/state.h"

/* Whether some op or type is still to be judged, and has had too few cases to give up on it. */
bool has_untried_parts(const campaign *c);

/* Appends "op:type" for each op and type that were both judged, but never together. Returns how
 * many there are. */
int list_unjudged_pairs(const campaign *c, char *names, size_t size);

/* Appends the names of the types to a list, as append_name does. */
void append_types(char *names, size_t size, ls_type_set types);

/* The mean, over the agreeing cases, of the share of their outputs' cells that was not judged. */
double unjudged_share(const campaign *c);

/* Names each gap, for a campaign whose fuzzers and triage have stopped. */
void report_gaps(campaign *c, bool is_finished);
