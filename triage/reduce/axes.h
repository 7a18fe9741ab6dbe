/* Changing the extent of a group of axes, in every node that has one of them. */
#pragma once

#include "triage/reduce/ties.h"

typedef struct resizing {
    axis_id group;
    int64_t unit, extent; /* Each `unit` cells of an axis become `extent`. */
    bool keeps_back;      /* The cells go from the front. */
    bool drops;           /* removes the axes, whose new extent is 1 */
    axis_id absorber;     /* a group that is multiplied by the old extent, or NO_AXIS */
    /* Keeps the exact cells that stay, instead of generating fewer the same way. */
    bool lists_cells;
} resizing;

/* The best case with that change. */
test_case *resized(reducer *r, const axis_id *groups, resizing change);
