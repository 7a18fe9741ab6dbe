/* The arithmetic on shapes that exporters write for a symbolic extent, done at import. Its values
 * are short lists, and their ranks do not matter. */
#include "oracle/formats/onnx/import_ops.h"

#include "oracle/support/status.h"

enum {
    MOST_INTEGERS = 4 * LS_MAX_RANK,
};

typedef struct integers {
    size_t count;
    int64_t items[MOST_INTEGERS];
    bool has_failed;
} integers;

static void append(importer *im, integers *list, int64_t item) {
    if (list->count == MOST_INTEGERS)
        list->has_failed =
            import_unsupported(im, "%s on integers that are no shape", im->op->op_type);
    else
        list->items[list->count++] = item;
}

static onnx_value finished(importer *im, const integers *list) {
    if (list->has_failed)
        return node_value(-1);
    return (onnx_value){
        VALUE_INTEGERS,
        .integers = {list->count, required(ls_arena_copy(&im->scratch, list->items, list->count,
                                                         sizeof *list->items))}};
}

static ls_list operand(importer *im, size_t input, integers *result) {
    ls_list list;
    result->has_failed |= !input_integers(im, input, &list);
    return list;
}

static onnx_value part_of(importer *im, ls_list whole, int64_t start, int64_t end) {
    integers part = {0};
    int64_t length = (int64_t)whole.length;
    start += start < 0 ? length : 0;
    end += end < 0 ? length : 0;
    for (int64_t i = start < 0 ? 0 : start; i < end && i < length && !part.has_failed; i++)
        append(im, &part, whole.items[i]);
    return finished(im, &part);
}

static onnx_value shape(importer *im, ls_op op) {
    (void)op;
    int64_t node = input_node(im, 0);
    ls_shape extents = import_shape(im, node);
    if (node < 0)
        return node_value(-1);
    return part_of(im, ls_shape_as_list(&extents), integer_attribute(im, "start", 0),
                   integer_attribute(im, "end", LS_MAX_RANK));
}

static onnx_value unchanged(importer *im, ls_op op) {
    (void)op;
    if (!onnx_is_integer((int)integer_attribute(im, "to", ONNX_INT64)))
        return node_value(import_unsupported(im, "Cast"));
    return input_value(im, 0);
}

static onnx_value slice(importer *im, ls_op op) {
    (void)op;
    integers state = {0};
    ls_list starts = operand(im, 1, &state);
    ls_list ends = operand(im, 2, &state);
    ls_list steps = has_input(im, 4) ? operand(im, 4, &state) : (ls_list){1, &(int64_t){1}};
    if (state.has_failed)
        return node_value(-1);
    if (starts.length != 1 || ends.length != 1 || steps.length != 1 || steps.items[0] != 1)
        return node_value(import_unsupported(im, "Slice on integers that are no shape"));
    return part_of(im, operand(im, 0, &state), starts.items[0], ends.items[0]);
}

static onnx_value gather(importer *im, ls_op op) {
    (void)op;
    integers taken = {0};
    ls_list from = operand(im, 0, &taken);
    ls_list places = operand(im, 1, &taken);
    for (size_t i = 0; i < places.length && !taken.has_failed; i++) {
        uint64_t place = (uint64_t)places.items[i] + (places.items[i] < 0 ? from.length : 0);
        if (place < from.length)
            append(im, &taken, from.items[place]);
        else
            taken.has_failed = import_fail(im, CASE_SYNTAX, "an index is out of range");
    }
    return finished(im, &taken);
}

static onnx_value concat(importer *im, ls_op op) {
    (void)op;
    integers all = {0};
    for (size_t input = 0; input < im->op->n_input; input++) {
        ls_list part = operand(im, input, &all);
        for (size_t i = 0; i < part.length && !all.has_failed; i++)
            append(im, &all, part.items[i]);
    }
    return finished(im, &all);
}

static bool overflows(ls_op op, int64_t a, int64_t b, int64_t *result) {
    if (op == LS_OP_MUL)
        return __builtin_mul_overflow(a, b, result);
    if (op != LS_OP_DIV)
        return op == LS_OP_ADD ? __builtin_add_overflow(a, b, result)
                               : __builtin_sub_overflow(a, b, result);
    if (b == 0 || a == INT64_MIN)
        return true;
    *result = a / b;
    return false;
}

static onnx_value arithmetic(importer *im, ls_op op) {
    integers results = {0};
    ls_list a = operand(im, 0, &results);
    ls_list b = operand(im, 1, &results);
    if (!results.has_failed && a.length != b.length && a.length != 1 && b.length != 1)
        results.has_failed = import_fail(im, CASE_SYNTAX, "its lists differ in length");
    for (size_t i = 0; !results.has_failed && i < (a.length == 1 ? b.length : a.length); i++) {
        int64_t result;
        if (overflows(op, a.items[i % a.length], b.items[i % b.length], &result))
            results.has_failed = import_fail(im, CASE_SYNTAX, "it overflows, or divides by zero");
        else
            append(im, &results, result);
    }
    return finished(im, &results);
}

const op_import integer_imports[] = {
    {"Add", LS_OP_ADD, 2, arithmetic},
    {"Cast", LS_OP_DETACH, 1, unchanged},
    {"Concat", LS_OP_CONCAT, ANY_INPUTS, concat},
    {"Div", LS_OP_DIV, 2, arithmetic},
    {"Gather", LS_OP_DETACH, 2, gather},
    {"Mul", LS_OP_MUL, 2, arithmetic},
    {"Reshape", LS_OP_DETACH, 2, unchanged},
    {"Shape", LS_OP_INPUT, 1, shape},
    {"Slice", LS_OP_DETACH, 5, slice},
    {"Squeeze", LS_OP_DETACH, 2, unchanged},
    {"Sub", LS_OP_SUB, 2, arithmetic},
    {"Unsqueeze", LS_OP_DETACH, 2, unchanged},
    {0},
};
