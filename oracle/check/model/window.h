/* Windows: short stretches of a model that are run with only their last values exposed, so that the
 * backend fuses them as it does in the whole. */
#pragma once

#include "oracle/check/model/part.h"

/* Each window starts in the middle of the last, so any 9 nodes in a row lie within one. */
enum {
    WINDOW_NODES = 16,
    WINDOW_STRIDE = WINDOW_NODES / 2,
};

typedef struct window {
    const check_options *options;
    cutter *from; /* It holds the backend's own value of each node and operand. */
    unit units[WINDOW_NODES];
    size_t count;
    bool is_known_sound; /* Each node's value was found right on its own operands. */
    bool seeks_proof;    /* Intervals come first, whatever they cost. */
    measure seen;
} window;

/* Whether the window's results are allowed. After a divergence, the window holds just the nodes
 * that it takes. */
bool window_agrees(window *w, verdict *v);
