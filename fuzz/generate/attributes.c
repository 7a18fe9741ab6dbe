#include "fuzz/generate/attributes.h"

#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"

static int64_t spell_axis(dice *d, int64_t axis, int rank) {
    return chance(d, 20) ? axis - rank : axis;
}

static ls_list random_permutation(draft *d, int rank) {
    int64_t axes[LS_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        axes[axis] = axis;
    // Shuffling only some of the axes gives identities, and runs of axes that stay together.
    size_t first = chance(d->dice, 60) ? 0 : random_index(d->dice, (size_t)rank + 1);
    size_t count = (size_t)rank - first;
    shuffle(d->dice, axes + first, chance(d->dice, 75) ? count : random_index(d->dice, count + 1));
    for (int axis = 0; axis < rank; axis++)
        axes[axis] = spell_axis(d->dice, axes[axis], rank);
    return draft_list(d, axes, (size_t)rank);
}

/* Draws the axes to reduce: mostly a single one, and often the last. */
static ls_list random_axes(draft *d, int rank) {
    int64_t axes[LS_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        axes[axis] = spell_axis(d->dice, rank - 1 - axis, rank);
    if (chance(d->dice, 65))
        shuffle(d->dice, axes, (size_t)rank);
    size_t count = random_index(d->dice, (size_t)rank + 1);
    return draft_list(d, axes, rank > 0 && chance(d->dice, 55) ? 1 : count);
}

/* A slice's start, stop or step. Most leave much of the axis, and some lie past its ends. */
static int64_t random_index_along(dice *d, ls_key key, const ls_attrs *attrs, int64_t extent) {
    static const int64_t far[] = {INT64_MAX, INT64_MIN, INT32_MAX, INT32_MIN, INT64_C(1) << 32};
    static const int64_t steps[] = {1, 1, 2, 2, 3, -1, -1, -1, -2, -3};
    if (chance(d, 5))
        return RANDOM_ITEM(d, far);
    if (key == LS_KEY_STEP)
        return chance(d, 90) ? RANDOM_ITEM(d, steps)
                             : random_extent(d, extent + 1) * (chance(d, 50) ? 1 : -1);
    if (chance(d, 20))
        return random_between(d, -extent - 2, extent + 2);
    int64_t margin = random_extent(d, extent / 2 + 1) - chance(d, 40);
    bool is_low = (key == LS_KEY_START) == (attrs->of[LS_KEY_STEP].integer >= 0);
    return (is_low ? margin : extent - margin) - (chance(d, 30) ? extent : 0);
}

/* A cast to the type that its parent has already is rare. */
static ls_type random_given_type(draft *d, ls_op op, ls_type from) {
    ls_type_set types = given_types(d->profile, op);
    if (types & d->profile->favoured_types && chance(d->dice, 85))
        types &= d->profile->favoured_types;
    else if (types != LS_ONLY(from) && chance(d->dice, 95))
        types &= ~LS_ONLY(from);
    return random_type(d->dice, types);
}

static int64_t random_block(dice *d) {
    static const int64_t usual[] = {2, 4, 8, 16, 32, 32, 32, 64, 128, 256};
    return chance(d, 55) ? RANDOM_ITEM(d, usual) : random_extent(d, 40);
}

static ls_value random_value(draft *d, ls_op op, ls_key key, const ls_shape *from) {
    ls_rule rule = ls_ops[op].rule;
    switch (ls_keys[key].kind) {
    case LS_KIND_WORD:
        return (ls_value){.word = random_word(d, (domain){LS_F32})};
    case LS_KIND_FLAG:
        return (ls_value){.integer = chance(d->dice, 50)};
    case LS_KIND_AXES:
        return (ls_value){.list = rule == LS_RULE_REDUCE ? random_axes(d, from->rank)
                                                         : random_permutation(d, from->rank)};
    case LS_KIND_SHAPE: {
        ls_shape shape = rule == LS_RULE_RESHAPE ? regrouped_shape(d->dice, from)
                                                 : widened_shape(d->dice, from, d->tensor_cells);
        return (ls_value){.list = draft_extents(d, &shape)};
    }
    case LS_KIND_TYPE:
        return (ls_value){.integer = random_given_type(d, op, from->type)};
    case LS_KIND_LENGTH:
        return (ls_value){.integer = random_block(d->dice)};
    case LS_KIND_CHOICE:
        return (ls_value){.integer = random_between(d->dice, 0, ls_keys[key].choice_count - 1)};
    case LS_KIND_LENGTHS: // Only a layer's family can tell how long the list is.
    case LS_KIND_INDEX:   // An index is drawn later, once the axis is known.
        return (ls_value){{0}};
    case LS_KIND_AXIS:
        break;
    }
    int last = from->rank - (rule == LS_RULE_SWAP ? 2 : 1);
    int64_t axis = last > 0 ? random_between(d->dice, 0, last) : 0;
    return (ls_value){.integer = key == LS_KEY_AXIS ? spell_axis(d->dice, axis, from->rank) : axis};
}

ls_attrs random_attrs(draft *d, ls_op op, const ls_shape *from) {
    ls_attrs attrs = {0};
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++) {
        if (ls_ops[op].optional >> key & 1 && chance(d->dice, key == LS_KEY_AXES ? 25 : 40))
            ls_attrs_drop(&attrs, key);
        else if (ls_op_takes(op, key))
            attrs.of[key] = random_value(d, op, key, from);
    }
    // The indices are drawn from the last key back, since the bounds depend on the step.
    for (int key = LS_KEY_TOTAL - 1; from->rank > 0 && key >= 0; key--) {
        int64_t axis = (attrs.of[LS_KEY_AXIS].integer + from->rank) % from->rank;
        if (ls_keys[key].kind == LS_KIND_INDEX && ls_attrs_hold(&attrs, op, (ls_key)key))
            attrs.of[key].integer =
                random_index_along(d->dice, (ls_key)key, &attrs, from->extents[axis]);
    }
    return attrs;
}
