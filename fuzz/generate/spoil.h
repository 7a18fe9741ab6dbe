/* Making a case ill-formed, mostly by as little as it takes. */
#pragma once

#include "fuzz/generate/draft.h"

/*
 * Damages a sealed draft and makes it expect the refusal. Leaves it unchanged if no damage that is
 * tried makes it ill-formed.
 */
void spoil(draft *d);
