/* The ways in which a backend is called for one run: its routes, variants and placements. */
#pragma once

#include "oracle/check/trial.h"

/* Holds each call to the trial's current values, and traces a divergence to its node. */
bool compare_every_way(trial *t, verdict *v);
