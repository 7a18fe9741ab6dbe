/* What a program or a mutator was built for, and the campaign that runs it. */
#pragma once

#include "fuzz/board/board.h"
#include "fuzz/targets/target.h"

extern const fuzz_target *const this_target;

/* The campaign's, or an empty one of its own if it runs alone. */
campaign_board *this_board(void);

/* The target's profile, within what the campaign asks for. */
profile this_profile(void);
