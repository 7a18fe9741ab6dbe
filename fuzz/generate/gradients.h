/* Gradients of a draft. They come last, once the graph that they are about stands. */
#pragma once

#include "fuzz/generate/draft.h"

/* Now and then gives the draft's last floats a cotangent each, and asks for some gradients. `old`
 * is the case that the draft is an edit of, or NULL. */
void draw_gradients(draft *d, const test_case *old);
