#include "tests/fuzz/hazards.h"

#include "lib/ir/sliding.h"

#include <math.h>

static int64_t integer_at(const sighting *s, ls_key key, int64_t usual) {
    return ls_attrs_omit(&s->node->attrs, key) ? usual : s->node->attrs.of[key].integer;
}

static bool has_flag(const sighting *s, ls_key key) {
    return integer_at(s, key, 0) != 0;
}

static const ls_shape *shape_of(const sighting *s, size_t parent) {
    return &s->parents[parent]->shape;
}

static int64_t extent_from_end(const ls_shape *shape, int back) {
    return shape->rank < back ? 1 : shape->extents[shape->rank - back];
}

static double number_at(const ls_tensor *t, int64_t cell) {
    return ls_number_of(t->shape.type, t->cells[cell]);
}

static int axis_of(const sighting *s) {
    int rank = shape_of(s, 0)->rank;
    return (int)(integer_at(s, LS_KEY_AXIS, -1) + rank) % rank;
}

/* ---- Windows ---- */

/* Defines a hazard that occurs if the condition holds on any spatial axis. `w` is the window there,
 * and `places` the result's extent. */
#define ON_ANY_AXIS(name, condition)                                                               \
    static bool name(const sighting *s) {                                                          \
        for (int axis = 0; axis < shape_of(s, 0)->rank - 2; axis++) {                              \
            ls_slide w = slide_on(s, axis);                                                        \
            int64_t places = s->node->shape.extents[2 + axis];                                     \
            (void)places;                                                                          \
            if (condition)                                                                         \
                return true;                                                                       \
        }                                                                                          \
        return false;                                                                              \
    }

static ls_slide slide_on(const sighting *s, int axis) {
    const ls_attrs *attrs = &s->node->attrs;
    return ls_slide_of(attrs, shape_of(s, 0), axis,
                       s->node->op == LS_OP_CONV ? shape_of(s, 1)->extents[2 + axis]
                                                 : attrs->of[LS_KEY_WINDOW].list.items[axis]);
}

/* The cells of the padded axis that follow the last of these places. */
static int64_t left_over(ls_slide w, int64_t places) {
    return w.before + w.extent + w.after - (places - 1) * w.stride - ls_span_of(w);
}

static bool is_transposed(const sighting *s) {
    return has_flag(s, LS_KEY_TRANSPOSED);
}

ON_ANY_AXIS(pads_unevenly, w.before != w.after)
ON_ANY_AXIS(is_padded, w.before > 0)
ON_ANY_AXIS(is_dilated, w.dilation > 1 && w.window > 1)
ON_ANY_AXIS(skips_cells, places > 1 && w.stride > ls_span_of(w))
ON_ANY_AXIS(outgrows_its_input, !is_transposed(s) && ls_span_of(w) > w.extent)
ON_ANY_AXIS(sees_only_padding, !is_transposed(s) && w.before >= ls_span_of(w))
ON_ANY_AXIS(overhangs, left_over(w, places) < 0)
ON_ANY_AXIS(drops_an_overhang, has_flag(s, LS_KEY_CEIL) && left_over(w, places) > 0)
ON_ANY_AXIS(overhangs_counted_pads,
            has_flag(s, LS_KEY_COUNT_PADS) && w.after > 0 && left_over(w, places) < 0)
ON_ANY_AXIS(is_transposed_with_stride, is_transposed(s) && w.stride > 1 && w.extent > 1)
ON_ANY_AXIS(has_output_pads,
            w.stride > 1 && ls_attrs_item(&s->node->attrs, LS_KEY_OUTPUT_PADS, axis, 0) > 0)

static bool has_three_axes(const sighting *s) {
    return shape_of(s, 0)->rank == 5;
}

static bool is_channels_last(const sighting *s) {
    return layout_axis(s->layout, shape_of(s, 0)->rank - 1) == 1 && shape_of(s, 0)->extents[1] > 1;
}

static int64_t groups_of(const sighting *s) {
    return integer_at(s, LS_KEY_GROUPS, 1);
}

static bool has_wide_groups(const sighting *s) {
    return groups_of(s) > 1 && groups_of(s) < shape_of(s, 0)->extents[1];
}

