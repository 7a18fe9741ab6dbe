/* Drawing spellings, for the backends that have some. */
#pragma once

#include "fuzz/generate/draft.h"

/* Gives nodes that have no spelling one, and draws `setup dynamic=` and `opset=`. Takes away those
 * that the backend lacks. */
void draw_spellings(draft *d);
