#include "oracle/contract/conv.h"

#include "lib/ref/cell.h"

static bool is_finite_at(operand weight, int64_t cell) {
    if (!weight.sets)
        return isfinite(weight.words[cell]);
    allowed set = weight.sets[cell];
    return set.nan == NO_NAN && !set.is_wild && isfinite(set.high - set.low);
}

/* Whether the weight's cell `tap` meets a cell of x, in the window that makes cell `place`. */
static bool meets_x(const ls_node *node, const ls_shape *x, const ls_ref_coordinates *tap,
                    const ls_ref_coordinates *place) {
    for (int axis = 2; axis < x->rank; axis++) {
        ls_slide slide = ls_slide_of(&node->attrs, x, axis - 2, 1);
        int64_t offset = tap->at[axis] * slide.dilation - slide.before;
        int64_t cell = place->at[axis] * slide.stride + offset;
        if (node->attrs.of[LS_KEY_TRANSPOSED].integer) {
            cell = place->at[axis] - offset;
            cell = cell % slide.stride == 0 ? cell / slide.stride : -1;
        }
        if (cell < 0 || cell >= slide.extent)
            return false;
    }
    return true;
}

void allow_skipped_padding(const ls_node *node, const ls_shape *x, operand weight, allowed *out) {
    const ls_shape *w = weight.shape;
    int64_t places = ls_count_from(&node->shape, 2);
    for (int64_t cell = 0, count = ls_shape_count(w); cell < count; cell++) {
        if (is_finite_at(weight, cell))
            continue;
        ls_ref_coordinates tap = ls_ref_coordinates_of(w, cell);
        int64_t channel = tap.at[0];
        if (node->attrs.of[LS_KEY_TRANSPOSED].integer)
            channel = tap.at[0] / (w->extents[0] / ls_groups_of(&node->attrs)) * w->extents[1] +
                      tap.at[1];
        for (int64_t place = 0; place < places; place++) {
            ls_ref_coordinates at = ls_ref_coordinates_of(&node->shape, place);
            for (int64_t item = 0; !meets_x(node, x, &tap, &at) && item < x->extents[0]; item++)
                out[(item * node->shape.extents[1] + channel) * places + place] = EVERYTHING;
        }
    }
}
