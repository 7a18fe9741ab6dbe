#include "oracle/contract/resize.h"

#include "lib/ref/cell.h"
#include "oracle/contract/ball.h"

/* The cells of one axis of x that a cell of the result may be made from. */
typedef struct reach {
    double place, doubt;
    int64_t first, last;
} reach;

static bool is_power_of_two(double ratio) {
    return ratio == 0 || ratio == ldexp(1, ilogb(ratio));
}

static int64_t cell_inside(double place, int64_t extent) {
    return (int64_t)lesser(greater(floor(place), 0), (double)(extent - 1));
}

static reach reach_of(const contract *terms, const ls_node *node, const ls_shape *x, int axis,
                      int64_t cell) {
    int64_t extent = x->extents[axis];
    int64_t size = node->shape.extents[axis];
    ls_fraction exact = ls_resized_place(&node->attrs, extent, size, cell);
    ls_fraction next = ls_resized_place(&node->attrs, extent, size, cell + 1);
    reach r = {(double)exact.numerator / (double)exact.denominator};
    if (!is_power_of_two((double)(next.numerator - exact.numerator) / (double)exact.denominator))
        r.doubt = (2 * (double)terms->bounds[node->op].ulp + 2) * ROUNDOFF * (fabs(r.place) + 1);
    bool is_linear = node->attrs.of[LS_KEY_LINEAR].integer;
    bool floors = is_linear || node->attrs.of[LS_KEY_COORDINATES].integer == LS_ASYMMETRIC;
    r.place = lesser(greater(r.place, 0), (double)(extent - 1));
    r.first = cell_inside(r.place - r.doubt + (floors ? 0 : 0.5), extent);
    r.last = cell_inside(r.place + r.doubt + (floors ? is_linear : 0.5), extent);
    // A kernel may clamp its pair of cells, and not its place.
    if (is_linear && r.first == r.last && r.first > 0)
        r.first--;
    return r;
}

double doubt_of_resize(const contract *terms, const ls_node *node, const ls_shape *x) {
    double doubt = 0;
    for (int axis = 2; axis < x->rank; axis++)
        doubt += reach_of(terms, node, x, axis, node->shape.extents[axis] - 1).doubt;
    return doubt;
}

bool has_doubtful_nearest(const contract *terms, const ls_node *node, const ls_shape *x) {
    for (int axis = 2; !node->attrs.of[LS_KEY_LINEAR].integer && axis < x->rank; axis++) {
        for (int64_t cell = 0; cell < node->shape.extents[axis]; cell++) {
            reach r = reach_of(terms, node, x, axis, cell);
            if (r.first != r.last)
                return true;
        }
    }
    return false;
}

/* The cells of x within reach of one cell of the result. */
typedef struct neighbours {
    allowed hull;
    ball mix;
    bool has_nan; /* A NaN has a weight that no doubt takes to 0. */
} neighbours;

static neighbours survey_box(const node_contract *rules, operand x, const reach *reaches,
                             ls_ref_coordinates at, bool mixes) {
    ls_shape box = {x.shape->rank - 2};
    for (int axis = 0; axis < box.rank; axis++)
        box.extents[axis] = reaches[axis].last - reaches[axis].first + 1;
    neighbours all = {NOTHING};
    for (int64_t i = 0, count = ls_shape_count(&box); i < count; i++) {
        ls_ref_coordinates within = ls_ref_coordinates_of(&box, i);
        double share = 1;
        double least_share = 1;
        for (int axis = 0; axis < box.rank; axis++) {
            at.at[2 + axis] = reaches[axis].first + within.at[axis];
            double nearness = 1 - fabs((double)at.at[2 + axis] - reaches[axis].place);
            share *= greater(nearness, 0);
            least_share *= greater(nearness - reaches[axis].doubt, 0);
        }
        allowed set = x.sets[ls_ref_index_of(x.shape, &at)];
        all.hull = either(all.hull, set);
        if (!mixes)
            continue;
        ball term = ball_product((ball){share}, ball_of(rules, set));
        all.mix = (ball){all.mix.centre + term.centre, all.mix.radius + term.radius};
        all.has_nan |= least_share > 0 && must_be_nan(set);
    }
    return all;
}

/* A place that is off moves the mix by that share of the neighbours' range. The roundings are those
 * of a + (b - a) t on each axis, which has terms as large as any neighbour. */
static allowed mixed(const node_contract *rules, neighbours all, const reach *reaches, int axes) {
    if (all.has_nan)
        return (allowed){INFINITY, -INFINITY, ANY_NAN};
    ball hull = ball_of(rules, all.hull);
    double roundoff = roundoff_of(rewrite_type(rules));
    for (int axis = 0; axis < axes; axis++)
        all.mix.radius += 2 * reaches[axis].doubt * hull.radius +
                          6 * roundoff * size_of_ball(hull) + 2 * underflow_of(rules);
    all.mix.radius += rules->terms->bounds[rules->op].absolute;
    return size_of_ball(hull) < LARGEST_SAFE ? set_of_ball(all.mix) : EVERYTHING;
}

bool allow_resize(const node_contract *rules, const ls_node *node, const operand *parents,
                  allowed *out) {
    int axes = node->shape.rank - 2;
    bool is_linear = node->attrs.of[LS_KEY_LINEAR].integer;
    for (int64_t cell = 0, count = ls_shape_count(&node->shape); cell < count; cell++) {
        ls_ref_coordinates at = ls_ref_coordinates_of(&node->shape, cell);
        reach reaches[LS_MOST_SPATIAL_AXES] = {0};
        for (int axis = 0; axis < axes; axis++)
            reaches[axis] =
                reach_of(rules->terms, node, parents[0].shape, 2 + axis, at.at[2 + axis]);
        neighbours all = survey_box(rules, parents[0], reaches, at, is_linear);
        out[cell] = is_linear ? mixed(rules, all, reaches, axes) : all.hull;
    }
    return true;
}
