/* What would make a divergence go away, and at what cost. Finding that out takes many times as long
 * as the check, so a large case gets no advice until it is reduced. */
#pragma once

#include "oracle/check/trial.h"

/* Sets the verdict's excuse for the cells that a node was given, and how sharply the node would be
 * judged with it. */
void advise_liberties(const trial *t, int64_t node, const float *cells, verdict *v);

/* For the divergence that `how` gave: tries whether the backend agrees on smaller inputs. */
void advise_range(const trial *t, probe how, verdict *v);
