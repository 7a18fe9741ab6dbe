/* A campaign: the engines on every target, with triage as it goes. */
#pragma once

#include "fuzz/campaign/plan.h"

/* Runs the campaign, and returns the exit status. */
int campaign_run(const campaign_plan *plan);
