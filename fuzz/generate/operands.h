/* Drawing data for the part that a source plays, which is known only once the graph is. */
#pragma once

#include "fuzz/generate/draft.h"

/* Gives data that suits their readers to the sources that are variances, masks, slopes, the rows of
 * a norm and the like. Each is redrawn with up to this chance. */
void aim_at_operands(draft *d, int percent);
