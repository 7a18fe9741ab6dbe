/* Drawing the ops that slide a window: conv, the pools and windows. */
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layer.h"
#include "fuzz/generate/shapes.h"

enum {
    MOST_AXES = LS_MAX_RANK / 2, /* Each axis of a window adds one to the rank of `windows`. */
    MOST_WINDOW = 72,
    SMALL_MAP = 256, /* A window may cover all of a map of this many cells. */
};

typedef enum padding_style {
    PADDING_NONE,
    PADDING_HALF,      /* Half the window on both sides, rounded down. */
    PADDING_SAME,      /* What keeps the extent. An odd cell goes to either side. */
    PADDING_EVEN,      /* Any amount below the window, on both sides alike. */
    PADDING_UNEVEN,    /* The same, drawn for each side. */
    PADDING_PAST_HALF, /* From half the window up. */
    PADDING_PAST_ALL,  /* Some windows may hold nothing else. */
} padding_style;

static padding_style random_padding_style(dice *d, ls_op op) {
    static const padding_style styles[] = {
        PADDING_NONE, PADDING_NONE,   PADDING_NONE,   PADDING_HALF,      PADDING_HALF,
        PADDING_HALF, PADDING_SAME,   PADDING_SAME,   PADDING_EVEN,      PADDING_EVEN,
        PADDING_EVEN, PADDING_UNEVEN, PADDING_UNEVEN, PADDING_PAST_HALF, PADDING_PAST_HALF};
    if (!ls_op_takes(op, LS_KEY_PADS))
        return PADDING_NONE;
    return op == LS_OP_CONV && chance(d, 7) ? PADDING_PAST_ALL : RANDOM_ITEM(d, styles);
}

static void draw_padding(dice *d, padding_style style, ls_slide *slide) {
    int64_t overlap = ls_span_of(*slide) - 1;
    int64_t least = style == PADDING_PAST_HALF ? (overlap + 1) / 2 : 0;
    int64_t most = style == PADDING_PAST_ALL ? overlap + 2 : overlap;
    switch (style) {
    case PADDING_NONE:
        slide->before = slide->after = 0;
        break;
    case PADDING_HALF:
        slide->before = slide->after = from_one_to(slide->window, overlap + 1) / 2;
        break;
    case PADDING_SAME:
        slide->before = (overlap + chance(d, 30)) / 2;
        slide->after = overlap - slide->before;
        break;
    case PADDING_EVEN:
        slide->before = slide->after = random_between(d, 0, most);
        break;
    case PADDING_UNEVEN:
    case PADDING_PAST_HALF:
    case PADDING_PAST_ALL:
        slide->before = random_between(d, least, most);
        slide->after = style != PADDING_UNEVEN && chance(d, 50) ? slide->before
                                                                : random_between(d, least, most);
        break;
    }
}

static ls_slide random_slide(dice *d, int64_t extent, padding_style style) {
    static const int64_t windows[] = {1, 2, 2, 2, 3, 3, 3, 3, 3, 4, 5, 5, 7};
    static const int64_t strides[] = {1, 1, 1, 1, 1, 2, 2, 2, 3};
    static const int64_t dilations[] = {2, 2, 2, 3, 4};
    ls_slide slide = {extent, RANDOM_ITEM(d, windows), RANDOM_ITEM(d, strides), 1};
    if (chance(d, 10))
        slide.window = random_extent(d, from_one_to(MOST_WINDOW, extent + 1));
    if (chance(d, 15))
        slide.stride = slide.window + chance(d, 30);
    if (chance(d, 22))
        slide.dilation = RANDOM_ITEM(d, dilations);
    draw_padding(d, style, &slide);
    return slide;
}

/* A transposed window always fits, but its padding must leave some of the result. */
static void make_fit(dice *d, ls_slide *slide, padding_style style, int64_t overhang,
                     bool is_transposed) {
    if (is_transposed) {
        int64_t whole = (slide->extent - 1) * slide->stride + ls_span_of(*slide);
        while (slide->before + slide->after >= whole && slide->before + slide->after > 0) {
            slide->before /= 2;
            slide->after /= 2;
        }
        return;
    }
    while (slide->window > 1 &&
           ls_span_of(*slide) > slide->extent + slide->before + slide->after + overhang) {
        if (slide->dilation > 1 && chance(d, 50))
            slide->dilation--;
        else
            slide->window--;
        draw_padding(d, style, slide);
    }
}

/* Draws a window on the last `axes` axes, and sets the attributes that all sliding ops have. */
static void draw_slides(draft *d, layer *l, int axes, ls_slide *slides) {
    const ls_shape *x = &l->shapes[0];
    bool is_transposed = l->attrs.of[LS_KEY_TRANSPOSED].integer;
    bool overhangs = l->attrs.of[LS_KEY_CEIL].integer && chance(d->dice, 20);
    padding_style style = random_padding_style(d->dice, l->op);
    bool is_square = chance(d->dice, is_large(d) ? 75 : 45);
    bool is_pointwise = l->op == LS_OP_CONV && chance(d->dice, 15);
    bool is_global = ls_count_from(x, x->rank - axes) <= SMALL_MAP && chance(d->dice, 6);
    ls_slide model = {0};
    int64_t window[MOST_AXES];
    int64_t stride[MOST_AXES];
    int64_t dilation[MOST_AXES];
    int64_t pads[2 * MOST_AXES];
    for (int axis = 0; axis < axes; axis++) {
        int64_t extent = x->extents[x->rank - axes + axis];
        if (axis == 0 || !is_square) {
            model = random_slide(d->dice, extent, style);
            model.window = is_pointwise ? 1 : model.window;
            draw_padding(d->dice, style, &model);
        }
        ls_slide *slide = &slides[axis];
        *slide = is_global ? (ls_slide){0, from_one_to(extent, extent), model.stride, 1} : model;
        slide->extent = extent;
        make_fit(d->dice, slide, style, overhangs ? slide->stride - 1 : 0, is_transposed);
        window[axis] = slide->window;
        stride[axis] = slide->stride;
        dilation[axis] = slide->dilation;
        pads[axis] = slide->before;
        pads[axes + axis] = slide->after;
    }
    if (ls_op_takes(l->op, LS_KEY_WINDOW))
        layer_set_list(d, l, LS_KEY_WINDOW, window, axes, 1);
    if (ls_op_takes(l->op, LS_KEY_PADS))
        layer_set_list(d, l, LS_KEY_PADS, pads, 2 * axes, 0);
    layer_set_list(d, l, LS_KEY_STRIDE, stride, axes, 1);
    layer_set_list(d, l, LS_KEY_DILATION, dilation, axes, 1);
}

