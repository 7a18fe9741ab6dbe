/* A campaign or a sweep across a cluster. Each function is called by the command that submits and
 * by each of its tasks, and returns the exit status. */
#pragma once

#include "fuzz/campaign/plan.h"
#include "fuzz/cluster/slurm.h"
#include "fuzz/sweep/plan.h"

int spread_campaign(const campaign_plan *plan, const slurm_job *job);
int spread_sweep(const sweep_plan *plan, const backend_card *tested, const slurm_job *job);
