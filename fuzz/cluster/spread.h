/* A campaign across a cluster. */
#pragma once

#include "fuzz/campaign/plan.h"
#include "oracle/support/slurm.h"

/* The command that submits calls this, and so does each of its tasks. Returns the exit status. */
int spread_campaign(const campaign_plan *plan, const slurm_job *job);
