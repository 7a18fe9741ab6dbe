/* Which nodes of a graph an optimiser could rewrite together. */
#pragma once

#include "lib/ir/graph.h"
#include "oracle/contract/contract.h"

typedef struct chain_place {
    bool is_chained; /* The node feeds, or is fed by, another that computes. */
    /* The roundings of the other sums, products and quotients that may be regrouped with it: those
     * that have real algebra too, and that it reaches through such ops and through moves. */
    double other_roundings;
} chain_place;

/* One for each node, in the arena, or NULL when out of memory. */
chain_place *find_chains(ls_arena *arena, const contract *terms, const ls_graph *graph);
