#include "oracle/formats/onnx/importer.h"

#include "lib/ir/builder.h"
#include "oracle/case/edit.h"
#include "oracle/support/status.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const ls_attrs no_attrs;

enum {
    LONGEST_NAME = 200,
};

int64_t import_fail(importer *im, case_trouble kind, const char *format, ...) {
    if (im->has_failed)
        return -1;
    im->has_failed = true;
    *im->error = (case_error){kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(im->error->message, sizeof im->error->message, format, arguments);
    va_end(arguments);
    char subject[LONGEST_NAME];
    snprintf(subject, sizeof subject, "%s%s`%s`", im->op ? onnx_text(im->op->op_type) : "",
             im->op ? " " : "", onnx_text(im->subject));
    if (im->subject)
        case_error_blame(im->error, subject);
    return -1;
}

int64_t import_unsupported(importer *im, const char *format, ...) {
    char item[100] = ", ";
    im->unsupported_count++;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item + 2, sizeof item - 2, format, arguments);
    va_end(arguments);
    size_t length = strlen(item);
    for (const char *at = im->unsupported; (at = strstr(at, item)); at++)
        if (at[length] == ',' || at[length] == '\0')
            return -1;
    strncat(im->unsupported, item, sizeof im->unsupported - strlen(im->unsupported) - 1);
    return -1;
}

static void add_name(importer *im, name_table *table, const char *name, int64_t number) {
    token text = {.text = name, .length = strlen(name)};
    require(names_add(table, &im->scratch, &text, number));
}

void import_define(importer *im, const char *name, onnx_value meaning) {
    if (!name[0])
        return;
    if (names_find(&im->value_names, name, strlen(name)) >= 0) {
        import_fail(im, CASE_SYNTAX, "`%s` is defined twice", name);
        return;
    }
    im->values = required(ls_arena_grow(&im->scratch, im->values, im->value_count, sizeof meaning));
    im->values[im->value_count] = meaning;
    add_name(im, &im->value_names, name, (int64_t)im->value_count++);
    if (meaning.kind == VALUE_NODE && !im->c->nodes[meaning.node].name)
        import_name(im, meaning.node, name, true);
}

onnx_value import_lookup(importer *im, const char *name) {
    int64_t number = names_find(&im->value_names, name, strlen(name));
    if (number < 0)
        return node_value(import_fail(im, CASE_SYNTAX, "nothing before it is called `%s`", name));
    return im->values[number];
}

static bool is_free(const importer *im, const char *name, bool is_owner) {
    return name[0] && names_find(&im->node_names, name, strlen(name)) < 0 &&
           (is_owner || names_find(&im->output_names, name, strlen(name)) < 0);
}

void import_name(importer *im, int64_t node, const char *name, bool is_owner) {
    char text[LONGEST_NAME + 48];
    int length = snprintf(text, sizeof text, "%s%.*s", isdigit((unsigned char)name[0]) ? "_" : "",
                          LONGEST_NAME, name);
    for (char *letter = text; *letter; letter++)
        if (!isascii(*letter) || !isalnum(*letter))
            *letter = '_';
    for (size_t n = (size_t)node; !is_free(im, text, is_owner && strcmp(text, name) == 0); n++)
        snprintf(text + length, sizeof text - (size_t)length, "_%zu", n);
    im->c->nodes[node].name = case_keep(im->c, text, strlen(text) + 1, 1);
    add_name(im, &im->node_names, im->c->nodes[node].name, node);
}

static int64_t add_node(importer *im, case_node node) {
    if (im->c->node_count == CASE_MAX_NODES)
        return import_fail(im, CASE_LIMIT, "a case has at most %d nodes", CASE_MAX_NODES);
    ls_node written = {node.op, .parents = node.parents, .attrs = node.attrs,
                       .value_count = LS_ANY_COUNT};
    if (ls_op_is_source(node.op))
        written.attrs.of[LS_KEY_TYPE].integer = node.values.type;
    ls_error refusal;
    if (ls_graph_record(im->graph, &written, false, &refusal) != LS_OK)
        return import_fail(im, CASE_SYNTAX, "%s", refusal.message);
    node.parents = case_keep_list(im->c, node.parents);
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_key_is_list(key) && ls_attrs_hold(&node.attrs, node.op, key))
            node.attrs.of[key].list = case_keep_list(im->c, node.attrs.of[key].list);
    required(case_add_node(im->c, &node));
    return (int64_t)im->c->node_count - 1;
}

