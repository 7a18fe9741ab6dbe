/* Cliffs: cells that a liberty may move by far more than any small noise would show. A flush turns
 * log(1e-40) into -inf, and a zero's sign decides that of 1 / 0. The spread says nothing about such
 * a cell, nor about any that depends on it. */
#pragma once

#include "lib/ir/graph.h"
#include "oracle/contract/contract.h"

typedef struct cliff_search {
    const contract *terms;
    const ls_graph *graph;
    const ls_node *node;      /* An op node that has cells. */
    ls_tensor *const *values; /* By index: those of the node and its operands. */
    ls_tensor **const *noisy; /* The operands in each noisy run. The first has a NaN for a cliff. */
    bool has_noisy_operand;   /* Rounding may have moved one of the operands. */
} cliff_search;

/* Sets `*cliffs` to a tensor of the node's shape that is NaN in each cliff, or to NULL if the node
 * has none. The caller frees it. Fails when out of memory. */
bool find_cliffs(const cliff_search *search, ls_tensor **cliffs, ls_error *error);

/* A value's noise cancels in x - x or x / (x * y). Its real error need not, where a compiler may
 * compute x twice and in two ways, or read it once with extra precision. */
bool may_cancel_twins(const contract *terms, const ls_graph *graph, const ls_node *node);

/* Whether the node may jump by whole integers or to another cell, which a few noisy runs need not
 * show. The spread then says nothing about any of its cells. */
bool is_beyond_noise(const cliff_search *search);
