/* Faults in convolutions, pools and resizing. */
#include "oracle/backends/faulty/recompute.h"

/* How a kernel reads the attributes of a conv or a pool. A fault edits its own copy. */
typedef struct kernel {
    int axes;
    ls_slide slides[LS_MOST_SPATIAL_AXES];
    int64_t channels; /* The input channels of a group that are read. */
    bool skips_by_cells, runs_into_next_row;
} kernel;

static kernel kernel_of(const scene *s) {
    const ls_attrs *attrs = &s->node->attrs;
    const ls_shape *x = parent_shape(s, 0);
    bool is_conv = s->op == LS_OP_CONV;
    kernel k = {s->rank - 2, .channels = is_conv ? parent_shape(s, 1)->extents[1] : 1};
    for (int axis = 0; axis < k.axes; axis++)
        k.slides[axis] = (ls_slide){x->extents[2 + axis],
                                    is_conv ? parent_shape(s, 1)->extents[2 + axis]
                                            : attrs->of[LS_KEY_WINDOW].list.items[axis],
                                    ls_attrs_item(attrs, LS_KEY_STRIDE, axis, 1),
                                    ls_attrs_item(attrs, LS_KEY_DILATION, axis, 1),
                                    ls_attrs_item(attrs, LS_KEY_PADS, axis, 0),
                                    ls_attrs_item(attrs, LS_KEY_PADS, k.axes + axis, 0)};
    return k;
}

static int64_t taps_of(const kernel *k) {
    int64_t taps = 1;
    for (int axis = 0; axis < k->axes; axis++)
        taps *= k->slides[axis].window;
    return taps;
}

/* Where in one channel of x a tap of the window for `cell` lies, or -1 for padding. */
static int64_t tap_place(const scene *s, const kernel *k, int64_t cell, int64_t tap) {
    int64_t place = 0;
    int64_t plane = 1;
    for (int axis = k->axes - 1; axis >= 0; axis--) {
        ls_slide slide = k->slides[axis];
        int64_t start = cell % s->node->shape.extents[2 + axis] * slide.stride - slide.before;
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a window has at least one tap
        int64_t at = start + tap % slide.window * slide.dilation;
        int64_t end = slide.extent + (k->runs_into_next_row && axis == k->axes - 1);
        if (at < 0 || at >= end || (k->skips_by_cells && tap % slide.window < -start))
            return -1;
        place += at * plane;
        plane *= slide.extent;
        tap /= slide.window;
        cell /= s->node->shape.extents[2 + axis];
    }
    return place < plane ? place : -1;
}

static double bias_at(const scene *s, int64_t cell) {
    return s->parent_count > 2 ? parent_cells(s, 2)[coordinate_of(&s->node->shape, cell, 1)] : 0;
}

static double conv_cell(const scene *s, const kernel *k, int64_t cell) {
    const ls_shape *x = parent_shape(s, 0);
    const ls_shape *w = parent_shape(s, 1);
    int64_t output = coordinate_of(&s->node->shape, cell, 1);
    int64_t group = output / (w->extents[0] / ls_groups_of(&s->node->attrs));
    int64_t first = coordinate_of(&s->node->shape, cell, 0) * x->extents[1] + group * w->extents[1];
    int64_t plane = cells_from(x, 2);
    int64_t taps = taps_of(k);
    double sum = bias_at(s, cell);
    for (int64_t tap = 0; tap < taps; tap++) {
        int64_t place = tap_place(s, k, cell, tap);
        for (int64_t channel = 0; channel < k->channels; channel++)
            sum += (double)(place < 0 ? 0 : parent_cells(s, 0)[(first + channel) * plane + place]) *
                   parent_cells(s, 1)[(output * w->extents[1] + channel) * taps + tap];
    }
    return sum;
}

static bool is_plain_conv(const scene *s) {
    return s->op == LS_OP_CONV && !integer_at(s, LS_KEY_TRANSPOSED) && s->count > 0 &&
           s->parents[0].scene->count > 0;
}

static void convolve_with(scene *s, const kernel *wrong) {
    kernel sound = kernel_of(s);
    for (int64_t cell = 0; cell < s->count; cell++)
        spoil(s, cell, conv_cell(s, &sound, cell), conv_cell(s, wrong, cell));
}

static void conv_pad_order(scene *s) {
    if (!is_plain_conv(s) || s->rank != 4)
        return;
    kernel k = kernel_of(s);
    if (k.slides[1].before == k.slides[0].after)
        return;
    k.slides[1].before = k.slides[0].after;
    convolve_with(s, &k);
}

