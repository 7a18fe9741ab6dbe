/* How a campaign is going, and how it went. */
#pragma once

#include "fuzz/campaign/state.h"

void show_progress(campaign *c, bool for_the_record);

/* Says what each fuzzer did and what was found. */
void sum_up(campaign *c);

/* Says the last line, and returns the exit status. */
int pronounce(campaign *c, bool has_report);
