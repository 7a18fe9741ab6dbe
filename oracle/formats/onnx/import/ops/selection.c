/* TopK, which takes the best of the remaining cells again and again. */
#include "oracle/formats/onnx/import/ops/table.h"

#include <math.h>

enum {
    MOST_PICKS = 256,
};

/* The position of the first best cell that is still free. A taken cell counts as the worst number,
 * which a free one may equal. A NaN is best, as it is for an argmax. */
static int64_t next_pick(importer *im, int64_t is_free, int axis, bool wants_largest) {
    int64_t x = input_node(im, 0);
    const ls_type_info *type = &ls_types[input_shape(im, 0).type];
    double worst = wants_largest ? type->least : type->most;
    int64_t rest = emit_where(im, is_free, x,
                              emit_like(im, x, type->has_infinities ? worst * INFINITY : worst));
    int64_t best = emit_location(im, wants_largest ? LS_OP_ARGMAX : LS_OP_ARGMIN, rest, axis);
    int64_t first_free = emit_location(im, LS_OP_ARGMAX, emit_as_type(im, is_free, LS_U8), axis);
    return emit_where(im, emit_gather_elements(im, is_free, best, axis), best, first_free);
}

static int64_t top_k(importer *im) {
    ls_shape shape = input_shape(im, 0);
    int axis = axis_attribute(im, -1);
    int64_t count = integer_attribute(im, "k", 0);
    if (axis < 0 || (!attribute_named(im, "k") && !input_integer(im, 1, &count)))
        return -1;
    if (count < 0 || count > shape.extents[axis])
        return import_invalid(im, "it cannot take %lld of %lld cells", (long long)count,
                              (long long)shape.extents[axis]);
    if (count == 0 || count > MOST_PICKS)
        return import_unsupported(im, "TopK of no cells or over %d", MOST_PICKS);
    if (count > 1 && !integer_attribute(im, "sorted", 1))
        return import_unsupported(im, "TopK in no certain order");
    int64_t picks[MOST_PICKS];
    int64_t positions = emit_positions(im, shape.extents[axis], shape.rank - 1 - axis);
    int64_t is_free = emit_broadcast(im, emit_scalar(im, LS_BOOL, 1), &shape);
    for (int64_t i = 0; i < count; i++) {
        picks[i] = next_pick(im, is_free, axis, integer_attribute(im, "largest", 1));
        int64_t is_picked = emit_binary(im, LS_OP_EQUAL, positions, picks[i]);
        is_free = emit_and(im, is_free, emit_not(im, is_picked));
    }
    int64_t indices = emit_along(im, LS_OP_CONCAT, picks, (size_t)count, axis);
    set_output(im, 1, indices);
    return emit_gather_elements(im, input_node(im, 0), indices, axis);
}

const op_import selection_imports[] = {
    {"TopK", top_k, 1, 2, "axis k<10 largest sorted", 1},
    {0},
};
