/* What a program or a mutator was built for, and the campaign that runs it. */
#pragma once

#include "fuzz/shared/state.h"
#include "fuzz/targets/target.h"

extern const fuzz_target *const this_target;

/* The campaign's shared state, or an empty private one if the target runs alone. */
shared_state *this_shared_state(void);

/* The target's profile, within what the campaign asks for. */
profile this_profile(void);
