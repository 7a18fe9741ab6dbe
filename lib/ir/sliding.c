#include "lib/ir/sliding.h"

#include "lib/ir/lengths.h"

#include <inttypes.h>

int ls_spatial_axes(ls_expansion *e) {
    int axes = e->parent_shapes[0]->rank - 2;
    if (axes >= 1 && axes <= LS_MOST_SPATIAL_AXES)
        return axes;
    ls_refuse(e, LS_SHAPE_MISMATCH, "x is %s, but must be [batch,channels] and 1 to 3 more axes",
              ls_shape_format(e->parent_shapes[0]).text);
    return 0;
}

int ls_sliding_axes(ls_expansion *e) {
    int axes = ls_spatial_axes(e);
    bool is_sound = ls_takes_lengths(e, LS_KEY_STRIDE, axes, 1, LS_MOST_STRIDE) &&
                    ls_takes_lengths(e, LS_KEY_DILATION, axes, 1, LS_MOST_STRIDE) &&
                    ls_takes_lengths(e, LS_KEY_PADS, 2 * axes, 0, LS_MOST_STRIDE);
    return is_sound ? axes : 0;
}

ls_slide ls_slide_of(const ls_attrs *attrs, const ls_shape *x, int axis, int64_t window) {
    return (ls_slide){x->extents[2 + axis],
                      window,
                      ls_attrs_item(attrs, LS_KEY_STRIDE, axis, 1),
                      ls_attrs_item(attrs, LS_KEY_DILATION, axis, 1),
                      ls_attrs_item(attrs, LS_KEY_PADS, axis, 0),
                      ls_attrs_item(attrs, LS_KEY_PADS, x->rank - 2 + axis, 0)};
}

void ls_check_fits(ls_expansion *e, ls_slide slide, int axis) {
    int64_t padded = slide.extent + slide.before + slide.after;
    if (ls_span_of(slide) > padded)
        ls_refuse(e, LS_SHAPE_MISMATCH,
                  "the window spans %" PRId64 " cells, but axis %d has only %" PRId64
                  " with its padding",
                  ls_span_of(slide), 2 + axis, padded);
}

ls_name ls_emit_pad(ls_expansion *e, ls_name x, const ls_name *fill, ls_list pads) {
    for (size_t i = 0; i < pads.length; i++)
        if (pads.items[i] != 0)
            return ls_emit(e, LS_OP_PAD, (const ls_name[]){x, fill ? *fill : 0}, fill ? 2 : 1,
                           &(ls_attrs){.of[LS_KEY_PADS].list = pads, .omitted = LS_KEY(MODE)});
    return x;
}

ls_name ls_emit_windows(ls_expansion *e, ls_name x, const ls_name *fill, const ls_slide *slides,
                        int axes) {
    int rank = 2 + axes;
    int64_t pads[2 * LS_MAX_RANK] = {0};
    int64_t window[LS_MOST_SPATIAL_AXES];
    int64_t stride[LS_MOST_SPATIAL_AXES];
    int64_t dilation[LS_MOST_SPATIAL_AXES];
    for (int axis = 0; axis < axes; axis++) {
        pads[2 + axis] = slides[axis].before;
        pads[rank + 2 + axis] = slides[axis].after;
        window[axis] = slides[axis].window;
        stride[axis] = slides[axis].stride;
        dilation[axis] = slides[axis].dilation;
    }
    x = ls_emit_pad(e, x, fill, (ls_list){2 * (size_t)rank, pads});
    return ls_emit(e, LS_OP_WINDOWS, &x, 1,
                   &(ls_attrs){.of[LS_KEY_WINDOW].list = {(size_t)axes, window},
                               .of[LS_KEY_STRIDE].list = {(size_t)axes, stride},
                               .of[LS_KEY_DILATION].list = {(size_t)axes, dilation}});
}