/* A case must start with its one input, so an unread input is added before a leading const. */
int64_t import_source(importer *im, ls_op op, const ls_shape *shape, case_data data) {
    if (im->c->node_count == 0 && op == LS_OP_CONST)
        import_name(im, add_node(im, (case_node){.op = LS_OP_INPUT, .data.kind = DATA_IOTA}), "_",
                    false);
    return add_node(im, (case_node){.op = im->c->node_count == 0 ? LS_OP_INPUT : op,
                                    .attrs.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape),
                                    .values.type = shape->type,
                                    .data = data});
}

int64_t import_const(importer *im, const ls_shape *shape, const float *cells) {
    size_t count = (size_t)ls_shape_count(shape);
    return import_source(
        im, LS_OP_CONST, shape,
        (case_data){.words = {count, case_keep(im->c, cells, count, sizeof *cells)}});
}

int64_t import_op(importer *im, ls_op op, const int64_t *parents, size_t count,
                  const ls_attrs *attrs) {
    for (size_t i = 0; i < count; i++)
        if (parents[i] < 0)
            return -1;
    size_t typed = ls_op_typed_parent(op);
    ls_type type = typed < count ? import_shape(im, parents[typed]).type : LS_F32;
    if (!ls_op_takes_type(op, type))
        return import_unsupported(im, "%s on %s", im->op->op_type,
                                  onnx_name_of_type(onnx_number_of_type(type)).text);
    return add_node(
        im, (case_node){.op = op, .parents = {count, parents}, .attrs = attrs ? *attrs : no_attrs});
}

static int64_t const_of_integers(importer *im, const onnx_value *known) {
    ls_shape shape = known->shape;
    shape.type = known->type;
    float *cells = required(ls_arena_new(&im->scratch, known->integers.length, sizeof *cells));
    for (size_t i = 0; i < known->integers.length; i++) {
        int64_t number = known->integers.items[i];
        if (number < (int64_t)ls_types[shape.type].least ||
            number > (int64_t)ls_types[shape.type].most)
            return import_fail(im, CASE_UNSUPPORTED, "it takes %" PRId64 ", which is past 32 bits",
                               number);
        cells[i] = ls_integer_cell(number);
    }
    return import_const(im, &shape, cells);
}

int64_t import_node_named(importer *im, const char *name) {
    onnx_value given = import_lookup(im, name);
    if (given.kind == VALUE_MISSING || given.kind == VALUE_NODE)
        return given.node;
    if (given.kind == VALUE_UNBOUND)
        return import_unsupported(im, "an integer input that has no data and reaches no output");
    if (given.made != 0)
        return given.made;
    int64_t made = given.kind == VALUE_INTEGERS
                       ? const_of_integers(im, &given)
                       : import_op(im, given.kind == VALUE_IS_ONE ? LS_OP_EQUAL : LS_OP_LESS_EQUAL,
                                   (int64_t[]){given.node, given.bound}, 2, NULL);
    if (made >= 0)
        import_name(im, made, name, true);
    return im->values[names_find(&im->value_names, name, strlen(name))].made = made;
}

bool import_type(importer *im, int64_t number, ls_type *type) {
    if (onnx_find_type(number, type))
        return true;
    import_unsupported(im, "type %s", onnx_name_of_type(number).text);
    return false;
}

onnx_value import_tensor(importer *im, ls_op source, const Onnx__TensorProto *proto) {
    ls_type type;
    if (!import_type(im, proto->data_type, &type))
        return node_value(-1);
    ls_shape shape;
    case_error error;
    if (onnx_is_index(type) && !import_is_data(im, im->subject)) {
        const int64_t *integers;
        if (onnx_read_integers(&im->store, proto, &shape, &integers, &error))
            return integers_value(&shape, type, integers);
    } else {
        case_data data;
        if (onnx_read_tensor(&im->store, proto, &shape, &data, &error))
            return node_value(import_source(im, source, &shape, data));
    }
    return node_value(import_fail(im, error.kind, "%s", error.message));
}

ls_shape import_shape(const importer *im, int64_t node) {
    return node < 0 ? (ls_shape){0} : ls_graph_node(im->graph, node)->shape;
}
