/* What would make a divergence go away, and at what cost. Finding that out takes many times as long
 * as the check, so a large case gets no advice until it is reduced. */
#pragma once

#include "oracle/check/trial.h"

/* Sets the verdict's excuse for the cells that a node was given, and how sharply the node would be
 * judged with it. */
void advise_liberties(const trial *t, int64_t node, const float *cells, verdict *v);

/* Tests whether the divergence that `how` gave goes away on smaller inputs. */
void advise_range(const trial *t, call_mode how, verdict *v);
