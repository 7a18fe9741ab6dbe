/* gather, and the check of the indices that goes before a gather or a scatter. */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/plan.h"

/* x is the left side, and the indices are the right one. */
typedef struct ls_gather {
    ls_plan plan;           /* Its left side stays at index 0 of the axis. */
    int64_t extent, stride; /* Those of that axis. */
} ls_gather;

/* The result must not be empty. */
ls_gather ls_gather_of(const ls_attrs *attrs, const ls_view *x, const ls_view *indices,
                       const ls_shape *result);

/* The indices must be in range. */
void ls_gather_run(const ls_gather *gather, float *out, const float *x, const float *indices,
                   const ls_machine *machine);

/* Refuses the first index on the plan's left side that is outside an axis of this extent. */
ls_status ls_check_indices(const ls_plan *plan, const float *indices, int64_t extent,
                           ls_error *error);
