/* Drawing a case's `schedule` and `setup`. */
#pragma once

#include "fuzz/generate/draft.h"

/*
 * Draws one setting for a draft that has its nodes. The thread count is always written, so that a
 * reproducer runs the same on any machine.
 */
void draw_setting(draft *d, setting key);

/* Takes over another case's value, unless it would make this case slow. */
void inherit_setting(draft *d, setting key, int64_t value);
