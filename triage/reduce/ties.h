/* Axes that must change together, such as the rows of both operands of an add and of its result. */
#pragma once

#include "triage/reduce/reducer.h"

/* An axis of a node, as `id * LS_MAX_RANK + axis`. A group goes by the lowest of its axes. */
typedef size_t axis_id;

#define NO_AXIS SIZE_MAX

static inline axis_id axis_of_node(size_t id, int axis) {
    return id * LS_MAX_RANK + (size_t)axis;
}

typedef enum tie_kind {
    /* The extents of a group are equal, or multiples of the least of them, as the channels of a
     * conv's input are of its weight's. */
    TIE_EXTENTS,
    TIE_EQUAL_EXTENTS,
    /* The axes of a group can only be dropped together, as can one of a conv's spatial axes in its
     * input, its weight and its result. Their extents may have nothing in common. */
    TIE_ROLES,
} tie_kind;

/* The group of each axis of the best case's sound nodes, for the caller to free. */
axis_id *group_axes(const reducer *r, tie_kind kind);

/* Makes one group of two, in the result of group_axes. */
void merge_groups(const reducer *r, axis_id *groups, axis_id first, axis_id second);

/* The least extent in a group. */
int64_t unit_of_group(const reducer *r, const axis_id *groups, axis_id group);
