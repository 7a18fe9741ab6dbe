/* Gaps: what a campaign has not tested. Any gap keeps the result from being clean. */
#pragma once

#include "fuzz/campaign/state.h"

/* Whether some op is still to be judged, and has had too few cases to give up on it. */
bool has_untried_ops(const campaign *c);

/* The mean, over the agreeing cases, of the share of their outputs' cells that was not judged. */
double unjudged_share(const campaign *c);

/* Names each gap, for a campaign whose fuzzers and triage have stopped. */
void report_gaps(campaign *c, bool is_finished);
