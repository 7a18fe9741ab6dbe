/* Drawing how each source lies in memory. */
#pragma once

#include "fuzz/generate/draft.h"

/* For a draft that has its nodes: in some cases, gives some sources layouts of their own. Takes
 * them all away if the backend has no use for them, or if the case is ill-formed. */
void draw_layouts(draft *d);
