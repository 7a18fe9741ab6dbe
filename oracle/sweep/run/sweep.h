/* Running a sweep on all cores. */
#pragma once

#include "oracle/sweep/run/journal.h"

/* Runs or resumes the sweep, and reports it. Returns the exit status. */
int sweep_run(const sweep_plan *plan, const backend_info *tested);

/* Saves and reports, as sweep_run does, a sweep whose chunks were all run elsewhere. */
int sweep_conclude(const sweep_plan *plan, const backend_info *tested, const sweep_progress *done);
