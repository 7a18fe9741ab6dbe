#include "lib/ir/typing.h"

#include "lib/tensor/error.h"

static ls_type type_of_parent(const ls_application *application, size_t index) {
    return application->parent_shape(application->context, index)->type;
}

static bool is_byte(ls_type type) {
    return type == LS_I8 || type == LS_U8;
}

static ls_status check_one_type(const ls_application *application, size_t first, ls_error *error) {
    ls_type type = type_of_parent(application, first);
    for (size_t i = first + 1; i < application->parent_count; i++) {
        ls_type other = type_of_parent(application, i);
        if (ls_op_has_indices_in(application->op, i)) {
            if (!ls_types_have(LS_INDEX_TYPES, other))
                return ls_fail(error, LS_TYPE_MISMATCH,
                               "the indices are %s, but must be i32 or i64", ls_types[other].name);
        } else if (other != type && !(ls_op_has_mask_in(application->op, i) && other == LS_BOOL)) {
            return ls_fail(error, LS_TYPE_MISMATCH,
                           "the parents are %s and %s, but must have one type; cast one of them",
                           ls_types[type].name, ls_types[other].name);
        }
    }
    return LS_OK;
}

ls_status ls_infer_type(const ls_application *application, ls_shape *result, ls_error *error) {
    ls_op op = application->op;
    if (ls_op_is_source(op)) {
        result->type = ls_attrs_type(application->attrs);
        return LS_OK;
    }
    size_t first = ls_op_typed_parent(op);
    ls_type type = type_of_parent(application, first);
    if (!ls_op_takes_type(op, type))
        return ls_fail(error, LS_TYPE_MISMATCH, "%s takes no %s", ls_ops[op].name,
                       ls_types[type].name);
    if (type == LS_BOOL && ls_op_takes(op, LS_KEY_ADD) &&
        application->attrs->of[LS_KEY_ADD].integer)
        return ls_fail(error, LS_TYPE_MISMATCH, "%s cannot add bools", ls_ops[op].name);
    switch (ls_ops[op].typing) {
    case LS_TYPING_EXPANDED:
        return LS_OK;
    case LS_TYPING_GIVEN:
        type = ls_attrs_type(application->attrs);
        break;
    case LS_TYPING_LOCATED:
        type = LS_I64;
        break;
    case LS_TYPING_COMPARED:
        type = LS_BOOL;
        break;
    case LS_TYPING_SELECTED:
        if (type_of_parent(application, 0) != LS_BOOL)
            return ls_fail(error, LS_TYPE_MISMATCH, "the condition is %s, but must be bool",
                           ls_types[type_of_parent(application, 0)].name);
        break;
    case LS_TYPING_WIDENED:
        if (is_byte(type) && is_byte(type_of_parent(application, 1))) {
            result->type = LS_I32;
            return LS_OK;
        }
        break;
    case LS_TYPING_KEPT:
        break;
    }
    result->type = type;
    return check_one_type(application, first, error);
}
