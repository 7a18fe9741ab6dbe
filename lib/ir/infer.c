#include "lib/ir/infer.h"

#include "lib/ir/infer_indexing.h"
#include "lib/ir/typing.h"
#include "lib/tensor/error.h"

#include <inttypes.h>

ls_status ls_check_arity(ls_op op, size_t parent_count, ls_error *error) {
    const ls_op_info *info = &ls_ops[op];
    if (op == LS_OP_GRADIENT && (parent_count < 3 || parent_count % 2 == 0))
        return ls_fail(error, LS_BAD_ARITY,
                       "gradient takes x and then pairs of a y and its dy, not %zu parent%s",
                       parent_count, parent_count == 1 ? "" : "s");
    if (parent_count >= (size_t)info->arity &&
        parent_count - (size_t)info->arity <= (size_t)info->optional_parents)
        return LS_OK;
    if (info->optional_parents == LS_ANY_NUMBER)
        return ls_fail(error, LS_BAD_ARITY, "%s takes at least one parent", info->name);
    if (info->optional_parents > 0)
        return ls_fail(error, LS_BAD_ARITY, "%s takes %d to %d parents, not %zu", info->name,
                       info->arity, info->arity + info->optional_parents, parent_count);
    return ls_fail(error, LS_BAD_ARITY, "%s takes %d parent%s, not %zu", info->name, info->arity,
                   info->arity == 1 ? "" : "s", parent_count);
}

ls_status ls_check_written_shapes(ls_op op, const ls_attrs *attrs, ls_error *error) {
    ls_shape unused;
    if (!ls_op_takes(op, LS_KEY_SHAPE))
        return LS_OK;
    return ls_shape_from_list(&unused, attrs->of[LS_KEY_SHAPE].list, error);
}

static const ls_shape *parent(const ls_application *application, size_t index) {
    return application->parent_shape(application->context, index);
}

static ls_status resolve_axis(int64_t written, int rank, int *axis, ls_error *error) {
    if (written < -rank || written >= rank)
        return ls_fail(error, LS_BAD_AXIS, "rank %d has no axis %" PRId64, rank, written);
    *axis = (int)(written < 0 ? written + rank : written);
    return LS_OK;
}

/* Resolves an axis that must not be in `seen` yet, and adds it to `seen`. */
static ls_status claim_axis(int64_t written, int rank, unsigned *seen, int *axis, ls_error *error) {
    if (resolve_axis(written, rank, axis, error) != LS_OK)
        return LS_BAD_AXIS;
    if (*seen & 1U << *axis)
        return ls_fail(error, LS_BAD_AXIS, "axis %d is repeated", *axis);
    *seen |= 1U << *axis;
    return LS_OK;
}

static ls_status broadcast(const ls_shape *a, const ls_shape *b, ls_shape *result,
                           ls_error *error) {
    const ls_shape *shorter = a->rank < b->rank ? a : b;
    *result = shorter == a ? *b : *a;
    int64_t *aligned = result->extents + (result->rank - shorter->rank);
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t extent = shorter->extents[axis];
        if (aligned[axis] == 1)
            aligned[axis] = extent;
        else if (extent != 1 && extent != aligned[axis])
            return ls_fail(error, LS_INCOMPATIBLE_BROADCAST, "shapes %s and %s do not broadcast",
                           ls_shape_format(a).text, ls_shape_format(b).text);
    }
    return LS_OK;
}

static ls_status check_broadcast_to(const ls_shape *from, const ls_shape *to, ls_error *error) {
    ls_shape joint;
    if (broadcast(from, to, &joint, NULL) != LS_OK || !ls_shape_equal(&joint, to))
        return ls_fail(error, LS_INCOMPATIBLE_BROADCAST, "shape %s does not broadcast to %s",
                       ls_shape_format(from).text, ls_shape_format(to).text);
    return LS_OK;
}

static ls_status check_reshape(const ls_shape *from, const ls_shape *to, ls_error *error) {
    if (ls_shape_count(from) != ls_shape_count(to))
        return ls_fail(error, LS_SHAPE_MISMATCH,
                       "shape %s has %" PRId64 " cells, but %s has %" PRId64,
                       ls_shape_format(from).text, ls_shape_count(from), ls_shape_format(to).text,
                       ls_shape_count(to));
    return LS_OK;
}

static ls_status infer_swap(const ls_shape *from, int64_t depth, ls_shape *result,
                            ls_error *error) {
    if (depth < 0 || depth >= from->rank - 1)
        return ls_fail(error, LS_BAD_AXIS, "rank %d has no pair of axes at depth %" PRId64,
                       from->rank, depth);
    *result = *from;
    result->extents[depth] = from->extents[depth + 1];
    result->extents[depth + 1] = from->extents[depth];
    return LS_OK;
}

static ls_status infer_permute(const ls_shape *from, ls_list axes, ls_shape *result,
                               ls_error *error) {
    if (axes.length != (size_t)from->rank)
        return ls_fail(error, LS_BAD_AXIS, "%zu axes are no permutation of rank %d", axes.length,
                       from->rank);
    *result = *from;
    unsigned seen = 0;
    for (int i = 0; i < from->rank; i++) {
        int axis = 0;
        if (claim_axis(axes.items[i], from->rank, &seen, &axis, error) != LS_OK)
            return LS_BAD_AXIS;
        result->extents[i] = from->extents[axis];
    }
    return LS_OK;
}

