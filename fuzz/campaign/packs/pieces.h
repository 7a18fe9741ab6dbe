/* Finding the few nodes at fault in a member of a pack. Each step of a reduction costs a compile,
 * so here all its likely *pieces* share one: each op alone, each with a producer, and the graph of
 * the failing output. */
#pragma once

#include "fuzz/campaign/packs/check.h"

/* Samples the smallest piece of a failed member that fails too, or else the pack that it was in. */
void sample_member(packer *p, const member *m);
