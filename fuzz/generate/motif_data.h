/* The sources of a motif. A wrong rewrite mostly shows on ordinary numbers, but often only on those
 * of one kind: all below zero, far from zero, or equal. */
#pragma once

#include "fuzz/generate/draft.h"

/* Draws new data for the sources that do not keep theirs, and which of them are consts. */
void draw_motif_data(draft *d);
