/* Finding the node that causes a divergence. Only a case's outputs are compared, since exposing a
 * node changes how it is run, so the search runs cut-down graphs. */
#pragma once

#include "oracle/check/trial.h"

/* `v` is the divergence that `how` gave in the trial's current run. Moves it to the first node that
 * goes wrong when run alone or, if none does, to a small group that goes wrong together. */
void locate(const trial *t, call_mode how, verdict *v);
