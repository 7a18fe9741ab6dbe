/* Drawing an instance of the profile's template. */
#pragma once

#include "fuzz/generate/draft.h"

/* Fills an empty draft and finishes it, as sealing would. If `old` is an instance too, most of its
 * extents and data are kept, and borrowed. Returns false if the extents that were drawn do not fit.
 */
bool draw_instance(draft *d, const test_case *old);
