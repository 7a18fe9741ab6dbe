#include "fuzz/generate/types.h"

#define BYTES (LS_ONLY(LS_I8) | LS_ONLY(LS_U8))

enum {
    /* The share of the cases that start in F32, where there is a choice. A foreign backend that
     * declares other types has been written for them. */
    OWN_F32_PERCENT = 65,
    FOREIGN_F32_PERCENT = 30,
    TRIES = 4 * LS_OP_TOTAL,
};

static ls_type_set declared_for_parent(const profile *wanted, ls_op op, size_t parent) {
    const support *s = wanted->supports;
    return s ? parent_types_of(&s->of[op], op, parent) : LS_ALL_TYPES;
}

static ls_type_set allowed_for_parent(const profile *wanted, ls_op op, size_t parent) {
    return ~wanted->excluded_types & declared_for_parent(wanted, op, parent);
}

/* A user who wants neither type of index gets both. */
static ls_type_set index_types(const profile *wanted, ls_op op, size_t parent) {
    ls_type_set types = LS_INDEX_TYPES & declared_for_parent(wanted, op, parent);
    return types & ~wanted->excluded_types ? types & ~wanted->excluded_types : types;
}

static ls_type_set allowed_for_result(const profile *wanted, ls_op op) {
    return wanted->supports ? result_types_of(&wanted->supports->of[op], op) : LS_ALL_TYPES;
}

ls_type_set given_types(const profile *wanted, ls_op op) {
    return ~wanted->excluded_types & allowed_for_result(wanted, op) &
           (op == LS_OP_QUANTIZE ? LS_QUANTISED : LS_ALL_TYPES);
}

ls_type_set partner_types(const profile *wanted, ls_op op, size_t parent, ls_type lead) {
    if (parent < ls_op_typed_parent(op))
        return LS_ONLY(LS_BOOL);
    if (ls_op_has_indices_in(op, parent))
        return index_types(wanted, op, parent);
    ls_type_set types = LS_ONLY(lead);
    if (ls_op_has_mask_in(op, parent))
        return (types | LS_ONLY(LS_BOOL)) & declared_for_parent(wanted, op, parent);
    if (parent > 0 && ls_ops[op].typing == LS_TYPING_WIDENED && types & BYTES)
        types = parent == 1 ? BYTES : LS_ONLY(LS_I32);
    else if (parent == 1 && op == LS_OP_DEQUANTIZE)
        types = LS_UNQUANTISED & allowed_for_result(wanted, op);
    else if (parent > 0 && op == LS_OP_QUANTIZE)
        types = parent == 1 ? LS_UNQUANTISED : given_types(wanted, op);
    return types & allowed_for_parent(wanted, op, parent);
}

static bool can_give_result(const profile *wanted, ls_op op, ls_type lead) {
    if (ls_op_takes(op, LS_KEY_TYPE))
        return given_types(wanted, op) != 0;
    if (ls_ops[op].typing == LS_TYPING_COMPARED)
        lead = LS_BOOL;
    else if (ls_ops[op].typing == LS_TYPING_LOCATED)
        lead = LS_I64;
    else if (ls_ops[op].typing == LS_TYPING_WIDENED && ls_types_have(BYTES, lead))
        lead = LS_I32;
    return op == LS_OP_DEQUANTIZE || ls_types_have(allowed_for_result(wanted, op), lead);
}

bool takes_lead(const profile *wanted, ls_op op, ls_type lead) {
    // The table gives every op F32, but the expansion of this one refuses it.
    if (!ls_op_takes_type(op, lead) || (op == LS_OP_DEQUANTIZE && lead == LS_F32))
        return false;
    for (size_t parent = 0; parent < (size_t)ls_ops[op].arity; parent++)
        if (!partner_types(wanted, op, parent, lead))
            return false;
    return can_give_result(wanted, op, lead);
}

ls_type_set lead_types(const profile *wanted, ls_op op) {
    ls_type_set leads = 0;
    FOR_EACH_TYPE (type)
        leads |= takes_lead(wanted, op, type) ? LS_ONLY(type) : 0;
    return leads;
}

ls_type_set usable_types(const profile *wanted, ls_op op) {
    ls_type_set types = 0;
    FOR_EACH_TYPE (type)
        for (size_t parent = ls_op_typed_parent(op);
             parent < (size_t)ls_ops[op].arity && takes_lead(wanted, op, type); parent++)
            types |= ls_op_has_indices_in(op, parent) ? 0 : partner_types(wanted, op, parent, type);
    return types && ls_op_takes(op, LS_KEY_TYPE) ? types | given_types(wanted, op) : types;
}

ls_type_set auxiliary_types(op_set ops) {
    ls_type_set types = 0;
    FOR_OPS_IN (op, ops) {
        types |= ls_op_typed_parent(op) > 0 || ls_ops[op].mask_parent > 0 ? LS_ONLY(LS_BOOL) : 0;
        types |= ls_ops[op].index_parent > 0 ? LS_INDEX_TYPES : 0;
    }
    return types;
}

bool profile_takes_type(const profile *wanted, ls_type type) {
    if (!wanted->supports)
        return !ls_types_have(wanted->excluded_types, type);
    FOR_OPS_IN (op, wanted->supports->ops)
        if (!ls_op_is_source(op) && profile_allows(wanted, op) &&
            (takes_lead(wanted, op, type) || ls_types_have(usable_types(wanted, op), type)))
            return true;
    return false;
}

ls_type random_type(dice *d, ls_type_set types) {
    static const int weights[LS_TYPE_TOTAL] = {
        [LS_F32] = 4, [LS_F16] = 4, [LS_BF16] = 4, [LS_F8E4M3] = 2, [LS_F8E5M2] = 2,
        [LS_I8] = 3,  [LS_U8] = 3,  [LS_I32] = 2,  [LS_I64] = 1,    [LS_BOOL] = 1};
    ls_type drawn = LS_F32;
    int total = 0;
    FOR_EACH_TYPE (type) {
        if (!ls_types_have(types, type))
            continue;
        total += weights[type];
        if (total == weights[type] || random_between(d, 1, total) <= weights[type])
            drawn = type;
    }
    return drawn;
}

ls_type random_lead(draft *d, ls_op op) {
    return takes_lead(d->profile, op, d->type) ? d->type
                                               : random_type(d->dice, lead_types(d->profile, op));
}

/* The type comes from an op, so that one which a single op takes is not crowded out. */
void draw_main_type(draft *d) {
    const profile *wanted = d->profile;
    bool prefers_f32 = chance(d->dice, wanted->supports ? FOREIGN_F32_PERCENT : OWN_F32_PERCENT);
    ls_type_set favoured =
        wanted->favoured_types && chance(d->dice, 85) ? wanted->favoured_types : 0;
    bool favours_ops = !favoured && ops_any(wanted->favoured) && chance(d->dice, 85);
    for (int try = 0; try < TRIES; try++) {
        ls_op op = (ls_op)random_index(d->dice, LS_OP_TOTAL);
        if (ls_op_is_source(op) || !profile_allows(wanted, op) ||
            (favours_ops && !ops_have(wanted->favoured, op)))
            continue;
        if (prefers_f32 && !favoured && takes_lead(wanted, op, LS_F32)) {
            d->type = LS_F32;
            return;
        }
        ls_type_set leads = lead_types(wanted, op);
        if (!leads || (favoured && !(usable_types(wanted, op) & favoured)))
            continue;
        ls_type_set others = leads & ~LS_ONLY(LS_F32);
        d->type = random_type(d->dice, leads & favoured ? leads & favoured : others);
        return;
    }
}