static ls_status infer_concat(const ls_application *application, ls_shape *result,
                              ls_error *error) {
    const ls_shape *first = parent(application, 0);
    int axis = 0;
    if (resolve_axis(application->attrs->of[LS_KEY_AXIS].integer, first->rank, &axis, error))
        return LS_BAD_AXIS;

    *result = *first;
    for (size_t i = 1; i < application->parent_count; i++) {
        const ls_shape *part = parent(application, i);
        ls_shape fitting = *first;
        fitting.extents[axis] = part->extents[axis];
        if (!ls_shape_equal(part, &fitting))
            return ls_fail(error, LS_SHAPE_MISMATCH, "shapes %s and %s do not join on axis %d",
                           ls_shape_format(first).text, ls_shape_format(part).text, axis);
        if (result->extents[axis] <= LS_MAX_CELLS) // past the limit, more could overflow
            result->extents[axis] += part->extents[axis];
    }
    return LS_OK;
}

static ls_status infer_reduction(const ls_shape *from, const ls_attrs *attrs, ls_shape *result,
                                 ls_error *error) {
    ls_list axes = attrs->of[LS_KEY_AXES].list;
    unsigned reduced = ls_attrs_omit(attrs, LS_KEY_AXES) ? ~0U : 0;
    for (size_t i = 0; i < axes.length; i++) {
        int axis = 0;
        if (claim_axis(axes.items[i], from->rank, &reduced, &axis, error) != LS_OK)
            return LS_BAD_AXIS;
    }
    for (int axis = 0; axis < from->rank; axis++) {
        if (!(reduced >> axis & 1))
            result->extents[result->rank++] = from->extents[axis];
        else if (attrs->of[LS_KEY_KEEP].integer)
            result->extents[result->rank++] = 1;
    }
    return LS_OK;
}

static ls_status infer_location(const ls_shape *from, const ls_attrs *attrs, ls_shape *result,
                                ls_error *error) {
    const int64_t *axis = &attrs->of[LS_KEY_AXIS].integer;
    ls_attrs along = {.of[LS_KEY_AXES].list = {1, axis}, .of[LS_KEY_KEEP] = attrs->of[LS_KEY_KEEP]};
    if (infer_reduction(from, &along, result, error) != LS_OK)
        return LS_BAD_AXIS;
    if (from->extents[*axis < 0 ? *axis + from->rank : *axis] == 0)
        return ls_fail(error, LS_SHAPE_MISMATCH, "shape %s has no cell to pick on axis %" PRId64,
                       ls_shape_format(from).text, *axis);
    return LS_OK;
}

static ls_shape batch_of(const ls_shape *operand) {
    ls_shape batch = *operand;
    batch.rank = operand->rank > 2 ? operand->rank - 2 : 0;
    return batch;
}

static ls_status infer_matmul(const ls_shape *a, const ls_shape *b, ls_shape *result,
                              ls_error *error) {
    ls_shape a_batch = batch_of(a);
    ls_shape b_batch = batch_of(b);
    if (a->rank == 0 || b->rank == 0 || a->extents[a->rank - 1] != b->extents[b_batch.rank])
        return ls_fail(error, LS_SHAPE_MISMATCH, "shapes %s and %s have no common inner extent",
                       ls_shape_format(a).text, ls_shape_format(b).text);
    if (broadcast(&a_batch, &b_batch, result, NULL) != LS_OK)
        return ls_fail(error, LS_INCOMPATIBLE_BROADCAST,
                       "the batch axes of %s and %s do not broadcast", ls_shape_format(a).text,
                       ls_shape_format(b).text);
    if (a->rank > 1)
        result->extents[result->rank++] = a->extents[a->rank - 2];
    if (b->rank > 1)
        result->extents[result->rank++] = b->extents[b->rank - 1];
    return LS_OK;
}

/* A bound of a slice, counted from the front and brought within `least` to `least + extent`. */
static int64_t clamped_bound(int64_t bound, int64_t extent, int64_t least) {
    bound += bound < 0 ? extent : 0;
    if (bound < least)
        return least;
    return bound < least + extent ? bound : least + extent;
}

static ls_status infer_slice(const ls_shape *from, const ls_attrs *attrs, ls_shape *result,
                             ls_error *error) {
    int axis = 0;
    if (resolve_axis(attrs->of[LS_KEY_AXIS].integer, from->rank, &axis, error) != LS_OK)
        return LS_BAD_AXIS;
    int64_t step = ls_attrs_omit(attrs, LS_KEY_STEP) ? 1 : attrs->of[LS_KEY_STEP].integer;
    if (step == 0)
        return ls_fail(error, LS_BAD_AXIS, "a slice's step cannot be 0");

    int64_t extent = from->extents[axis];
    int64_t least = step < 0 ? -1 : 0;
    int64_t start = step < 0 ? INT64_MAX : INT64_MIN;
    int64_t stop = ~start;
    if (!ls_attrs_omit(attrs, LS_KEY_START))
        start = attrs->of[LS_KEY_START].integer;
    if (!ls_attrs_omit(attrs, LS_KEY_STOP))
        stop = attrs->of[LS_KEY_STOP].integer;
    int64_t span = clamped_bound(stop, extent, least) - clamped_bound(start, extent, least);
    *result = *from;
    result->extents[axis] = 0;
    if (step > 0 ? span > 0 : span < 0)
        result->extents[axis] = (span + (step > 0 ? -1 : 1)) / step + 1;
    return LS_OK;
}

