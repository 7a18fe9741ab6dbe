/* The axes that one node ties together, where that is no map from its result's axes to a parent's:
 * those of the indexing ops, and those that an expansion hides behind a reshape. */
#pragma once

#include "triage/reduce/ties.h"

enum {
    RESULT = -1,
};

typedef struct tie_end {
    int tensor; /* The number of a parent, or RESULT. */
    int axis;
} tie_end;

typedef struct tie_list {
    size_t count;
    tie_end items[2 * LS_MOST_EXPANDED_PARENTS * LS_MAX_RANK][2];
} tie_list;

tie_list hidden_ties(const ls_graph *graph, const ls_node *node, tie_kind kind);
