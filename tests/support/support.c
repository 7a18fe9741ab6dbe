#include "tests/support/support.h"

#include "fuzz/generate/shapes.h"
#include "fuzz/generate/words.h"
#include "lib/ref/folds.h"
#include "oracle/case/read.h"

#include <stdlib.h>

void *present(void *pointer) {
    assert_non_null(pointer);
    if (!pointer)
        abort(); // cmocka does not declare that a failed assertion never returns
    return pointer;
}

test_case *parse(const char *text) {
    case_error error;
    test_case *c = case_read(text, strlen(text), &error);
    if (!c)
        fail_msg("%d:%d: %s in\n%s", error.at.line, error.at.column, error.message, text);
    return present(c);
}

verdict verdict_of(const char *text, const backend *b) {
    return verdict_under(text, b, NULL);
}

verdict verdict_escalated(const char *text, const backend *b, const check_terms *terms,
                          escalation escalates) {
    test_case *c = parse(text);
    verdict v;
    check_case(c,
               &(check_options){.backend = b,
                                .max_memory = 0x1p30,
                                .terms = terms,
                                .seeks_excuses = terms,
                                .escalates = escalates},
               &v);
    case_free(c);
    return v;
}

verdict verdict_under(const char *text, const backend *b, const check_terms *terms) {
    return verdict_escalated(text, b, terms, ESCALATE_NEVER);
}

ls_tensor *random_tensor(dice *d, const ls_shape *shape) {
    ls_tensor *tensor = present(ls_tensor_allocate(shape, NULL));
    for (int64_t i = 0; i < tensor->count; i++)
        tensor->cells[i] = chance(d, 25) ? special_word(d) : ordinary_word(d);
    return tensor;
}

ls_shape nonempty_shape(dice *d, int64_t most) {
    ls_shape shape = random_shape(d, most);
    while (ls_shape_count(&shape) == 0)
        shape = random_shape(d, most);
    return shape;
}

ls_op random_binary_op(dice *d, ls_attrs *attrs) {
    *attrs = (ls_attrs){0};
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_keys[key].kind == LS_KIND_WORD)
            attrs->of[key].word = ordinary_word(d);
    for (;;) {
        ls_op op = (ls_op)random_index(d, LS_OP_TOTAL);
        if (ls_op_is_elementwise(op) && ls_ops[op].arity == 2)
            return op;
    }
}

ls_tensor *apply(ls_op op, const ls_attrs *attrs, const ls_tensor *left, const ls_tensor *right,
                 const ls_schedule *schedule) {
    ls_attr packed[LS_KEY_TOTAL];
    size_t count = attrs ? ls_attrs_pack(attrs, op, packed) : 0;
    ls_error error;
    ls_tensor *result = ls_apply(op, (const ls_tensor *[]){left, right}, right ? 2 : 1, packed,
                                 count, NULL, schedule, &error);
    if (!result)
        fail_msg("%s: %s", ls_ops[op].name, error.message);
    return present(result);
}

void assert_same_tensor(const ls_tensor *a, const ls_tensor *b) {
    assert_string_equal(ls_shape_format(&a->shape).text, ls_shape_format(&b->shape).text);
    for (int64_t i = 0; i < a->count; i++)
        assert_int_equal(ls_word_of(a->cells[i]), ls_word_of(b->cells[i]));
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" does not hold \"%s\"", text, part);
}

ls_status reference_fold(ls_op op, const ls_attrs *attrs, ls_tensor *parent, ls_tensor *result) {
    ls_node node = {op, .parents = {1, &(int64_t){0}}, .attrs = *attrs};
    return ls_ref_fold(&node, &parent, result, NULL);
}