static ls_status infer_elementwise(const ls_application *application, ls_shape *result,
                                   ls_error *error) {
    ls_status status = LS_OK;
    *result = *parent(application, 0);
    for (size_t i = 1; status == LS_OK && i < application->parent_count; i++) {
        ls_shape so_far = *result;
        status = broadcast(&so_far, parent(application, i), result, error);
    }
    return status;
}

static ls_status infer_composite(const ls_application *application, ls_shape *result,
                                 ls_error *error) {
    ls_expansion steps;
    if (ls_expand(application, NULL, &steps) != LS_OK)
        return ls_fail(error, steps.error.kind, "%s", steps.error.message);
    *result = *ls_shape_of(&steps, steps.result);
    return LS_OK;
}

static ls_status infer_gradient(const ls_application *application, ls_shape *result,
                                ls_error *error) {
    *result = *parent(application, 0);
    for (size_t i = 1; i < application->parent_count; i += 2) {
        const ls_shape *y = parent(application, i);
        const ls_shape *dy = parent(application, i + 1);
        if (!ls_shape_equal(y, dy) || y->type != dy->type)
            return ls_fail(error, ls_shape_equal(y, dy) ? LS_TYPE_MISMATCH : LS_SHAPE_MISMATCH,
                           "a y is %s, but its dy is %s", ls_shape_format_typed(y).text,
                           ls_shape_format_typed(dy).text);
        if (!ls_is_float(y->type))
            return ls_fail(error, LS_TYPE_MISMATCH, "a y is %s, but must be a float",
                           ls_types[y->type].name);
    }
    return LS_OK;
}

static ls_status apply_rule(const ls_application *application, ls_shape *result, ls_error *error) {
    const ls_value *attrs = application->attrs->of;
    const ls_shape *first = application->parent_count > 0 ? parent(application, 0) : result;
    *result = (ls_shape){0};
    if (ls_op_takes(application->op, LS_KEY_SHAPE))
        ls_shape_from_list(result, attrs[LS_KEY_SHAPE].list, NULL);

    switch (ls_ops[application->op].rule) {
    case LS_RULE_SOURCE:
    case LS_RULE_SCALAR:
        break;
    case LS_RULE_ELEMENTWISE:
        return infer_elementwise(application, result, error);
    case LS_RULE_COMPOSITE:
        return (application->op == LS_OP_GRADIENT ? infer_gradient
                                                  : infer_composite)(application, result, error);
    case LS_RULE_RESHAPE:
        return check_reshape(first, result, error);
    case LS_RULE_FLATTEN:
        *result = (ls_shape){1, {ls_shape_count(first)}};
        break;
    case LS_RULE_BROADCAST:
        return check_broadcast_to(first, result, error);
    case LS_RULE_SWAP:
        return infer_swap(first, attrs[LS_KEY_DEPTH].integer, result, error);
    case LS_RULE_PERMUTE:
        return infer_permute(first, attrs[LS_KEY_AXES].list, result, error);
    case LS_RULE_CONCAT:
        return infer_concat(application, result, error);
    case LS_RULE_REDUCE:
        return infer_reduction(first, application->attrs, result, error);
    case LS_RULE_MATMUL:
        return infer_matmul(first, parent(application, 1), result, error);
    case LS_RULE_LOCATE:
        return infer_location(first, application->attrs, result, error);
    case LS_RULE_SCAN:
    case LS_RULE_NORMALISE:
        *result = *first;
        return resolve_axis(attrs[LS_KEY_AXIS].integer, first->rank, &(int){0}, error);
    case LS_RULE_SLICE:
        return infer_slice(first, application->attrs, result, error);
    case LS_RULE_WINDOWS:
        return ls_infer_windows(first, application->attrs, result, error);
    case LS_RULE_PAD:
        return ls_infer_pad(application, result, error);
    case LS_RULE_GATHER:
    case LS_RULE_SCATTER: {
        int axis = 0;
        if (resolve_axis(attrs[LS_KEY_AXIS].integer, first->rank, &axis, error) != LS_OK)
            return LS_BAD_AXIS;
        return ls_infer_indexed(application, axis, result, error);
    }
    }
    return LS_OK;
}

ls_status ls_infer(const ls_application *application, ls_shape *result, ls_error *error) {
    ls_status status = apply_rule(application, result, error);
    if (status == LS_OK)
        status = ls_shape_check_limits(result, error);
    return status == LS_OK ? ls_infer_type(application, result, error) : status;
}
