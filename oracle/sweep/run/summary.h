/* What a sweep prints. */
#pragma once

#include "oracle/sweep/run/journal.h"

/* On stderr: a bar that is redrawn on a terminal, and a line now and then elsewhere. `rate` is in
 * inputs a second. */
void sweep_show_progress(const sweep_plan *plan, const sweep_progress *done, double rate);
void sweep_clear_progress(void);

void sweep_print_summary(const sweep_plan *plan, const backend_info *tested,
                         const sweep_progress *done);