static void conv_dilated_border(scene *s) {
    if (!is_plain_conv(s) || ls_attrs_omit(&s->node->attrs, LS_KEY_DILATION))
        return;
    kernel k = kernel_of(s);
    k.skips_by_cells = true;
    convolve_with(s, &k);
}

static void conv_channel_tail(scene *s) {
    if (!is_plain_conv(s))
        return;
    kernel k = kernel_of(s);
    if (k.channels <= 16 || k.channels % 16 == 0 || taps_of(&k) == 1)
        return;
    k.channels -= k.channels % 16;
    convolve_with(s, &k);
}

static void depthwise_edge(scene *s) {
    if (!is_plain_conv(s) || s->rank != 4 || ls_groups_of(&s->node->attrs) == 1)
        return;
    kernel k = kernel_of(s);
    k.runs_into_next_row = k.channels == 1;
    for (int axis = 0; axis < k.axes; axis++)
        k.runs_into_next_row &= k.slides[axis].window == 3 && k.slides[axis].stride == 2 &&
                                k.slides[axis].dilation == 1;
    if (k.runs_into_next_row)
        convolve_with(s, &k);
}

static void conv_output_pads(scene *s) {
    const ls_shape *shape = &s->node->shape;
    for (int axis = 2; s->op == LS_OP_CONV && axis < s->rank; axis++) {
        int64_t extra = ls_attrs_item(&s->node->attrs, LS_KEY_OUTPUT_PADS, axis - 2, 0);
        for (int64_t cell = 0; extra > 0 && cell < s->count; cell++)
            if (coordinate_of(shape, cell, axis) >= shape->extents[axis] - extra &&
                !isnan(s->out[cell]))
                spoil(s, cell, s->out[cell], bias_at(s, cell));
    }
}

static void avg_pool_overhang(scene *s) {
    if (s->op != LS_OP_AVG_POOL || !integer_at(s, LS_KEY_COUNT_PADS))
        return;
    kernel k = kernel_of(s);
    for (int64_t cell = 0; cell < s->count; cell++) {
        double share = 1;
        for (int axis = 0; axis < k.axes; axis++) {
            ls_slide slide = k.slides[axis];
            int64_t start = coordinate_of(&s->node->shape, cell, 2 + axis) * slide.stride;
            int64_t inside =
                (slide.before + slide.extent + slide.after - start - 1) / slide.dilation + 1;
            share *= inside < slide.window ? (double)inside / (double)slide.window : 1;
        }
        spoil(s, cell, s->out[cell], s->out[cell] * share);
    }
}

static void max_pool_zero_pad(scene *s) {
    if (s->op != LS_OP_MAX_POOL)
        return;
    kernel k = kernel_of(s);
    for (int64_t cell = 0; cell < s->count; cell++)
        for (int64_t tap = 0; s->out[cell] < 0 && tap < taps_of(&k); tap++)
            if (tap_place(s, &k, cell, tap) < 0)
                s->out[cell] = 0;
}

/* A place that is a whole number may come out just below it, and so pick the cell before. */
static void resize_rounded_ratio(scene *s) {
    if (s->op != LS_OP_RESIZE || integer_at(s, LS_KEY_LINEAR) ||
        integer_at(s, LS_KEY_COORDINATES) != LS_ASYMMETRIC || s->count == 0)
        return;
    int64_t from = parent_shape(s, 0)->extents[s->rank - 1];
    int64_t to = s->node->shape.extents[s->rank - 1];
    float zoom = (float)to / (float)from;
    for (int64_t cell = s->count - 1; to > from && cell > 0; cell--)
        if ((int64_t)((float)(cell % to) / zoom) < cell % to * from / to)
            s->out[cell] = s->out[cell - 1];
}

const planted_fault window_faults[] = {
    FUSED_FAULT("conv-pad-order", "a 2-D conv takes the bottom padding for the left",
                conv_pad_order),
    FUSED_FAULT("conv-dilated-border",
                "a conv skips a tap for each cell of padding, though dilated", conv_dilated_border),
    FUSED_FAULT("conv-channel-tail", "a conv wider than 1 drops the channels after blocks of 16",
                conv_channel_tail),
    FUSED_FAULT("depthwise-edge", "a depthwise 3x3 of stride 2 reads the next row as padding",
                depthwise_edge),
    FUSED_FAULT("conv-output-pads", "a transposed conv gives only the bias in its output_pads",
                conv_output_pads),
    FUSED_FAULT("avg-pool-overhang", "avg_pool with count_pads counts an overhang too",
                avg_pool_overhang),
    FUSED_FAULT("max-pool-zero-pad", "max_pool pads with zeros", max_pool_zero_pad),
    FUSED_FAULT("resize-rounded-ratio", "an asymmetric nearest resize divides by a rounded zoom",
                resize_rounded_ratio),
    {0},
};
