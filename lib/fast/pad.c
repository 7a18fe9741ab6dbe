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
} job;

static void fill_border(const job *j, float *out, const float *in, int64_t first, int64_t end) {
    const ls_padding *p = j->padding;
    for (int64_t place = first; place < end; place++) {
        int64_t offset = 0;
        out[place] =
            in && follow(p->mode, &p->axes[p->rank - 1], place, &offset) ? in[offset] : j->value;
    }
}

static void run_rows(const void *context, int64_t first, int64_t length) {
    const job *j = context;
    const ls_padding *p = j->padding;
    const ls_padded_axis *inner = &p->axes[p->rank - 1];
    int64_t start = inner->before > 0 ? inner->before : 0;
    int64_t end = ls_at_most(inner->before + inner->extent, inner->length);
    for (int64_t row = first; row < first + length; row++) {
        float *out = j->out + row * inner->length;
        int64_t offset = 0;
        bool is_inside = start < end;
        int64_t rest = row;
        for (int axis = p->rank - 2; is_inside && axis >= 0; rest /= p->axes[axis--].length)
            is_inside = follow(p->mode, &p->axes[axis], rest % p->axes[axis].length, &offset);
        if (!is_inside) {
            fill_border(j, out, NULL, 0, inner->length);
            continue;
        }
        const float *in = j->in + offset;
        fill_border(j, out, in, 0, start);
        ls_copy_stretch(out + start, 1, in + (start - inner->before) * inner->stride, inner->stride,
                        end - start);
        fill_border(j, out, in, end, inner->length);
    }
}

void ls_pad_run(const ls_padding *padding, float *out, const float *in, float value,
                const ls_machine *machine) {
    ls_machine for_rows = ls_machine_weighted(machine, padding->axes[padding->rank - 1].length);
    ls_build(padding->rows, &for_rows, run_rows, &(job){padding, out, in, value});
}
