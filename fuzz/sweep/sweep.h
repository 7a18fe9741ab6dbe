/* Running a sweep on all cores. */
#pragma once

#include "fuzz/sweep/journal.h"

/* Returns the exit status. */
int sweep_run(const sweep_plan *plan, const backend_card *tested);

/* The end of that, for a sweep whose chunks were all run elsewhere. */
int sweep_conclude(const sweep_plan *plan, const backend_card *tested, const sweep_progress *done);