static int64_t random_groups(dice *d, int64_t channels) {
    int64_t roll = random_between(d, 0, 99);
    if (channels == 0 || roll < 45)
        return 1;
    return roll < 62 ? channels : random_divisor(d, channels);
}

static void draw_output_pads(draft *d, layer *l, int axes, const ls_slide *slides) {
    int64_t extra[MOST_AXES] = {0};
    bool has_extra = chance(d->dice, 60);
    for (int axis = 0; has_extra && axis < axes; axis++) {
        const ls_slide *slide = &slides[axis];
        int64_t limit = chance(d->dice, 25) && slide->dilation > slide->stride ? slide->dilation
                                                                               : slide->stride;
        extra[axis] = chance(d->dice, 50) ? limit - 1 : random_between(d->dice, 0, limit - 1);
    }
    layer_set_list(d, l, LS_KEY_OUTPUT_PADS, extra, axes, 0);
}

static bool draw_conv(draft *d, layer *l) {
    const ls_shape *x = &l->shapes[0];
    if (!is_image(x))
        return false;
    int axes = x->rank - 2;
    bool is_transposed = layer_draw_flag(d, l, LS_KEY_TRANSPOSED, 32);
    ls_slide slides[MOST_AXES];
    draw_slides(d, l, axes, slides);
    if (is_transposed)
        draw_output_pads(d, l, axes, slides);
    int64_t groups = random_groups(d->dice, x->extents[1]);
    layer_set_integer(d, l, LS_KEY_GROUPS, groups, 1);

    int64_t inputs = x->extents[1] / groups;
    ls_shape weight = {x->rank, {groups, inputs}};
    ls_shape result = {x->rank, {x->extents[0], groups}};
    for (int axis = 0; axis < axes; axis++) {
        const ls_slide *slide = &slides[axis];
        weight.extents[2 + axis] = slide->window;
        result.extents[2 + axis] =
            is_transposed ? (slide->extent - 1) * slide->stride + 1 : ls_places_of(*slide);
        result.extents[2 + axis] = from_one_to(LS_MAX_CELLS, result.extents[2 + axis]);
    }
    // So far both shapes are those for one output in each group.
    int64_t room = room_for(draft_spare_terms(d), cells_in(&result));
    room = room_for(room, cells_in(&weight) / groups);
    room = from_one_to(room_for(d->tensor_cells, cells_in(&weight)), room);
    room = from_one_to(room_for(d->tensor_cells, cells_in(&result)), room);
    bool is_depthwise = groups > 1 && inputs == 1;
    int64_t outputs = is_depthwise && chance(d->dice, 65) ? 1 : random_channels(d, room);
    weight.extents[0] = groups * (is_transposed ? inputs : outputs);
    weight.extents[1] = is_transposed ? outputs : inputs;
    layer_add_parent(l, weight);
    if (chance(d->dice, 55))
        layer_add_parent(l, (ls_shape){1, {groups * outputs}});
    return true;
}

static bool draw_pool(draft *d, layer *l) {
    if (!is_image(&l->shapes[0]))
        return false;
    ls_slide slides[MOST_AXES];
    layer_draw_flag(d, l, LS_KEY_CEIL, 45);
    layer_draw_flag(d, l, LS_KEY_COUNT_PADS, 50);
    draw_slides(d, l, l->shapes[0].rank - 2, slides);
    return true;
}

static bool draw_windows(draft *d, layer *l) {
    int rank = l->shapes[0].rank;
    int most = rank < LS_MAX_RANK - rank ? rank : LS_MAX_RANK - rank;
    if (most == 0)
        return false;
    ls_slide slides[MOST_AXES];
    draw_slides(d, l, chance(d->dice, 40) ? 1 : (int)random_between(d->dice, 1, most), slides);
    return true;
}

/* A large input would leave room for nothing but small windows and long strides. */
static ls_shape conv_input(draft *d, ls_op op, int64_t cells) {
    int64_t share = is_large(d) ? INT64_C(1) << random_between(d->dice, 1, 4) : 1;
    return any_image_shape(d, op, room_for(cells, share));
}

/* The result is several times as large. */
static ls_shape windows_input(draft *d, ls_op op, int64_t cells) {
    return (chance(d->dice, 40) ? any_image_shape : any_rows_shape)(d, op, room_for(cells, 3));
}

const layer_family conv_layers = {conv_input, draw_conv, .reads_images = true};
const layer_family pool_layers = {any_image_shape, draw_pool, .reads_images = true};
const layer_family windows_layers = {windows_input, draw_windows};
