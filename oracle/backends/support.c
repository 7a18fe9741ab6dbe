#include "oracle/backends/support.h"

#include "lib/ref/terms.h"
#include "oracle/case/case.h"

#include <math.h>

support support_start(void) {
    return (support){.alignment = 1, .least = -INFINITY, .most = INFINITY};
}

bool norms_last_axes(ls_op op) {
    return ls_op_takes(op, LS_KEY_EPS) && ls_op_takes(op, LS_KEY_AXIS);
}

static int normed_axes(const ls_attrs *attrs, int rank) {
    return ls_attrs_omit(attrs, LS_KEY_AXIS)
               ? 1
               : rank - ls_ref_axis(attrs->of[LS_KEY_AXIS].integer, rank);
}

/* A bit for each axis that the op works on, counted from the last. */
static unsigned axes_of(ls_op op, const ls_attrs *attrs, int rank) {
    if (norms_last_axes(op))
        return (1U << normed_axes(attrs, rank)) - 1;
    if (ls_attrs_hold(attrs, op, LS_KEY_AXIS))
        return 1U << (rank - 1 - ls_ref_axis(attrs->of[LS_KEY_AXIS].integer, rank));
    if (op == LS_OP_SWAP)
        return 3U << (rank - 2 - attrs->of[LS_KEY_DEPTH].integer);
    unsigned axes = 0;
    for (int axis = 0; ls_op_takes(op, LS_KEY_AXES) && axis < rank; axis++) {
        bool is_taken = op == LS_OP_PERMUTE
                            ? ls_ref_axis(attrs->of[LS_KEY_AXES].list.items[axis], rank) != axis
                            : ls_ref_reduces(op, attrs, axis, rank);
        axes |= (unsigned)is_taken << (rank - 1 - axis);
    }
    return axes;
}

static bool broadcasts(ls_op op, const ls_shape *parent, const ls_shape *other) {
    ls_shape a = *parent;
    ls_shape b = *other;
    if (op == LS_OP_MATMUL) {
        a.rank = a.rank > 2 ? a.rank - 2 : 0;
        b.rank = b.rank > 2 ? b.rank - 2 : 0;
    }
    return (op == LS_OP_MATMUL || ls_op_is_elementwise(op)) && !ls_shape_equal(&a, &b);
}

/* Whether a norm's weight or bias has another shape than that of the axes that it takes. */
static bool is_odd_for_norm(ls_op op, const ls_attrs *attrs, const ls_shape *x,
                            const ls_shape *parent) {
    if (!norms_last_axes(op))
        return false;
    bool is_odd = parent->rank != normed_axes(attrs, x->rank);
    for (int back = 1; !is_odd && back <= parent->rank; back++)
        is_odd = parent->extents[parent->rank - back] != x->extents[x->rank - back];
    return is_odd;
}

static ls_type_set or_declared(const op_support *of, ls_type_set own) {
    if (own)
        return own;
    return of->types ? of->types : LS_ONLY(LS_F32);
}

ls_type_set parent_types_of(const op_support *of, ls_op op, size_t parent) {
    if (parent < ls_op_typed_parent(op))
        return LS_ONLY(LS_BOOL);
    ls_type_set own = parent < LS_MOST_EXPANDED_PARENTS ? of->parent_types[parent] : 0;
    if (ls_op_has_indices_in(op, parent) && !own)
        return LS_INDEX_TYPES;
    return or_declared(of, own) | (ls_op_has_mask_in(op, parent) && !own ? LS_ONLY(LS_BOOL) : 0);
}

ls_type_set result_types_of(const op_support *of, ls_op op) {
    bool is_chosen =
        ls_ops[op].typing == LS_TYPING_GIVEN || ls_ops[op].typing == LS_TYPING_EXPANDED;
    return is_chosen || of->result_types ? or_declared(of, of->result_types) : LS_ALL_TYPES;
}

ls_type_set supported_types(const support *s) {
    ls_type_set types = 0;
    FOR_OPS_IN (op, s->ops)
        for (int i = 0;
             i < LS_MOST_EXPANDED_PARENTS && i - ls_ops[op].arity < ls_ops[op].optional_parents;
             i++)
            types |= parent_types_of(&s->of[op], op, (size_t)i);
    return types;
}

static const char *lacks_type(ls_type_set taken, const ls_shape *shape) {
    return ls_types_have(taken, shape->type) ? NULL : ls_types[shape->type].name;
}

