#include "lib/ir/attrs.h"

#include "lib/tensor/error.h"

static ls_status unpack_value(ls_value *value, const ls_attr *attr, ls_error *error) {
    const ls_key_info *key = &ls_keys[attr->key];
    if (ls_key_is_list(attr->key)) {
        if (attr->length > 0 && !attr->list)
            return ls_fail(error, LS_BAD_ARGUMENT, "the list of `%s` is NULL", key->name);
        value->list = (ls_list){attr->length, attr->list};
    } else if (key->kind == LS_KIND_WORD) {
        value->word = attr->word;
    } else {
        if (key->kind == LS_KIND_FLAG && attr->integer != 0 && attr->integer != 1)
            return ls_fail(error, LS_BAD_ARGUMENT, "`%s` must be 0 or 1", key->name);
        if (key->kind == LS_KIND_TYPE && ls_check_type(attr->integer, error) != LS_OK)
            return LS_BAD_ARGUMENT;
        if (key->kind == LS_KIND_CHOICE && (uint64_t)attr->integer >= (uint64_t)key->choice_count)
            return ls_fail(error, LS_BAD_ARGUMENT, "`%s` must be from 0 to %d", key->name,
                           key->choice_count - 1);
        value->integer = attr->integer;
    }
    return LS_OK;
}

ls_status ls_attrs_unpack(ls_attrs *attrs, ls_op op, const ls_attr *given, size_t count,
                          ls_error *error) {
    if (!ls_op_exists(op) || ls_op_is_source(op))
        return ls_fail(error, LS_BAD_ARGUMENT, "op %d is not one that takes parents", (int)op);
    if (count > 0 && !given)
        return ls_fail(error, LS_BAD_ARGUMENT, "the attributes are NULL");

    *attrs = (ls_attrs){0};
    ls_key_set missing = ls_ops[op].keys | ls_ops[op].optional;
    for (size_t i = 0; i < count; i++) {
        ls_key key = given[i].key;
        if ((unsigned)key >= LS_KEY_TOTAL)
            return ls_fail(error, LS_BAD_ARGUMENT, "%d is not a key", (int)key);
        if (!ls_op_takes(op, key))
            return ls_fail(error, LS_BAD_ARGUMENT, "%s takes no `%s`", ls_ops[op].name,
                           ls_keys[key].name);
        if (!(missing & UINT64_C(1) << key))
            return ls_fail(error, LS_BAD_ARGUMENT, "`%s` is given twice", ls_keys[key].name);
        missing &= ~(UINT64_C(1) << key);
        ls_status status = unpack_value(&attrs->of[key], &given[i], error);
        if (status != LS_OK)
            return status;
    }
    attrs->omitted = missing;
    missing &= ls_ops[op].keys;
    if (missing)
        return ls_fail(error, LS_BAD_ARGUMENT, "%s needs `%s`", ls_ops[op].name,
                       ls_keys[__builtin_ctzll(missing)].name);
    return LS_OK;
}

size_t ls_attrs_pack(const ls_attrs *attrs, ls_op op, ls_attr packed[LS_KEY_TOTAL]) {
    size_t count = 0;
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++) {
        if (!ls_attrs_hold(attrs, op, key))
            continue;
        const ls_value *value = &attrs->of[key];
        if (ls_key_is_list(key))
            packed[count++] = (ls_attr){key, .list = value->list.items, value->list.length};
        else if (ls_keys[key].kind == LS_KIND_WORD)
            packed[count++] = (ls_attr){key, .word = value->word};
        else
            packed[count++] = (ls_attr){key, .integer = value->integer};
    }
    return count;
}