static bool is_depthwise(const sighting *s) {
    return groups_of(s) > 1 && groups_of(s) == shape_of(s, 0)->extents[1];
}

static bool multiplies_depth(const sighting *s) {
    return is_depthwise(s) && s->node->shape.extents[1] > groups_of(s);
}

static bool is_transposed_in_groups(const sighting *s) {
    return is_transposed(s) && has_wide_groups(s);
}

static bool pads_negative_cells(const sighting *s) {
    for (int64_t i = 0; i < s->parents[0]->count; i++)
        if (!(number_at(s->parents[0], i) < 0))
            return false;
    return is_padded(s);
}

/* ---- Padding and resizing ---- */

static bool any_margin(const sighting *s, bool (*is_wanted)(int64_t margin, int64_t extent)) {
    const ls_shape *x = shape_of(s, 0);
    for (int i = 0; i < 2 * x->rank; i++)
        if (is_wanted(s->node->attrs.of[LS_KEY_PADS].list.items[i], x->extents[i % x->rank]))
            return true;
    return false;
}

static bool is_negative(int64_t margin, int64_t extent) {
    return margin < 0;
}

static bool is_as_long(int64_t margin, int64_t extent) {
    return extent > 1 && margin >= extent;
}

static bool crops(const sighting *s) {
    return any_margin(s, is_negative);
}

static bool reflects_twice(const sighting *s) {
    return integer_at(s, LS_KEY_MODE, 0) == LS_PAD_REFLECT && any_margin(s, is_as_long);
}

static bool has_an_odd_ratio(const sighting *s) {
    int64_t from = extent_from_end(shape_of(s, 0), 1);
    int64_t to = extent_from_end(&s->node->shape, 1);
    return from % to != 0 && to % from != 0;
}

/* An inner cell lies just on one of x, and the ratio is far from a short binary fraction. */
static bool has_an_inexact_tie(const sighting *s) {
    int64_t from = extent_from_end(shape_of(s, 0), 1);
    int64_t to = extent_from_end(&s->node->shape, 1);
    bool has_tie = false;
    for (int64_t i = 1; i < to; i++)
        has_tie |= i * from % to == 0;
    return has_tie && 48 * to % from != 0;
}

static bool shrinks(const sighting *s) {
    return extent_from_end(&s->node->shape, 1) < extent_from_end(shape_of(s, 0), 1);
}

/* ---- Indices and ties ---- */

static bool has_a_negative_index(const sighting *s) {
    for (int64_t i = 0; i < s->parents[1]->count; i++)
        if (number_at(s->parents[1], i) < 0)
            return true;
    return false;
}

/* Two neighbours on one line name the same cell, of an axis that has others. */
static bool repeats_an_index(const sighting *s) {
    const ls_tensor *indices = s->parents[1];
    int64_t extent = shape_of(s, 0)->extents[axis_of(s)];
    bool by_element = s->node->op == LS_OP_SCATTER || has_flag(s, LS_KEY_ELEMENTS);
    int64_t step = by_element ? ls_count_from(&indices->shape, axis_of(s) + 1) : 1;
    int64_t line = by_element ? indices->shape.extents[axis_of(s)] : indices->count;
    for (int64_t i = 0; extent > 1 && i < indices->count; i++)
        if (i / step % line > 0 &&
            (int64_t)(number_at(indices, i) - number_at(indices, i - step)) % extent == 0)
            return true;
    return false;
}

static bool replaces_twice(const sighting *s) {
    return !has_flag(s, LS_KEY_ADD) && repeats_an_index(s);
}

static bool adds_twice(const sighting *s) {
    return has_flag(s, LS_KEY_ADD) && repeats_an_index(s);
}

static bool ignores_a_target(const sighting *s) {
    for (int64_t i = 0; i < s->parents[1]->count; i++)
        if (number_at(s->parents[1], i) == (double)integer_at(s, LS_KEY_IGNORE, INT64_MAX))
            return true;
    return false;
}

