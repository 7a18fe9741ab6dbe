/* Cutting a few connected ops out of a model, at other sizes and in other types. */
#pragma once

#include "fuzz/generate/draft.h"
#include "fuzz/generate/models.h"

enum {
    MOST_CUT_OPS = 16,
};

typedef struct subgraph {
    const model *from;
    size_t count;
    int64_t ids[MOST_CUT_OPS]; /* In rising order. */
} subgraph;

/* Both take only ops that the draft's profile allows, and may find none. */

/* A node, and the nearest of the ops that it depends on. */
subgraph block_of(const draft *d, const model *from, int64_t sink);

/* A *window*: a few ops around a random one, before it and after it. */
subgraph random_window(draft *d, const model *from);

/* Copies the ops to an empty draft, with tensors of up to about `cells` cells. Their other parents
 * become sources. Returns false if the extents or the types that were drawn do not fit, and the
 * draft then has only some of the nodes. */
bool add_subgraph(draft *d, const subgraph *part, int64_t cells);
