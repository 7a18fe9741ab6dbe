/* The copy pass and the in-order sum pass. Both read a plan's left side. */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/plan.h"

void ls_copy_run(const ls_plan *plan, float *to, const float *from, const ls_machine *machine);

/* The order of additions is part of the result, so this is neither split nor vectorised. */
void ls_sum_run(const ls_plan *plan, float *to, const float *from);
