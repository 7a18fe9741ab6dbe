/* Telling whether a failure comes from what earlier calls left behind, as a stale cache does. The
 * candidate cannot be reset, so this goes by what it does on sizes that it has never seen. */
#pragma once

#include "fuzz/harness/variants.h"

bool depends_on_history(const failing_example *f);