/* Whether an attribute is written with another value than the one that changes nothing. */
static bool is_used(ls_op op, const ls_attrs *attrs, ls_key key) {
    if (!ls_attrs_hold(attrs, op, key))
        return false;
    ls_value value = attrs->of[key];
    bool is_factor = key == LS_KEY_STRIDE || key == LS_KEY_DILATION || key == LS_KEY_GROUPS ||
                     key == LS_KEY_STEP;
    ls_key_kind kind = ls_keys[key].kind;
    if (kind != LS_KIND_LENGTHS)
        return !(is_factor || kind == LS_KIND_FLAG || kind == LS_KIND_CHOICE) ||
               value.integer != is_factor;
    for (size_t i = 0; i < value.list.length; i++)
        if (value.list.items[i] != is_factor)
            return true;
    return false;
}

/* Whether the op's parents play different parts, as x, a weight and a bias do. The declared ranks
 * are then those of x, and the others may have any rank up to the greatest of them. */
static bool ranks_only_x(ls_op op) {
    return op_is_of_format_5(op) && !ls_op_is_elementwise(op);
}

static const char *lacks_for_parent(op_support of, ls_op op, size_t parent, const ls_shape *shape) {
    unsigned from_own = of.ranks >> shape->rank;
    if (of.ranks && !(parent > 0 && ranks_only_x(op) ? from_own : from_own & 1))
        return "that rank";
    return ls_shape_count(shape) > 0 || of.takes & LS_TAKES_EMPTY ? NULL : "an empty tensor";
}

const char *support_lacks(const support *s, ls_op op, const ls_attrs *attrs, const ls_shape *result,
                          size_t parent_count, const ls_shape *(*shape_of)(const void *, size_t),
                          const void *context) {
    if (!ops_have(s->ops, op))
        return "that op";
    return op_support_lacks(s->of[op], op, attrs, result, parent_count, shape_of, context);
}

const char *op_support_lacks(op_support of, ls_op op, const ls_attrs *attrs, const ls_shape *result,
                             size_t parent_count, const ls_shape *(*shape_of)(const void *, size_t),
                             const void *context) {
    const ls_shape *first = shape_of(context, 0);
    const char *lack = lacks_type(result_types_of(&of, op), result);
    for (size_t i = 0; !lack && i < parent_count; i++)
        lack = lacks_type(parent_types_of(&of, op, i), shape_of(context, i));
    if (lack)
        return lack;
    for (ls_key key = 0; of.without >> key; key++)
        if (of.without >> key & 1 && is_used(op, attrs, key))
            return ls_keys[key].name;
    lack = lacks_for_parent((op_support){of.takes}, op, 0, result);
    for (size_t i = 0; !lack && i < parent_count; i++) {
        const ls_shape *parent = shape_of(context, i);
        lack = lacks_for_parent(of, op, i, parent);
        if (!(of.takes & LS_TAKES_BROADCAST) &&
            (broadcasts(op, parent, first) || (i > 0 && is_odd_for_norm(op, attrs, first, parent))))
            lack = "a broadcast";
    }
    if (of.ranks && !ranks_only_x(op) && result->rank > first->rank && !(of.ranks >> result->rank))
        return "that rank";
    // A kernel for some axes expects to be given one.
    unsigned axes = axes_of(op, attrs, first->rank);
    if (of.axes && (axes & ~of.axes || (!axes && ls_ops[op].rule == LS_RULE_REDUCE)))
        return "those axes";
    return lack;
}

bool supports_source(const support *s, const ls_shape *shape) {
    FOR_OPS_IN (op, s->ops)
        for (size_t i = 0; i < LS_MOST_EXPANDED_PARENTS; i++)
            if (!lacks_type(parent_types_of(&s->of[op], op, i), shape) &&
                !lacks_for_parent(s->of[op], op, i, shape))
                return true;
    return false;
}

bool supports_every_word(const support *s) {
    return !s->excludes && s->least == -INFINITY && s->most == INFINITY;
}

bool supports_word(const support *s, float word) {
    if (isnan(word))
        return !(s->excludes & LS_NO_NANS) && s->least == -INFINITY && s->most == INFINITY;
    return word >= s->least && word <= s->most &&
           !(s->excludes & LS_NO_INFINITIES && isinf(word)) &&
           !(s->excludes & LS_NO_SUBNORMALS && fpclassify(word) == FP_SUBNORMAL);
}

bool supports_words(const support *s, const ls_tensor *words) {
    ls_type type = words->shape.type;
    for (int64_t i = 0; ls_is_float(type) && !supports_every_word(s) && i < words->count; i++) {
        float word = words->cells[i];
        if (!supports_word(s, word) || (s->excludes & LS_NO_SUBNORMALS && word != 0 &&
                                        fabsf(word) < ls_types[type].least_normal))
            return false;
    }
    return true;
}
