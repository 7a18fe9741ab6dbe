#include "oracle/formats/onnx/import/operands.h"

#include "oracle/formats/onnx/import/emit.h"
#include "oracle/formats/onnx/import/fold.h"

#include <inttypes.h>
#include <strings.h>

#define ATTRIBUTE_OF(kind) ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__##kind

bool has_input(const importer *im, size_t input) {
    return input < im->op->n_input && im->op->input[input][0];
}

int64_t input_node(importer *im, size_t input) {
    return has_input(im, input) ? im->inputs[input]
                                : import_invalid(im, "it lacks input %zu", input + 1);
}

ls_shape input_shape(importer *im, size_t input) {
    return import_shape(im, input_node(im, input));
}

size_t input_nodes(importer *im, int64_t *nodes, size_t most) {
    size_t count = 0;
    for (; count < most && has_input(im, count); count++)
        nodes[count] = input_node(im, count);
    return count;
}

bool input_has_rank(importer *im, size_t input, int least, int most) {
    ls_shape shape = input_shape(im, input);
    if (shape.rank >= least && shape.rank <= most)
        return true;
    return import_invalid(im, "input %zu has shape %s, but its rank must be %s%d", input + 1,
                          ls_shape_format(&shape).text,
                          least == most        ? ""
                          : shape.rank < least ? "at least "
                                               : "at most ",
                          shape.rank < least ? least : most) == 0;
}

bool input_has_shape(importer *im, size_t input, const ls_shape *shape) {
    ls_shape given = input_shape(im, input);
    return ls_shape_equal(&given, shape) ||
           import_invalid(im, "input %zu has shape %s, but must have %s", input + 1,
                          ls_shape_format(&given).text, ls_shape_format(shape).text) == 0;
}

bool input_has_type(importer *im, size_t input, ls_type_set types) {
    ls_type type = input_shape(im, input).type;
    return ls_types_have(types, type) ||
           import_invalid(im, "input %zu cannot be %s", input + 1,
                          onnx_name_of_type(onnx_number_of_type(type)).text) == 0;
}

int64_t input_scalar(importer *im, size_t input) {
    ls_shape shape = input_shape(im, input);
    if (ls_shape_count(&shape) != 1)
        return import_invalid(im, "input %zu has shape %s, but must be one cell", input + 1,
                              ls_shape_format(&shape).text);
    return emit_reshape(im, input_node(im, input), &(ls_shape){0});
}

bool input_integers(importer *im, size_t input, ls_list *integers) {
    ls_shape shape = input_shape(im, input);
    *integers = (ls_list){0};
    if (shape.rank > 1)
        return import_invalid(im, "input %zu must be a list, but has shape %s", input + 1,
                              ls_shape_format(&shape).text) == 0;
    return fold_integers(im, input_node(im, input), integers);
}

bool input_integer(importer *im, size_t input, int64_t *integer) {
    ls_list list;
    if (input_scalar(im, input) < 0 || !fold_integers(im, input_node(im, input), &list))
        return false;
    *integer = list.items[0];
    return true;
}

bool input_number(importer *im, size_t input, double *number) {
    int64_t integer = 0;
    ls_type type = input_shape(im, input).type;
    const ls_tensor *value = fold_value(im, input_scalar(im, input));
    if (!value || (!ls_is_float(type) && !input_integer(im, input, &integer)))
        return false;
    *number = ls_is_float(type) ? (double)value->cells[0] : (double)integer;
    return true;
}

bool input_or_attribute(importer *im, size_t input, const char *name, ls_list *list) {
    if (attribute_named(im, name))
        *list = list_attribute(im, name);
    return !has_input(im, input) || input_integers(im, input, list);
}

const Onnx__AttributeProto *attribute_named(const importer *im, const char *name) {
    for (size_t i = 0; i < im->op->n_attribute; i++)
        if (strcmp(onnx_text(im->op->attribute[i]->name), name) == 0)
            return im->op->attribute[i];
    return NULL;
}

bool needs_attribute(importer *im, const char *name) {
    return attribute_named(im, name) || import_invalid(im, "it has no attribute `%s`", name) == 0;
}

static const Onnx__AttributeProto *attribute_of_kind(importer *im, const char *name,
                                                     Onnx__AttributeProto__AttributeType kind,
                                                     const char *in_words) {
    const Onnx__AttributeProto *found = attribute_named(im, name);
    if (!found || !found->has_type || found->type == kind)
        return found;
    import_invalid(im, "`%s` must be %s", name, in_words);
    return NULL;
}

int64_t integer_attribute(importer *im, const char *name, int64_t usual) {
    const Onnx__AttributeProto *found =
        attribute_of_kind(im, name, ATTRIBUTE_OF(INT), "an integer");
    return found ? found->i : usual;
}

float word_attribute(importer *im, const char *name, float usual) {
    const Onnx__AttributeProto *found = attribute_of_kind(im, name, ATTRIBUTE_OF(FLOAT), "a float");
    return found ? found->f : usual;
}

ls_list list_attribute(importer *im, const char *name) {
    const Onnx__AttributeProto *found =
        attribute_of_kind(im, name, ATTRIBUTE_OF(INTS), "a list of integers");
    return found ? (ls_list){found->n_ints, found->ints} : (ls_list){0};
}

word_list words_attribute(importer *im, const char *name) {
    const Onnx__AttributeProto *found =
        attribute_of_kind(im, name, ATTRIBUTE_OF(FLOATS), "a list of floats");
    return found ? (word_list){found->n_floats, found->floats} : (word_list){0};
}

int text_choice(importer *im, const char *name, ProtobufCBinaryData text,
                const char *const *choices) {
    const char *letters = onnx_text((const char *)text.data);
    for (int i = 0; choices[i]; i++)
        if (strlen(choices[i]) == text.len && strncasecmp(choices[i], letters, text.len) == 0)
            return i;
    return (int)import_unsupported(im, "%s with %s=%.*s", im->op->op_type, name,
                                   text.len < 30 ? (int)text.len : 30, letters);
}

int choice_attribute(importer *im, const char *name, const char *const *choices) {
    const Onnx__AttributeProto *found = attribute_of_kind(im, name, ATTRIBUTE_OF(STRING), "a text");
    return found && found->s.len > 0 ? text_choice(im, name, found->s, choices) : 0;
}

int checked_axis(importer *im, int64_t axis, int rank) {
    if (axis < -rank || axis >= rank)
        return (int)import_invalid(im, "rank %d has no axis %" PRId64, rank, axis);
    return (int)(axis < 0 ? axis + rank : axis);
}

int axis_attribute(importer *im, int64_t usual) {
    return checked_axis(im, integer_attribute(im, "axis", usual), input_shape(im, 0).rank);
}

int checked_axes(importer *im, ls_list axes, int rank) {
    int set = 0;
    for (size_t i = 0; i < axes.length; i++) {
        int axis = checked_axis(im, axes.items[i], rank);
        if (axis < 0 || set >> axis & 1)
            return (int)import_invalid(im, "axis %d is repeated", axis);
        set |= 1 << axis;
    }
    return set;
}

ls_list first_axes(size_t count) {
    static const int64_t in_order[LS_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    return (ls_list){count < LS_MAX_RANK ? count : LS_MAX_RANK, in_order};
}

bool wants_output(const importer *im, size_t output) {
    return output < im->op->n_output && im->op->output[output][0];
}

void set_output(importer *im, size_t output, int64_t node) {
    if (output < im->op->n_output)
        im->outputs[output] = node;
}
