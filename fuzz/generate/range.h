/* Keeping a case's data within the values that a backend takes. */
#pragma once

#include "fuzz/generate/draft.h"

/* Replaces each float that the profile's backend does not take, or that is outside its range, in
 * all sources but a template's consts. Returns false if some source has no word in the range. */
bool keep_in_range(draft *d);
