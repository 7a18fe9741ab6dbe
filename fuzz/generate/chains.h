/* Drawing two or three given ops, of which each reads the one before it. */
#pragma once

#include "fuzz/generate/draft.h"

enum {
    MOST_CHAINED = 3,
};

typedef struct chain {
    size_t length;
    ls_op ops[MOST_CHAINED];
    bool is_undone; /* One more op then undoes the first, as far as the shapes let it. */
    int rank;       /* That of the input, or 0 for any. */
} chain;

/* Fills an empty draft, from an input of up to `cells` cells. With `may_cast`, a cast may stand
 * between two ops. Returns false if the shapes or the types that were drawn do not suit all the
 * ops, and the draft then has only some of them. */
bool add_chain(draft *d, const chain *wanted, int64_t cells, bool may_cast);
