#include "oracle/formats/onnx/import/importer.h"

#include "lib/ir/builder.h"
#include "oracle/case/edit.h"
#include "oracle/support/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_DRAFTS = 2 * CASE_MAX_NODES,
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
    char subject[200];
    snprintf(subject, sizeof subject, "%s%s`%s`", im->op ? onnx_text(im->op->op_type) : "",
             !im->op                ? ""
             : im->scope->depth > 0 ? " within "
                                    : " ",
             onnx_text(im->subject));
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

void *import_scratch(importer *im, size_t count, size_t size) {
    return required(ls_arena_new(&im->scratch, count + 1, size));
}

void import_add_name(importer *im, name_table *table, const char *name, int64_t number) {
    require(names_add(table, &im->scratch, &(token){.text = name, .length = strlen(name)}, number));
}

void import_define(importer *im, const char *name, int64_t node) {
    if (!name[0])
        return;
    if (import_find_name(&im->scope->values, name) >= 0) {
        import_invalid(im, "`%s` is defined twice", name);
        return;
    }
    import_add_name(im, &im->scope->values, name, node + 1);
    if (node >= 0 && im->scope->depth == 0) {
        im->drafts[node].node.name = name;
        im->drafts[node].is_value = true;
    }
}

int64_t import_lookup(importer *im, const char *name) {
    for (const scope *each = im->scope; each; each = each->outer) {
        int64_t number = import_find_name(&each->values, name);
        if (number >= 0)
            return number - 1;
    }
    return import_invalid(im, "nothing before it is called `%s`", name);
}

bool import_type(importer *im, int64_t number, ls_type *type) {
    if (onnx_find_type(number, type))
        return true;
    import_unsupported(im, "type %s", onnx_name_of_type(number).text);
    return false;
}

static int64_t add_draft(importer *im, case_node node) {
    if (im->draft_count == MOST_DRAFTS)
        return import_fail(im, CASE_LIMIT, "a case has at most %d nodes", CASE_MAX_NODES);
    ls_node written = {node.op, .parents = node.parents, .attrs = node.attrs,
                       .value_count = LS_ANY_COUNT};
    if (ls_op_is_source(node.op))
        written.attrs.of[LS_KEY_TYPE].integer = node.values.type;
    ls_error refusal;
    if (ls_graph_record(im->graph, &written, false, &refusal) != LS_OK)
        return import_invalid(im, "%s", refusal.message);
    node.name = onnx_text(im->subject);
    node.parents = case_keep_list(im->c, node.parents);
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_key_is_list(key) && ls_attrs_hold(&node.attrs, node.op, key))
            node.attrs.of[key].list = case_keep_list(im->c, node.attrs.of[key].list);
    draft made = {node, .varies = ls_op_is_bound(node.op)};
    for (size_t i = 0; i < node.parents.length; i++) {
        made.varies |= im->drafts[node.parents.items[i]].varies;
        made.has_stand_ins |= im->drafts[node.parents.items[i]].has_stand_ins;
    }
    if (im->draft_count == im->draft_room) {
        im->draft_room = 2 * im->draft_room + 16;
        im->drafts = required(reallocarray(im->drafts, im->draft_room, sizeof made));
    }
    im->drafts[im->draft_count] = made;
    return (int64_t)im->draft_count++;
}

int64_t import_source(importer *im, ls_op op, const ls_shape *shape, case_data data) {
    return add_draft(im, (case_node){.op = op,
                                     .attrs.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape),
                                     .values.type = shape->type,
                                     .data = data});
}

static int64_t source_with_stand_ins(importer *im, ls_op op, const ls_shape *shape,
                                     const int64_t *wide) {
    size_t count = (size_t)ls_shape_count(shape);
    float *cells = import_scratch(im, count, sizeof *cells);
    for (size_t i = 0; i < count; i++)
        cells[i] = ls_integer_cell(wide[i] > INT32_MAX    ? INT32_MAX
                                   : wide[i] < -INT32_MAX ? -INT32_MAX
                                                          : wide[i]);
    int64_t node = import_source(im, op, shape, (case_data){.words = {count, cells}});
    if (node >= 0) {
        im->drafts[node].wide = wide;
        im->drafts[node].has_stand_ins = true;
    }
    return node;
}

int64_t import_tensor(importer *im, ls_op source, const Onnx__TensorProto *proto) {
    ls_type type;
    if (!import_type(im, proto->data_type, &type))
        return -1;
    ls_shape shape;
    case_error error;
    case_data data;
    if (onnx_read_tensor(&im->store, proto, &shape, &data, &error))
        return import_source(im, source, &shape, data);
    const int64_t *wide;
    case_error repeated;
    if (type == LS_I64 && onnx_read_integers(&im->store, proto, &shape, &wide, &repeated))
        return source_with_stand_ins(im, source, &shape, wide);
    return import_fail(im, error.kind, "%s", error.message);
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
    case_node node = {.op = op, .parents = {count, parents}, .attrs.omitted = ls_ops[op].optional};
    if (attrs)
        node.attrs = *attrs;
    node.attrs.omitted &= ls_ops[op].optional;
    return add_draft(im, node);
}

ls_shape import_shape(const importer *im, int64_t node) {
    return node < 0 ? (ls_shape){0} : ls_graph_node(im->graph, node)->shape;
}
