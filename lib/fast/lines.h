/* A tensor seen as lines: each holds the terms that a reduction or a softmax takes together. They
 * are worked on in bundles of neighbours. */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/plan.h"

typedef struct ls_lines {
    ls_plan starts; /* Where each line starts, in the output and on the left side. */
    /* Where a line's terms lie, relative to its start. The count is 0 if there are none. */
    ls_plan terms;
} ls_lines;

/* Returns the lines of a reduction, one for each cell of the result, which must not be empty. The
 * terms are in memory order. */
ls_lines ls_lines_to_reduce(const ls_view *from, const ls_attrs *attrs);

/* Returns the lines along `axis` of a non-empty view, for a dense output of the same shape. */
ls_lines ls_lines_along(const ls_view *from, int64_t axis);

/* Up to LS_BUNDLE_LINES lines whose starts are evenly spaced. */
typedef struct ls_bundle {
    const ls_plan *terms;
    int count;
    const int64_t *spacing; /* The distance between the lines' starts, by side. */
    float *out;
    const float *in;
    const ls_machine *machine; /* The machine that splits the terms among threads. */
} ls_bundle;

typedef void ls_bundle_work(ls_op op, const ls_bundle *bundle);

/* Gives `work` every line once, with the control register at its default. The threads share out the
 * lines or, where those are few and long, the terms of each bundle. */
void ls_lines_run(const ls_lines *lines, ls_op op, ls_bundle_work *work, float *out,
                  const float *in, const ls_machine *machine);
