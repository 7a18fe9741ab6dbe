/* Which nodes of a graph an optimiser could rewrite together. */
#pragma once

#include "lib/ir/graph.h"
#include "oracle/contract/contract.h"
#include "oracle/contract/rules.h"

typedef struct chain_place {
    bool is_chained; /* The node feeds, or is fed by, another that computes. */
    /* The roundings of the other sums, products and quotients that may be regrouped with it: those
     * that have real algebra too, and that it reaches through such ops and through moves. */
    double other_roundings;
    /* The node is a step of a composite that holds a sum and may take it in any order. The
     * composite's other terms and scales may then join that sum, as a GEMM's bias does. The same
     * goes for a matmul and the scale of a dequantize that it reads. */
    bool is_in_fused_sum;
    bool is_factor;     /* The node reaches a product through nothing but moves, casts and sums. */
    bool is_inner_step; /* The node is a step of a composite, and not the one that gives its result.
                         */
} chain_place;

/* Returns a chain_place for each node, allocated in the arena, or NULL when out of memory. */
chain_place *find_chains(ls_arena *arena, const contract *terms, const ls_graph *graph);
