/* What a running campaign wants of its next case. */
#pragma once

#include "fuzz/shared/state.h"

/* A target's profile within the campaign's limits, and steered by what it has met so far. It
 * borrows from `shared`. `cases` may be NULL. */
profile campaign_profile(shared_state *shared, const profile *cases);
