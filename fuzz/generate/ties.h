/* The dims of a template that must change together, such as a row's length and its number of
 * blocks. They are found by trial, so a template need not declare them. */
#pragma once

#include "fuzz/generate/draft.h"

enum {
    MOST_DIMS = DRAFT_MOST_NODES * LS_MAX_RANK,
};

typedef struct tie {
    /* Unless `ratio` is 0, the dim is dim `leader` divided by it, rounded up. */
    size_t leader;
    int64_t ratio;
    int64_t multiple; /* Unless this is 0, a leader must be a multiple of it. */
} tie;

/* Fills in a zeroed tie for each dim of a template of at most DRAFT_MOST_NODES nodes. */
void find_ties(const test_case *pattern, tie *ties);

/* A tie for each dim of `template_of(text)`. The result lasts until another text is asked for. */
const tie *ties_of(const char *text);

/* The value of a dim whose tie has a ratio. */
int64_t tied_value(const tie *follower, const int64_t *values);

/* Gives each dim that follows another its value. */
void follow_ties(const tie *ties, size_t count, int64_t *values);

/* Writes the extents of a node's `shape` for these values of the dims. */
ls_list extents_for(const test_case *pattern, const case_node *node, const int64_t *values,
                    int64_t items[LS_MAX_RANK]);
