#include "lib/fast/move.h"

#include "lib/fast/build.h"
#include "lib/fast/control.h"
#include "lib/fast/map.h"
#include "lib/fast/walk.h"
#include "lib/tensor/word.h"

#include <math.h>

enum {
    /* The least extent, on both axes, for which the transpose kernel is used. */
    LEAST_TRANSPOSED = 4,
};

typedef struct copy_job {
    const ls_plan *plan;
    float *to;
    const float *from;
    const ls_kernels *kernels;
    /* The two axes of a transposition: down the source's columns, and along its rows. */
    ls_plan_row down, along;
} copy_job;

static void copy_leaf(const void *context, int64_t first, int64_t length) {
    const copy_job *job = context;
    const ls_plan_row *rows = job->plan->rows;
    bool are_neighbours = rows[0].strides[LS_OUT] == 1 && rows[0].strides[LS_LEFT] == 1;
    ls_walk walk = ls_walk_from(job->plan, first);
    while (length > 0) {
        int64_t stretch = ls_walk_stretch(&walk, length);
        ls_rows some = {job->to + walk.offsets[LS_OUT],
                        job->from + walk.offsets[LS_LEFT],
                        rows[1].strides[LS_OUT],
                        rows[1].strides[LS_LEFT],
                        are_neighbours ? ls_walk_rows(&walk, length) : 1,
                        stretch};
        ls_walk_pass(&walk, some.count, stretch);
        if (are_neighbours)
            job->kernels->copy_rows(&some);
        else
            ls_copy_stretch(some.to, rows[0].strides[LS_OUT], some.from, rows[0].strides[LS_LEFT],
                            stretch);
        length -= some.count * stretch;
    }
}

/* The plan's positions are tiles. Its first row goes down, and its second along. */
static void transpose_leaf(const void *context, int64_t first, int64_t length) {
    const copy_job *job = context;
    ls_walk walk = ls_walk_from(job->plan, first);
    for (; length > 0; length--, ls_walk_advance(&walk, 1))
        job->kernels->transpose(
            &(ls_rows){job->to + walk.offsets[LS_OUT], job->from + walk.offsets[LS_LEFT],
                       job->along.strides[LS_OUT], job->down.strides[LS_LEFT],
                       ls_at_most(job->down.extent - walk.coordinates[0] * LS_TRANSPOSED_ROWS,
                                  LS_TRANSPOSED_ROWS),
                       ls_at_most(job->along.extent - walk.coordinates[1] * LS_TRANSPOSED_COLUMNS,
                                  LS_TRANSPOSED_COLUMNS)});
}

static ls_plan_row in_tiles(ls_plan_row row, int64_t edge) {
    return (ls_plan_row){(row.extent - 1) / edge + 1,
                         {row.strides[LS_OUT] * edge, row.strides[LS_LEFT] * edge}};
}

static void transpose(copy_job job, int along, const ls_machine *machine) {
    ls_plan tiles = *job.plan;
    job.down = tiles.rows[0];
    job.along = tiles.rows[along];
    for (int i = along; i > 1; i--)
        tiles.rows[i] = tiles.rows[i - 1];
    tiles.rows[0] = in_tiles(job.down, LS_TRANSPOSED_ROWS);
    tiles.rows[1] = in_tiles(job.along, LS_TRANSPOSED_COLUMNS);
    tiles.count = tiles.count / job.down.extent / job.along.extent * tiles.rows[0].extent *
                  tiles.rows[1].extent;
    ls_machine for_tiles = ls_machine_weighted(machine, job.plan->count / tiles.count);
    job.plan = &tiles;
    ls_build(tiles.count, &for_tiles, transpose_leaf, &job);
}

/* Returns the plan row along which the source is contiguous, if the output is contiguous along
 * another row and the copy is worth transposing. Otherwise returns 0. */
static int transposed_row(const ls_plan *plan) {
    const ls_plan_row *rows = plan->rows;
    if (rows[0].strides[LS_OUT] != 1 || rows[0].strides[LS_LEFT] == 0 ||
        rows[0].extent < LEAST_TRANSPOSED)
        return 0;
    for (int i = 0; i < plan->row_count; i++)
        if (rows[i].strides[LS_LEFT] == 1 && rows[i].extent >= LEAST_TRANSPOSED)
            return i;
    return 0;
}

void ls_copy_run(const ls_plan *plan, float *to, const float *from, const ls_machine *machine) {
    static const ls_attrs no_attrs;
    copy_job job = {plan, to, from, machine->kernels};
    int along = transposed_row(plan);
    bool has_rows = plan->row_count > 1 && plan->rows[0].strides[LS_LEFT] == 1 &&
                    plan->rows[0].extent >= LEAST_TRANSPOSED;
    if (along > 0)
        transpose(job, along, machine);
    else if (plan->slots[LS_OUT] == LS_SLOT_OWN && !has_rows)
        ls_map_run(
            &(ls_map){plan, machine->kernels->of[LS_OP_KEEP_LEFT], &no_attrs, to, from, from},
            machine);
    else
        ls_build(plan->count, machine, copy_leaf, &job);
}

/* Not inlined, so that no addition can be moved across a change of the control register. */
static __attribute__((noinline)) void sum_in_order(const ls_plan *plan, float *to,
                                                   const float *from) {
    const ls_plan_row *row = &plan->rows[0];
    float total = 0.0F;
    ls_walk walk = ls_walk_from(plan, 0);
    for (int64_t done = 0; done < plan->count; done += row->extent) {
        const float *cells = from + walk.offsets[LS_LEFT];
        for (int64_t i = 0; i < row->extent; i++)
            total += cells[i * row->strides[LS_LEFT]];
        ls_walk_advance(&walk, row->extent);
    }
    *to = isnan(total) ? ls_cell_of(LS_WORD_NAN) : total;
}

void ls_sum_run(const ls_plan *plan, float *to, const float *from) {
    ls_control callers = ls_control_enter();
    sum_in_order(plan, to, from);
    ls_control_leave(callers);
}
