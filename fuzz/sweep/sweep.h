/* Running a sweep on all cores. */
#pragma once

#include "fuzz/sweep/plan.h"

/* Returns the exit status. */
int sweep_run(const sweep_plan *plan, const backend_card *tested);
