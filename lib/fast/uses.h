/* How each node of a graph is used, and so which ones run together as a chain. */
#pragma once

#include "lib/fast/chain.h"
#include "lib/ir/graph.h"

typedef struct ls_use {
    bool is_needed;
    bool is_shared;  /* the node is read more than once */
    bool shows_nans; /* some output can tell one of its NaNs from another */
    size_t root;     /* the last node of this node's chain; the node itself if it runs alone */
    size_t first;    /* the first node of the chain; set only in a root */
    size_t next;     /* the next node in the chain */
    int length;      /* the number of nodes in the chain; set only in a root */
} ls_use;

/* Returns each node's use, by index, for the caller to free; or NULL when out of memory. A node
 * joins a chain that holds all its readers. */
ls_use *ls_find_uses(const ls_graph *graph, const int64_t *outputs, size_t output_count);

/* The steps and operands of a chain, before the operands have buffers and plans. */
typedef struct ls_outline {
    ls_step steps[LS_MOST_STEPS];
    size_t operands[LS_MOST_OPERANDS]; /* node indices */
    int step_count, operand_count;
} ls_outline;

void ls_outline_chain(ls_outline *outline, const ls_graph *graph, const ls_use *uses, size_t root);
