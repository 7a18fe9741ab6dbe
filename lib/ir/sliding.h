/* What a convolution and the pools have in common: a window that slides over the last 1 to 3 axes
 * of x, which is [batch,channels,...]. */
#pragma once

#include "lib/ir/expansion.h"

enum {
    LS_MOST_SPATIAL_AXES = 3,
};

#define LS_SLIDING (LS_KEY(STRIDE) | LS_KEY(DILATION) | LS_KEY(PADS))

/* The window along one axis. */
typedef struct ls_slide {
    int64_t extent, window, stride, dilation;
    int64_t before, after; /* The padding. */
} ls_slide;

static inline int64_t ls_span_of(ls_slide slide) {
    return (slide.window - 1) * slide.dilation + 1;
}

/* The number of places of a window that fits. */
static inline int64_t ls_places_of(ls_slide slide) {
    return (slide.extent + slide.before + slide.after - ls_span_of(slide)) / slide.stride + 1;
}

/* Returns how many axes of x follow its channels, or refuses x and returns 0. */
int ls_spatial_axes(ls_expansion *e);

/* The same, and checks `stride`, `dilation` and `pads` too. */
int ls_sliding_axes(ls_expansion *e);

/* Reads spatial axis `axis` from attributes that ls_sliding_axes has taken. */
ls_slide ls_slide_of(const ls_attrs *attrs, const ls_shape *x, int axis, int64_t window);

/* Refuses a window that is larger than its padded axis. */
void ls_check_fits(ls_expansion *e, ls_slide slide, int axis);

/* Pads `x` with zeros, or with `*fill` unless that is NULL, and takes its windows. */
ls_name ls_emit_windows(ls_expansion *e, ls_name x, const ls_name *fill, const ls_slide *slides,
                        int axes);

/* A pad of mode=constant, or no step if all of `pads` are 0. It has two for each axis of x. */
ls_name ls_emit_pad(ls_expansion *e, ls_name x, const ls_name *fill, ls_list pads);
