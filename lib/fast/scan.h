/* The ops that go along one axis in order, carrying something from each cell to the next: cumsum,
 * argmax, argmin and scatter. The threads share out the lines. */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/plan.h"

typedef struct ls_scan {
    ls_plan starts;    /* Where each line starts, on each side. */
    ls_plan_row along; /* The cells of a line. */
    int64_t targets;   /* For a scatter, the extent of its result along the axis. */
    bool adds;         /* Whether a scatter adds. */
} ls_scan;

/* Plans a cumsum, an argmax or an argmin of a non-empty view. */
ls_scan ls_scan_of_fold(ls_op op, const ls_attrs *attrs, const ls_view *from);

/* Plans the writes of a scatter into a dense copy of x. The indices, which are the left side, must
 * not be empty. */
ls_scan ls_scan_of_scatter(const ls_attrs *attrs, const ls_shape *x, const ls_view *indices,
                           const ls_view *updates);

/* `type` is that of the terms or the updates. A narrow float's sums are left in F32. A scatter's
 * indices must be in range. */
void ls_scan_run(ls_op op, ls_type type, const ls_scan *scan, float *out, const float *left,
                 const float *right, const ls_machine *machine);
