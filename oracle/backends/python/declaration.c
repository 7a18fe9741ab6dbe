#include "oracle/backends/python/declaration.h"

#include "oracle/case/spelling.h"
#include "oracle/formats/onnx/export.h"

#include <string.h>
#include <strings.h>

/* The key of TYPES that stands for the ops that have none of their own. */
#define OTHER_OPS "*"

static bool read_takes(const json_t *list, support *declared, case_error *error) {
    static const struct {
        const char *name;
        unsigned flag, settings;
    } all[] = {
        {"broadcast", LS_TAKES_BROADCAST, 0},
        {"empty", LS_TAKES_EMPTY, 0},
        {"strides", LS_TAKES_STRIDES, 1U << SETTING_LAYOUT | 1U << SETTING_OFFSET},
        {"forward_strides", 0, 1U << SETTING_LAYOUT | 1U << SETTING_OFFSET},
        {"in_place", 0, 1U << SETTING_INPLACE},
        {"threads", 0, 1U << SETTING_THREADS},
        {"dynamic", 0, 1U << SETTING_DYNAMIC},
        {"onnx_spellings", 0, 1U << SETTING_DYNAMIC | 1U << SETTING_OPSET},
    };
    declared->settings = 1U << SETTING_RUNS;
    for (size_t i = 0; i < json_array_size(list); i++) {
        size_t found = 0;
        while (found < sizeof all / sizeof *all &&
               strcmp(all[found].name, text_of(json_array_get(list, i))) != 0)
            found++;
        if (found == sizeof all / sizeof *all)
            return case_fail(error, CASE_SYNTAX, "its TAKES has the unknown `%s`",
                             text_of(json_array_get(list, i)));
        for (int op = 0; op < LS_OP_TOTAL; op++)
            declared->of[op].takes |= all[found].flag;
        declared->settings |= all[found].settings;
    }
    for (int op = 0; declared->settings >> SETTING_OPSET & 1 && op < LS_OP_TOTAL; op++)
        declared->spellings[op] = onnx_spellings_of((ls_op)op);
    return true;
}

static bool find_op(const char *name, const char *where, ls_op *op, case_error *error) {
    for (*op = 0; (int)*op < LS_OP_TOTAL; ++*op)
        if (strcasecmp(ls_ops[*op].name, name) == 0)
            return true;
    return case_fail(error, CASE_SYNTAX, "its %s has the unknown `%s`", where, name);
}

/* `list` holds the types' names, or is "all". */
static bool read_type_set(const json_t *list, ls_type_set *types, case_error *error) {
    *types = json_is_string(list) ? LS_ALL_TYPES : 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = text_of(json_array_get(list, i));
        ls_type_set named = 0;
        FOR_EACH_TYPE (type)
            named |= strcasecmp(ls_types[type].name, name) == 0 ? LS_ONLY(type) : 0;
        if (!named)
            return case_fail(error, CASE_SYNTAX, "its TYPES has the unknown `%s`", name);
        *types |= named;
    }
    return true;
}

/* `table` has a set of types for OTHER_OPS, and for any op by its name. */
static bool read_types(json_t *table, support *declared, case_error *error) {
    ls_type_set of_others;
    if (!read_type_set(json_object_get(table, OTHER_OPS), &of_others, error))
        return false;
    for (int op = 0; op < LS_OP_TOTAL; op++)
        declared->of[op].types = of_others;
    for (void *row = json_object_iter(table); row; row = json_object_iter_next(table, row)) {
        const char *name = json_object_iter_key(row);
        ls_op op;
        if (strcmp(name, OTHER_OPS) != 0 &&
            (!find_op(name, "TYPES", &op, error) ||
             !read_type_set(json_object_iter_value(row), &declared->of[op].types, error)))
            return false;
    }
    return true;
}

/* Returns NULL if some node of the op has only the types `own` for its operands, and only `known`
 * ones elsewhere. Otherwise returns a phrase for the type that is missing. */
static const char *missing_type(ls_op op, ls_type_set own, ls_type_set known) {
    ls_typing typing = ls_ops[op].typing;
    if (op == LS_OP_QUANTIZE && !(own & LS_QUANTISED))
        return "a type to quantise to";
    if (op == LS_OP_DEQUANTIZE && !(own & LS_UNQUANTISED))
        return "a type for its scale";
    if ((typing == LS_TYPING_COMPARED || typing == LS_TYPING_SELECTED || ls_ops[op].mask_parent) &&
        !ls_types_have(known, LS_BOOL))
        return "bool";
    if (typing == LS_TYPING_LOCATED && !ls_types_have(known, LS_I64))
        return "i64";
    if (ls_ops[op].index_parent && !(known & LS_INDEX_TYPES))
        return "i32 or i64";
    if (typing == LS_TYPING_WIDENED && !ls_types_have(known, LS_I32))
        own &= ~(LS_ONLY(LS_I8) | LS_ONLY(LS_U8));
    FOR_EACH_TYPE (type)
        if (ls_types_have(own, type) && ls_op_takes_type(op, type) &&
            (op != LS_OP_DEQUANTIZE || type != LS_F32))
            return NULL;
    return "a type that it can compute in";
}

