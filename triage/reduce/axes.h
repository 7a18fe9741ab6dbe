/* Axes that must change together, such as the rows of both operands of an add and of its result. */
#pragma once

#include "triage/reduce/reducer.h"

/* An axis of a node, as `id * LS_MAX_RANK + axis`. A group goes by the lowest of its axes. */
typedef size_t axis_id;

#define NO_AXIS SIZE_MAX

/* The group of each axis of the best case's sound nodes, for the caller to free. */
axis_id *group_axes(const reducer *r);

typedef struct resizing {
    axis_id group;
    int64_t extent, offset; /* the window that is kept */
    bool drops;             /* removes the axes, whose new extent is 1 */
    axis_id absorber;       /* a group that is multiplied by the old extent, or NO_AXIS */
    /* Keeps the window's exact cells, instead of generating fewer the same way. */
    bool lists_cells;
} resizing;

/* The best case with that change. */
test_case *resized(reducer *r, const axis_id *groups, resizing change);
