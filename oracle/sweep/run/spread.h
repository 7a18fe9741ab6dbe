/* A sweep across a cluster. */
#pragma once

#include "oracle/support/slurm.h"
#include "oracle/sweep/run/plan.h"

/* The command that submits calls this, and so does each of its tasks. Returns the exit status. */
int spread_sweep(const sweep_plan *plan, const backend_info *tested, const slurm_job *job);