/* `list` holds the ops' names, or is "all". JSON null stands for the ops of the first release. */
static bool read_op_set(const json_t *list, op_set *ops, case_error *error) {
    *ops = json_is_null(list) ? ops_where(op_is_of_format_1) : NO_OPS;
    if (json_is_string(list))
        *ops = ops_other_than(only_op(LS_OP_GRADIENT));
    for (size_t i = 0; i < json_array_size(list); i++) {
        ls_op op;
        if (!find_op(text_of(json_array_get(list, i)), "OPS", &op, error))
            return false;
        ops_add(ops, op);
    }
    return true;
}

/* An adapter is handed no type that its TYPES never names, not even the bool of a comparison. */
static bool read_ops(const json_t *list, bool wants_onnx, support *declared, case_error *error) {
    op_set listed;
    if (!read_op_set(list, &listed, error))
        return false;
    ls_type_set known = 0;
    for (int op = 0; op < LS_OP_TOTAL; op++)
        known |= declared->of[op].types;
    ls_type_set absent = declared->uninstalled_types;
    declared->uninstalled_types &= known;
    FOR_OPS_IN (op, listed) {
        op_support *of = &declared->of[op];
        if (ls_op_is_source(op) || (wants_onnx && !onnx_can_export(op)))
            continue;
        const char *missing = missing_type(op, of->types, known);
        if (missing && json_is_array(list))
            return case_fail(error, CASE_SYNTAX, "its OPS has `%s`, for which its TYPES needs %s",
                             ls_ops[op].name, missing);
        of->types &= ~absent;
        if (ls_ops[op].typing == LS_TYPING_WIDENED)
            of->result_types = known & ~absent;
        if (ls_ops[op].index_parent)
            of->parent_types[ls_ops[op].index_parent] = known & LS_INDEX_TYPES;
        if (!missing_type(op, of->types, known))
            ops_add(&declared->ops, op);
    }
    return ops_any(declared->ops) || case_fail(error, CASE_SYNTAX, "it declares no op");
}

/* `table` has a list of ops for each spelling, by its word. */
static bool read_spellings(const json_t *table, support *declared, case_error *error) {
    size_t known = 0;
    for (spelling each = SPELLED_PLAIN + 1; each < SPELLING_TOTAL; each++) {
        const json_t *list = json_object_get(table, spelling_table[each].word);
        known += list != NULL;
        for (size_t i = 0; i < json_array_size(list); i++) {
            ls_op op;
            if (!find_op(text_of(json_array_get(list, i)), "_SPELLINGS", &op, error))
                return false;
            declared->spellings[op] |= UINT64_C(1) << each;
        }
    }
    return known == json_object_size(table) ||
           case_fail(error, CASE_SYNTAX, "its _SPELLINGS has a word that no case has");
}

bool read_declaration(const json_t *info, support *declared, case_error *error) {
    return read_takes(json_object_get(info, "takes"), declared, error) &&
           read_spellings(json_object_get(info, "spellings"), declared, error) &&
           read_types(json_object_get(info, "types"), declared, error) &&
           read_type_set(json_object_get(info, "uninstalled"), &declared->uninstalled_types,
                         error) &&
           read_ops(json_object_get(info, "ops"), json_is_true(json_object_get(info, "onnx")),
                    declared, error);
}

static bool copy_text(char *to, size_t size, const json_t *item, const char *key,
                      case_error *error) {
    return (size_t)snprintf(to, size, "%s", text_of(json_object_get(item, key))) < size ||
           case_fail(error, CASE_LIMIT, "the `%s` of a switch may have at most %zu bytes: %.60s",
                     key, size - 1, to);
}

bool read_switches(const json_t *info, switch_table *switches, case_error *error) {
    const json_t *list = json_object_get(info, "switches");
    if (json_array_size(list) > MOST_SWITCHES)
        return case_fail(error, CASE_LIMIT, "it has %zu switches, and may have at most %d",
                         json_array_size(list), MOST_SWITCHES);
    switches->count = (int)json_array_size(list);
    for (int i = 0; i < switches->count; i++) {
        const json_t *item = json_array_get(list, (size_t)i);
        runtime_switch *made = &switches->items[i];
        made->stage = (int)json_integer_value(json_object_get(item, "stage"));
        if (!copy_text(made->name, sizeof made->name, item, "name", error) ||
            !copy_text(made->how, sizeof made->how, item, "how", error) ||
            !copy_text(made->environment, sizeof made->environment, item, "environment", error))
            return false;
    }
    return true;
}