/* The extreme of some line comes twice, and not at its start. */
static bool has_a_tie(const sighting *s) {
    const ls_tensor *x = s->parents[0];
    int64_t step = ls_count_from(&x->shape, axis_of(s) + 1);
    int64_t terms = x->shape.extents[axis_of(s)];
    double sign = s->node->op == LS_OP_ARGMAX ? 1 : -1;
    for (int64_t line = 0; line < x->count / terms; line++) {
        int64_t start = line / step * step * terms + line % step;
        double first = sign * number_at(x, start);
        double most = first;
        int64_t times = 0;
        for (int64_t i = 0; i < terms; i++) {
            double term = sign * number_at(x, start + i * step);
            times = term > most ? 1 : times + (term == most);
            most = term > most || isnan(term) ? term : most;
        }
        if (times > 1 && most > first)
            return true;
    }
    return false;
}

/* ---- Norms ---- */

/* The least ratio of a row's standard deviation to its mean that is above `floor`. */
static double least_spread(const sighting *s, double floor) {
    const ls_tensor *x = s->parents[0];
    int64_t row = s->node->op == LS_OP_GROUP_NORM ? ls_count_from(&x->shape, 1) / groups_of(s)
                                                  : ls_count_from(&x->shape, axis_of(s));
    double least = INFINITY;
    for (int64_t start = 0; row >= 4 && start < x->count; start += row) {
        double sum = 0;
        double squares = 0;
        for (int64_t i = 0; i < row; i++)
            sum += x->cells[start + i];
        double mean = sum / (double)row;
        for (int64_t i = 0; i < row; i++)
            squares += pow(x->cells[start + i] - mean, 2);
        double spread = sqrt(squares / (double)row) / fabs(mean);
        least = spread > floor ? fmin(least, spread) : least;
    }
    return least;
}

/* The mean is 1,024 standard deviations in F32, 256 in f16, 32 in bf16 and 4 in fp8. */
static bool has_a_large_mean(const sighting *s) {
    int bits = ls_types[shape_of(s, 0)->type].precision - 3;
    return least_spread(s, 0) <= exp2(-fmax(2, fmin(bits, 10)));
}

static bool has_a_constant_row(const sighting *s) {
    return least_spread(s, -1) == 0;
}

/* ---- Attention ---- */

static bool is_shut(const ls_tensor *mask, int64_t cell) {
    return number_at(mask, cell) == (mask->shape.type == LS_BOOL ? 0 : -INFINITY);
}

typedef struct mask_rows {
    bool has_shut, has_open, opens_late;
} mask_rows;

static mask_rows rows_of_mask(const sighting *s) {
    mask_rows rows = {false};
    const ls_tensor *mask = s->parent_count > 3 ? s->parents[3] : NULL;
    int64_t keys = mask ? extent_from_end(&mask->shape, 1) : 0;
    for (int64_t start = 0; mask && start < mask->count; start += keys) {
        int64_t shut = 0;
        while (shut < keys && is_shut(mask, start + shut))
            shut++;
        rows.has_shut |= shut == keys;
        rows.has_open |= shut < keys;
        rows.opens_late |= shut < keys && 2 * shut >= keys;
    }
    return rows;
}

static bool shuts_some_rows(const sighting *s) {
    mask_rows rows = rows_of_mask(s);
    return rows.has_shut && rows.has_open;
}

static bool shuts_rows_safely(const sighting *s) {
    return has_flag(s, LS_KEY_SAFE) && shuts_some_rows(s);
}

static bool shuts_rows_unsafely(const sighting *s) {
    return !has_flag(s, LS_KEY_SAFE) && shuts_some_rows(s);
}

static bool shuts_the_first_keys(const sighting *s) {
    return rows_of_mask(s).opens_late;
}

static bool is_causal_but_not_square(const sighting *s) {
    return has_flag(s, LS_KEY_CAUSAL) &&
           extent_from_end(shape_of(s, 0), 2) != extent_from_end(shape_of(s, 1), 2);
}

static bool groups_heads(const sighting *s) {
    int64_t key_heads = extent_from_end(shape_of(s, 1), 3);
    return key_heads > 1 && key_heads < extent_from_end(shape_of(s, 0), 3);
}

