#include "fuzz/generate/chains.h"

#include "fuzz/generate/layer.h"
#include "fuzz/generate/layers.h"
#include "fuzz/generate/no_ops.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"

static ls_shape input_shape(draft *d, const chain *wanted, int64_t cells) {
    static const int ranks[] = {1, 2, 2, 2, 3, 3, 3, 4, 4, 5};
    size_t first = random_index(d->dice, wanted->length);
    for (size_t i = 0; wanted->rank == 0 && i < wanted->length; i++) {
        ls_op op = wanted->ops[(first + i) % wanted->length];
        if (is_layer(op) && chance(d->dice, 75))
            return layer_input_shape(d, op, cells);
    }
    if (wanted->rank == 0 && chance(d->dice, 30))
        return any_rows_shape(d, wanted->ops[0], cells);
    ls_shape shape = {wanted->rank > 0 ? wanted->rank : RANDOM_ITEM(d->dice, ranks)};
    random_extents(d, cells, shape.extents, shape.rank);
    // Equal extents hide a wrong axis from an optimiser's own checks of shapes.
    int64_t least = shape.extents[0];
    for (int axis = 1; axis < shape.rank; axis++)
        least = shape.extents[axis] < least ? shape.extents[axis] : least;
    bool is_square = !is_large(d) && least > 1 && chance(d->dice, 25);
    for (int axis = 0; is_square && axis < shape.rank; axis++)
        shape.extents[axis] = least;
    return shape;
}

/* The main type, or else one that as many of the ops as possible take. */
static ls_type input_type(draft *d, const chain *wanted) {
    ls_type_set leads = lead_types(d->profile, wanted->ops[0]);
    for (size_t i = 1; i < wanted->length; i++) {
        ls_typing typing = ls_ops[wanted->ops[i - 1]].typing;
        ls_type_set common = leads & lead_types(d->profile, wanted->ops[i]);
        if (!common || (typing != LS_TYPING_KEPT && typing != LS_TYPING_SELECTED &&
                        typing != LS_TYPING_WIDENED))
            break;
        leads = common;
    }
    return ls_types_have(leads, d->type) ? d->type : random_type(d->dice, leads);
}

/* Two sources. This share of the result's axes is lacking in one of them, as in an outer product.
 */
static int64_t start_pair(draft *d, ls_op op, const ls_shape *whole, ls_type type, int percent) {
    ls_shape sides[2] = {*whole, *whole};
    for (int axis = 0; axis < whole->rank; axis++)
        if (chance(d->dice, percent))
            sides[random_index(d->dice, 2)].extents[axis] = 1;
    int64_t parents[2];
    for (size_t i = 0; i < 2; i++)
        if ((parents[i] = add_typed_source(d, &sides[i], type)) < 0)
            return -1;
    return add_op_on(d, op, parents, 2);
}

static int64_t add_first_op(draft *d, const chain *wanted, int64_t cells) {
    ls_op op = wanted->ops[0];
    ls_shape shape = input_shape(d, wanted, cells);
    ls_type type = input_type(d, wanted);
    bool is_binary = ls_op_is_elementwise(op) && ls_ops[op].arity == 2;
    if (is_binary && chance(d->dice, 25))
        return start_pair(d, op, &shape, type, 60);
    // A library's kernels are mostly for two whole tensors, and a random partner is rarely one.
    if (is_binary && is_large(d) && chance(d->dice, 50))
        return start_pair(d, op, &shape, type, 0);
    int64_t input = add_typed_source(d, &shape, type);
    return input < 0 ? -1 : add_op(d, op, input);
}

/* Returns -1 unless the new op reads `producer`, or if that may be, a cast of it. */
static int64_t add_consumer(draft *d, ls_op op, int64_t producer, bool may_cast) {
    int64_t next = (int64_t)d->c->node_count;
    int64_t id = add_op(d, op, producer);
    if (id < 0 || draft_reads(d, id, producer))
        return id;
    return may_cast && draft_reads(d, next, producer) && draft_reads(d, id, next) ? id : -1;
}

bool add_chain(draft *d, const chain *wanted, int64_t cells, bool may_cast) {
    int64_t first = add_first_op(d, wanted, cells);
    int64_t last = first;
    for (size_t i = 1; last >= 0 && i < wanted->length; i++)
        last = add_consumer(d, wanted->ops[i], last, may_cast);
    return last >= 0 && (!wanted->is_undone || add_inverse(d, first, last) >= 0);
}
