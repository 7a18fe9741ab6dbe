/* What a lane does with each verdict, apart from sampling a failure. */
#pragma once

#include "fuzz/board/board.h"

/* Counts a case for the lane and, if the lane makes cases, for the whole campaign. Returns an
 * earlier case to run again, or NULL; its verdict goes to `account_for_canary`. */
const char *account_for_case(campaign_board *shared, lane_board *lane, const char *text,
                             size_t length, const test_case *c, const verdict *v, bool makes_cases);

void account_for_canary(campaign_board *shared, const verdict *v);
