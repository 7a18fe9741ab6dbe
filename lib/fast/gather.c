#include "lib/fast/gather.h"

#include "lib/fast/build.h"
#include "lib/fast/walk.h"

#include <string.h>

ls_gather ls_gather_of(const ls_attrs *attrs, const ls_view *x, const ls_view *indices,
                       const ls_shape *result) {
    int rank = x->shape.rank;
    int along = (int)(attrs->of[LS_KEY_AXIS].integer + rank) % rank;
    ls_view left = *x;
    ls_view right = *indices;
    left.strides[along] = 0;
    if (!attrs->of[LS_KEY_ELEMENTS].integer) {
        // The axes of the indices take the place of one axis of x.
        int end = along + indices->shape.rank;
        for (int axis = 0; axis < result->rank; axis++) {
            bool is_of_indices = axis >= along && axis < end;
            int of_x = axis < along ? axis : axis - end + along + 1;
            left.strides[axis] = is_of_indices ? 0 : x->strides[of_x];
            right.strides[axis] = is_of_indices ? indices->strides[axis - along] : 0;
        }
    }
    ls_view out = ls_view_dense(result);
    return (ls_gather){ls_plan_for(&out, &left, &right), x->shape.extents[along],
                       x->strides[along]};
}

typedef struct job {
    const ls_gather *gather;
    float *out;
    const float *x, *indices;
} job;

static int64_t offset_of(const ls_gather *gather, float index) {
    int64_t position = ls_integer_of(index);
    return (position + (position < 0) * gather->extent) * gather->stride;
}

static void run_cells(const void *context, int64_t first, int64_t length) {
    const job *j = context;
    const int64_t *strides = j->gather->plan.rows[0].strides;
    ls_walk walk = ls_walk_from(&j->gather->plan, first);
    while (length > 0) {
        int64_t stretch = ls_walk_stretch(&walk, length);
        float *out = j->out + walk.offsets[LS_OUT];
        const float *x = j->x + walk.offsets[LS_LEFT];
        const float *indices = j->indices + walk.offsets[LS_RIGHT];
        if (strides[LS_RIGHT] == 0 && strides[LS_LEFT] == 1) // a row of an embedding
            memcpy(out, x + offset_of(j->gather, *indices), (size_t)stretch * sizeof *out);
        else
            for (int64_t i = 0; i < stretch; i++)
                out[i] =
                    x[i * strides[LS_LEFT] + offset_of(j->gather, indices[i * strides[LS_RIGHT]])];
        ls_walk_advance(&walk, stretch);
        length -= stretch;
    }
}

void ls_gather_run(const ls_gather *gather, float *out, const float *x, const float *indices,
                   const ls_machine *machine) {
    ls_build(gather->plan.count, machine, run_cells, &(job){gather, out, x, indices});
}

ls_status ls_check_indices(const ls_plan *plan, const float *indices, int64_t extent,
                           ls_error *error) {
    const ls_plan_row *row = &plan->rows[0];
    ls_walk walk = ls_walk_from(plan, 0);
    for (int64_t done = 0; done < plan->count; done += row->extent) {
        for (int64_t i = 0; i < row->extent; i++) {
            int64_t index =
                ls_integer_of(indices[walk.offsets[LS_LEFT] + i * row->strides[LS_LEFT]]);
            if ((uint64_t)(index + extent) >= (uint64_t)(2 * extent))
                return ls_bad_index(error, index, extent);
        }
        ls_walk_advance(&walk, row->extent);
    }
    return LS_OK;
}
