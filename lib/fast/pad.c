#include "lib/fast/pad.h"

#include "lib/fast/build.h"
#include "lib/fast/walk.h"

#include <stdlib.h>

ls_padding ls_padding_of(const ls_attrs *attrs, const ls_view *from, const ls_shape *result) {
    ls_padding padding = {(ls_pad_mode)attrs->of[LS_KEY_MODE].integer,
                          result->rank > 0 ? result->rank : 1, .axes[0] = {1, 0, 1}};
    for (int axis = 0; axis < result->rank; axis++)
        padding.axes[axis] =
            (ls_padded_axis){result->extents[axis], attrs->of[LS_KEY_PADS].list.items[axis],
                             from->shape.extents[axis], from->strides[axis]};
    padding.rows = ls_shape_count(result) / padding.axes[padding.rank - 1].length;
    return padding;
}

/* Adds to `*offset` where a place of the result lies in the parent. Returns false if it holds the
 * value instead. */
static bool follow(ls_pad_mode mode, const ls_padded_axis *axis, int64_t place, int64_t *offset) {
    int64_t last = axis->extent - 1;
    place -= axis->before;
    if (mode == LS_PAD_EDGE || (mode == LS_PAD_REFLECT && last == 0)) {
        place = place > 0 ? ls_at_most(place, last) : 0;
    } else if (mode == LS_PAD_REFLECT) {
        place = last - llabs(llabs(place) % (2 * last) - last);
    } else if (mode == LS_PAD_WRAP) {
        place = place < 0 ? last - (-place - 1) % axis->extent : place % axis->extent;
    } else if (place < 0 || place > last) {
        return false;
    }
    *offset += place * axis->stride;
    return true;
}

typedef struct job {
    const ls_padding *padding;
    float *out;
    const float *in;
    float value;
    const ls_kernels *kernels;
} job;

static void fill_border(const job *j, float *out, const float *in, int64_t first, int64_t end) {
    const ls_padding *p = j->padding;
    for (int64_t place = first; place < end; place++) {
        int64_t offset = 0;
        out[place] =
            in && follow(p->mode, &p->axes[p->rank - 1], place, &offset) ? in[offset] : j->value;
    }
}

/* Adds to `*offset` where a place on the first `axes` axes, in row-major order, lies in the parent.
 * Returns false if it holds the value instead. */
static bool follow_all(const ls_padding *p, int axes, int64_t place, int64_t *offset) {
    for (int axis = axes - 1; axis >= 0; place /= p->axes[axis--].length)
        if (!follow(p->mode, &p->axes[axis], place % p->axes[axis].length, offset))
            return false;
    return true;
}

/* The places of the result, on one axis, that hold the parent's cells in their order. */
typedef struct middle {
    int64_t start, end;
} middle;

static middle middle_of(const ls_padded_axis *axis, int64_t first, int64_t end) {
    return (middle){axis->before > first ? axis->before : first,
                    ls_at_most(axis->before + axis->extent, end)};
}

static void run_rows(const void *context, int64_t first, int64_t length) {
    const job *j = context;
    const ls_padding *p = j->padding;
    const ls_padded_axis *inner = &p->axes[p->rank - 1];
    middle m = middle_of(inner, 0, inner->length);
    for (int64_t row = first; row < first + length; row++) {
        float *out = j->out + row * inner->length;
        int64_t offset = 0;
        if (m.start >= m.end || !follow_all(p, p->rank - 1, row, &offset)) {
            fill_border(j, out, NULL, 0, inner->length);
            continue;
        }
        const float *in = j->in + offset;
        fill_border(j, out, in, 0, m.start);
        ls_copy_stretch(out + m.start, 1, in + (m.start - inner->before) * inner->stride,
                        inner->stride, m.end - m.start);
        fill_border(j, out, in, m.end, inner->length);
    }
}

/* For an image that is padded with a value. It fills the rows of each plane all at once, and then
 * copies the parent's over them. */
static void run_planes(const void *context, int64_t first, int64_t length) {
    static const ls_attrs no_attrs;
    const job *j = context;
    const ls_padding *p = j->padding;
    const ls_padded_axis *down = &p->axes[p->rank - 2];
    const ls_padded_axis *along = down + 1;
    middle columns = middle_of(along, 0, along->length);
    for (int64_t plane = first / down->length, top = first % down->length, rows; length > 0;
         plane++, top = 0, length -= rows) {
        float *out = j->out + plane * down->length * along->length;
        rows = ls_at_most(down->length - top, length);
        j->kernels->of[LS_OP_KEEP_LEFT](&(ls_row){out + top * along->length, &j->value, &j->value,
                                                  rows * along->length, true, true, &no_attrs});
        middle lines = middle_of(down, top, top + rows);
        int64_t offset =
            (lines.start - down->before) * down->stride + columns.start - along->before;
        if (lines.start < lines.end && columns.start < columns.end &&
            follow_all(p, p->rank - 2, plane, &offset))
            j->kernels->copy_rows(&(ls_rows){out + lines.start * along->length + columns.start,
                                             j->in + offset, along->length, down->stride,
                                             lines.end - lines.start, columns.end - columns.start});
    }
}

void ls_pad_run(const ls_padding *padding, float *out, const float *in, float value,
                const ls_machine *machine) {
    const ls_padded_axis *inner = &padding->axes[padding->rank - 1];
    ls_machine for_rows = ls_machine_weighted(machine, inner->length);
    bool has_planes = padding->mode == LS_PAD_CONSTANT && padding->rank > 1 && inner->stride == 1;
    ls_build(padding->rows, &for_rows, has_planes ? run_planes : run_rows,
             &(job){padding, out, in, value, machine->kernels});
}