static bool is_interleaved(const sighting *s) {
    return has_flag(s, LS_KEY_INTERLEAVED) && extent_from_end(shape_of(s, 0), 1) > 2;
}

// clang-format off
#define SLIDING_HAZARDS(op)                                                                        \
    {op, "uneven padding", pads_unevenly},                                                         \
    {op, "dilation", is_dilated},                                                                  \
    {op, "a stride past the window", skips_cells},                                                 \
    {op, "a window that fits only with padding", outgrows_its_input},                              \
    {op, "three spatial axes", has_three_axes},                                                    \
    {op, "channels last", is_channels_last}

#define POOL_HAZARDS(op)                                                                           \
    SLIDING_HAZARDS(op),                                                                           \
    {op, "ceil mode, with a window that overhangs", overhangs},                                    \
    {op, "ceil mode, with that window dropped", drops_an_overhang}
// clang-format on

const hazard hazards[] = {
    SLIDING_HAZARDS(LS_OP_CONV),
    {LS_OP_CONV, "a window of padding alone", sees_only_padding},
    {LS_OP_CONV, "groups of several channels", has_wide_groups},
    {LS_OP_CONV, "depthwise", is_depthwise},
    {LS_OP_CONV, "depthwise, with a multiplier", multiplies_depth},
    {LS_OP_CONV, "transposed, with a stride", is_transposed_with_stride},
    {LS_OP_CONV, "transposed, in groups", is_transposed_in_groups},
    {LS_OP_CONV, "output padding", has_output_pads},
    POOL_HAZARDS(LS_OP_MAX_POOL),
    {LS_OP_MAX_POOL, "padding around negative cells", pads_negative_cells, LS_ONLY(LS_U8)},
    POOL_HAZARDS(LS_OP_AVG_POOL),
    {LS_OP_AVG_POOL, "an overhang past padding that counts", overhangs_counted_pads},
    {LS_OP_PAD, "cropping", crops},
    {LS_OP_PAD, "a reflection as long as its axis", reflects_twice},
    {LS_OP_RESIZE, "a ratio that is not whole", has_an_odd_ratio},
    {LS_OP_RESIZE, "a tie under a ratio that is no float", has_an_inexact_tie},
    {LS_OP_RESIZE, "shrinking", shrinks},
    {LS_OP_GATHER, "a negative index", has_a_negative_index},
    {LS_OP_GATHER, "a repeated index", repeats_an_index},
    {LS_OP_SCATTER, "a negative index", has_a_negative_index},
    {LS_OP_SCATTER, "a repeated index that replaces", replaces_twice},
    {LS_OP_SCATTER, "a repeated index that adds", adds_twice, LS_ONLY(LS_BOOL)},
    {LS_OP_CROSS_ENTROPY, "an ignored target", ignores_a_target},
    {LS_OP_ARGMAX, "a tie", has_a_tie},
    {LS_OP_ARGMIN, "a tie", has_a_tie},
    {LS_OP_LAYER_NORM, "a large mean and a small variance", has_a_large_mean},
    {LS_OP_LAYER_NORM, "a constant row", has_a_constant_row},
    {LS_OP_GROUP_NORM, "a large mean and a small variance", has_a_large_mean},
    {LS_OP_GROUP_NORM, "a constant row", has_a_constant_row},
    {LS_OP_GROUP_NORM, "groups of several channels", has_wide_groups},
    {LS_OP_ATTENTION, "a fully masked row, with safe=1", shuts_rows_safely},
    {LS_OP_ATTENTION, "a fully masked row, with safe=0", shuts_rows_unsafely},
    {LS_OP_ATTENTION, "a row whose first half is masked", shuts_the_first_keys},
    {LS_OP_ATTENTION, "causal, with other keys than queries", is_causal_but_not_square},
    {LS_OP_ATTENTION, "several groups of heads", groups_heads},
    {LS_OP_ROPE, "interleaved pairs", is_interleaved},
};

const size_t hazard_count = sizeof hazards / sizeof *hazards;
_Static_assert(sizeof hazards / sizeof *hazards <= MOST_HAZARDS, "raise MOST_HAZARDS");
