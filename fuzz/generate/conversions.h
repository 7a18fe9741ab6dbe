/* Drawing data for what a source is converted to, which is known only once the graph is. */
#pragma once

#include "fuzz/generate/draft.h"

/*
 * Gives the sources that are cast or quantised the edges of their new type, and the sources that
 * are scales or zero points data that suits them. Each is redrawn with this chance.
 */
void aim_at_conversions(draft *d, int percent);

/* Mostly makes the data of a case with an i64 small, since one result past 32 bits leaves the whole
 * case out. */
void avoid_i64_overflow(draft *d);
