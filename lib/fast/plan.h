/* A broadcast plan: how to visit an output and its inputs together. */
#pragma once

#include "lib/fast/view.h"

typedef enum ls_side {
    LS_OUT,
    LS_LEFT,
    LS_RIGHT,
    LS_SIDES,
} ls_side;

/* Where a side finds the cell at position p. */
typedef enum ls_slot {
    LS_SLOT_OWN,    /* at p; preferred where LS_SLOT_FIRST would also be true */
    LS_SLOT_FIRST,  /* at 0 */
    LS_SLOT_WALKED, /* wherever the walk lands */
    LS_SLOTS,
} ls_slot;

typedef struct ls_plan_row {
    int64_t extent;
    int64_t strides[LS_SIDES]; /* 0 where a side is broadcast */
} ls_plan_row;

/* A row for each output axis, innermost first, and at least one. Axes of extent 1 are dropped, and
 * neighbours that every side crosses evenly are merged. */
typedef struct ls_plan {
    int64_t count;
    int row_count;
    ls_plan_row rows[LS_MAX_RANK];
    ls_slot slots[LS_SIDES];
} ls_plan;

/* The views must have the same non-empty shape. `right` may be NULL, and then gets LS_SLOT_FIRST.
 * Positions follow the order in which the output lies in memory. */
ls_plan ls_plan_for(const ls_view *out, const ls_view *left, const ls_view *right);
