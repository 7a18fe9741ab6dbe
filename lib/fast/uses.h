/* How each node of a graph is used, and so which ones run together as a chain. */
#pragma once

#include "lib/fast/chain.h"
#include "lib/ir/graph.h"

typedef struct ls_use {
    bool is_needed;
    bool is_shared;  /* it is read more than once */
    bool shows_nans; /* some output can tell one of its NaNs from another */
    size_t root;     /* the last node of its chain, which may be itself alone */
    size_t first;    /* of a root: the first node of its chain */
    size_t next;     /* in its chain */
    int length;      /* of a root's chain */
} ls_use;

/* By index, for the caller to free; or NULL. A node joins a chain that holds all its readers. */
ls_use *ls_find_uses(const ls_graph *graph, const int64_t *outputs, size_t output_count);

/* A root's chain, but for where its operands lie. */
typedef struct ls_outline {
    ls_step steps[LS_MOST_STEPS];
    size_t operands[LS_MOST_OPERANDS]; /* indices */
    int step_count, operand_count;
} ls_outline;

void ls_outline_chain(ls_outline *outline, const ls_graph *graph, const ls_use *uses, size_t root);
