#include "oracle/formats/onnx/operands.h"

#include "oracle/support/status.h"

#include <inttypes.h>
#include <string.h>

bool has_input(const importer *im, size_t input) {
    return input < im->op->n_input && im->op->input[input][0];
}

onnx_value input_value(importer *im, size_t input) {
    if (!has_input(im, input))
        return node_value(import_fail(im, CASE_SYNTAX, "it lacks input %zu", input + 1));
    return import_lookup(im, im->op->input[input]);
}

int64_t input_node(importer *im, size_t input) {
    return has_input(im, input) ? import_node_named(im, im->op->input[input])
                                : input_value(im, input).node;
}

static bool is_index_node(const importer *im, onnx_value given) {
    return given.kind == VALUE_NODE && onnx_is_index(import_shape(im, given.node).type);
}

/* A small const may serve both as data and in a shape. */
static bool is_index_const(const importer *im, onnx_value given) {
    const case_node *node = is_index_node(im, given) ? &im->c->nodes[given.node] : NULL;
    return node && node->op == LS_OP_CONST && node->data.kind == DATA_LISTED &&
           node->data.words.length <= ONNX_MOST_COPIED_CELLS;
}

static onnx_value integers_of_const(importer *im, int64_t node) {
    word_list words = im->c->nodes[node].data.words;
    int64_t *cells = required(ls_arena_new(&im->scratch, words.length, sizeof *cells));
    for (size_t i = 0; i < words.length; i++)
        cells[i] = ls_integer_of(words.items[i]);
    ls_shape shape = import_shape(im, node);
    return integers_value(&shape, shape.type, cells);
}

bool input_is_known(importer *im, size_t input) {
    onnx_value given = input_value(im, input);
    return given.kind == VALUE_INTEGERS || is_index_const(im, given);
}

bool input_integer_tensor(importer *im, size_t input, onnx_value *tensor) {
    onnx_value given = input_value(im, input);
    if (is_index_const(im, given))
        given = integers_of_const(im, given.node);
    *tensor = given;
    if (given.kind == VALUE_UNBOUND)
        import_fail(im, CASE_UNSUPPORTED,
                    "the int64 input `%s` decides a shape, so it must be an initializer or come "
                    "from a test folder",
                    im->op->input[input]);
    else if (is_index_node(im, given))
        import_fail(im, CASE_UNSUPPORTED,
                    "`%s` decides a shape, but is data, which is not known at import",
                    im->op->input[input]);
    else if (given.kind != VALUE_INTEGERS && given.kind != VALUE_MISSING)
        import_fail(im, CASE_SYNTAX, "input %zu must hold integers", input + 1);
    return given.kind == VALUE_INTEGERS;
}

bool input_integers(importer *im, size_t input, ls_list *integers) {
    onnx_value given;
    *integers = (ls_list){0};
    if (!input_integer_tensor(im, input, &given))
        return false;
    if (given.shape.rank > 1) {
        import_fail(im, CASE_SYNTAX, "input %zu must be a list, but has shape %s", input + 1,
                    ls_shape_format(&given.shape).text);
        return false;
    }
    *integers = given.integers;
    return true;
}

const Onnx__AttributeProto *attribute_named(const importer *im, const char *name) {
    for (size_t i = 0; i < im->op->n_attribute; i++)
        if (strcmp(onnx_text(im->op->attribute[i]->name), name) == 0)
            return im->op->attribute[i];
    return NULL;
}

int64_t integer_attribute(const importer *im, const char *name, int64_t otherwise) {
    const Onnx__AttributeProto *found = attribute_named(im, name);
    return found ? found->i : otherwise;
}

float word_attribute(const importer *im, const char *name, float otherwise) {
    const Onnx__AttributeProto *found = attribute_named(im, name);
    return found ? found->f : otherwise;
}

int checked_axis(importer *im, int64_t axis, int rank) {
    if (axis < -rank || axis >= rank)
        return (int)import_fail(im, CASE_SYNTAX, "rank %d has no axis %" PRId64, rank, axis);
    return (int)(axis < 0 ? axis + rank : axis);
}
