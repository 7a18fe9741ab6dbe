#include "lib/fast/lines.h"

#include "lib/fast/build.h"
#include "lib/fast/walk.h"

#include <stdlib.h>

enum {
    /* With fewer side-by-side lines per thread than this, the threads split the terms instead. */
    LEAST_SIDE_BY_SIDE = 64,
    /* A bundle of this many cells stays in the first-level cache through a softmax's steps. */
    BUNDLE_CELLS = 4096,
};

/* The view with extent 1 on each axis that has no bit in `axes`. */
static ls_view only(const ls_view *view, unsigned axes) {
    ls_view part = *view;
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (!(axes >> axis & 1))
            part.shape.extents[axis] = 1;
    return part;
}

ls_lines ls_lines_to_reduce(const ls_view *from, const ls_attrs *attrs) {
    int rank = from->shape.rank;
    ls_list listed = attrs->of[LS_KEY_AXES].list;
    unsigned axes = ls_attrs_omit(attrs, LS_KEY_AXES) ? ~0U : 0;
    for (size_t i = 0; i < listed.length; i++)
        axes |= 1U << (listed.items[i] + rank) % rank;

    ls_view starts = only(from, ~axes);
    ls_view out = ls_view_dense(&starts.shape);
    ls_lines lines = {ls_plan_for(&out, &starts, NULL)};
    ls_view terms = only(from, axes);
    if (ls_shape_count(&terms.shape) == 0)
        return lines;
    // A plan follows its output's strides, so give it an output that lies as the terms do.
    ls_view order = terms;
    for (int axis = 0; axis < rank; axis++)
        order.strides[axis] = terms.strides[axis] ? llabs(terms.strides[axis]) : INT64_C(1) << 20;
    lines.terms = ls_plan_for(&order, &terms, NULL);
    return lines;
}

ls_lines ls_lines_along(const ls_view *from, int64_t axis) {
    unsigned along = 1U << (axis + from->shape.rank) % from->shape.rank;
    ls_view out = ls_view_dense(&from->shape);
    ls_view starts[] = {only(&out, ~along), only(from, ~along)};
    ls_view terms[] = {only(&out, along), only(from, along)};
    return (ls_lines){ls_plan_for(&starts[0], &starts[1], NULL),
                      ls_plan_for(&terms[0], &terms[1], NULL)};
}

typedef struct job {
    const ls_lines *lines;
    ls_op op;
    ls_bundle_work *work;
    float *out;
    const float *in;
    ls_machine for_terms;
    int64_t most_lines; /* in a bundle */
} job;

static void run_bundles(const void *context, int64_t first, int64_t length) {
    const job *j = context;
    const ls_plan *starts = &j->lines->starts;
    ls_walk walk = ls_walk_from(starts, first);
    while (length > 0) {
        int64_t count = ls_walk_stretch(&walk, ls_at_most(length, j->most_lines));
        j->work(j->op, &(ls_bundle){&j->lines->terms, (int)count, starts->rows[0].strides,
                                    j->out + walk.offsets[LS_OUT], j->in + walk.offsets[LS_LEFT],
                                    &j->for_terms});
        ls_walk_advance(&walk, count);
        length -= count;
    }
}

void ls_lines_run(const ls_lines *lines, ls_op op, ls_bundle_work *work, float *out,
                  const float *in, const ls_machine *machine) {
    ls_machine alone = {1, INT64_MAX, machine->kernels};
    int64_t count = lines->starts.count;
    int64_t terms = lines->terms.count > 0 ? lines->terms.count : 1;
    // Lines that lie side by side share their cache lines, and are read best in long rows.
    bool are_side_by_side = lines->starts.rows[0].strides[LS_LEFT] == 1;
    if (count / machine->threads < (are_side_by_side ? LEAST_SIDE_BY_SIDE : 1) && terms > 1) {
        ls_build(count, &alone, run_bundles,
                 &(job){lines, op, work, out, in, *machine, LS_BUNDLE_LINES});
        return;
    }
    ls_machine for_lines = ls_machine_weighted(machine, terms);
    int64_t most = ls_at_most((BUNDLE_CELLS - 1) / terms + 1, LS_BUNDLE_LINES);
    if (are_side_by_side && terms > 1) {
        int64_t share =
            (count / machine->threads + LS_MOST_LANES - 1) / LS_MOST_LANES * LS_MOST_LANES;
        most = ls_at_most(share, LS_BUNDLE_LINES);
        if (for_lines.grain < count)
            for_lines.grain = (for_lines.grain + most - 1) / most * most;
    }
    ls_build(count, &for_lines, run_bundles, &(job){lines, op, work, out, in, alone, most});
}
