#include "oracle/formats/onnx/origin/origin.h"

#include "oracle/formats/onnx/origin/external.h"
#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"

#include <stdlib.h>
#include <string.h>

static const char *keep_text(onnx_origin *o, const char *text) {
    return required(ls_arena_copy(&o->arena, text, strlen(text) + 1, 1));
}

static void add_name(onnx_origin *o, name_table *table, const char *name, int64_t number) {
    require(names_add(table, &o->arena, &(token){.text = name, .length = strlen(name)}, number));
}

static origin_value *find(const onnx_origin *o, const name_table *table, const char *name) {
    int64_t number = names_find(table, name, strlen(name));
    return number < 0 ? NULL : &o->values[number];
}

origin_value *origin_value_named(const onnx_origin *o, const char *name) {
    return name && name[0] ? find(o, &o->by_name, name) : NULL;
}

origin_value *origin_value_of(const onnx_origin *o, const char *case_name) {
    return find(o, &o->by_case_name, case_name);
}

static origin_value *define(onnx_origin *o, const char *name, int64_t producer) {
    origin_value *value = origin_value_named(o, name);
    if (value)
        return value;
    o->values = required(ls_arena_grow(&o->arena, o->values, o->value_count, sizeof *value));
    add_name(o, &o->by_name, onnx_text(name), (int64_t)o->value_count);
    o->values[o->value_count] = (origin_value){onnx_text(name), producer};
    return &o->values[o->value_count++];
}

static void add_read(onnx_origin *o, ls_list *reads, const char *name) {
    origin_value *value = origin_value_named(o, name);
    if (!value)
        return;
    int64_t *items =
        required(ls_arena_grow(&o->arena, (void *)reads->items, reads->length, sizeof *items));
    items[reads->length] = value - o->values;
    *reads = (ls_list){reads->length + 1, items};
    value->is_read = true;
}

/* onnx_unpack has bounded how deep subgraphs nest. */
// NOLINTNEXTLINE(misc-no-recursion)
static void add_reads(onnx_origin *o, ls_list *reads, const Onnx__NodeProto *node) {
    for (size_t i = 0; i < node->n_input; i++)
        add_read(o, reads, node->input[i]);
    for (size_t i = 0; i < node->n_attribute; i++) {
        const Onnx__GraphProto *body = node->attribute[i]->g;
        for (size_t place = 0; body && place < body->n_node; place++)
            add_reads(o, reads, body->node[place]);
        for (size_t output = 0; body && output < body->n_output; output++)
            add_read(o, reads, body->output[output]->name);
    }
}

static void index_graph(onnx_origin *o, const Onnx__GraphProto *graph) {
    for (size_t i = 0; i < graph->n_input; i++)
        define(o, graph->input[i]->name, -1)->input = graph->input[i];
    for (size_t i = 0; i < graph->n_initializer; i++)
        define(o, graph->initializer[i]->name, -1)->initializer = graph->initializer[i];
    o->reads = required(ls_arena_new(&o->arena, graph->n_node + 1, sizeof *o->reads));
    for (size_t place = 0; place < graph->n_node; place++) {
        const Onnx__NodeProto *node = graph->node[place];
        add_reads(o, &o->reads[place], node);
        for (size_t i = 0; i < node->n_output; i++)
            if (node->output[i][0])
                define(o, node->output[i], (int64_t)place);
    }
    for (size_t i = 0; i < graph->n_output; i++) {
        origin_value *value = origin_value_named(o, graph->output[i]->name);
        if (value)
            value->output = graph->output[i];
    }
}

onnx_origin *origin_open(const char *file, const char *bytes, size_t length, case_error *error) {
    onnx_origin *o = required(calloc(1, sizeof *o));
    o->file = keep_text(o, file);
    o->model = onnx_unpack(&onnx__model_proto__descriptor, &o->arena, bytes, length, error);
    if (o->model && o->model->graph) {
        index_graph(o, o->model->graph);
        return o;
    }
    if (o->model)
        case_error_set(error, CASE_SYNTAX, "it is no ONNX model: it has no graph");
    origin_free(o);
    return NULL;
}

void origin_free(onnx_origin *o) {
    if (!o)
        return;
    names_free(&o->by_name);
    names_free(&o->by_case_name);
    ls_arena_free(&o->arena);
    free(o);
}

void origin_bind(onnx_origin *o, const char *name, const char *case_name, const ls_shape *shape) {
    origin_value *value = origin_value_named(o, name);
    if (!value || !case_name)
        return;
    value->case_name = keep_text(o, case_name);
    value->shape = *shape;
    if (!origin_value_of(o, case_name))
        add_name(o, &o->by_case_name, value->case_name, value - o->values);
}

bool reads_no_cells(const Onnx__NodeProto *node, size_t input) {
    const char *type = onnx_text(node->op_type);
    if (onnx_text(node->domain)[0] && strcmp(node->domain, "ai.onnx") != 0)
        return false;
    return input == 0 ? strcmp(type, "Shape") == 0 || strcmp(type, "Size") == 0
                      : input == 1 && strcmp(type, "CastLike") == 0;
}

const char *origin_node_name(const onnx_origin *o, int64_t place) {
    const Onnx__NodeProto *node = o->model->graph->node[place];
    const char *name = onnx_text(node->name);
    for (size_t i = 0; !name[0] && i < node->n_output; i++)
        name = node->output[i];
    return name;
}

int64_t *origin_places(const onnx_origin *o, const test_case *c) {
    int64_t *places = required(calloc(c->node_count + 1, sizeof *places));
    for (size_t id = 0; id < c->node_count; id++)
        places[id] = -1;
    for (size_t id = c->node_count; id-- > 0;) {
        const case_node *node = &c->nodes[id];
        const origin_value *value = origin_value_of(o, node->name);
        if (value || ls_op_is_source(node->op))
            places[id] = value ? value->producer : -1;
        for (size_t i = 0; places[id] >= 0 && i < node->parents.length; i++)
            places[node->parents.items[i]] = places[id];
    }
    return places;
}

/* Then come the file's name, a shape and a case name for each value, and the model. */
typedef struct encoded_head {
    uint64_t is_file, bound_count;
} encoded_head;

static void write_text(FILE *out, const char *text) {
    fwrite(text, 1, strlen(text) + 1, out);
}

char *origin_encode(const onnx_origin *o, size_t *length) {
    encoded_head head = {o->is_file, 0};
    for (size_t i = 0; i < o->value_count; i++)
        head.bound_count += o->values[i].case_name != NULL;
    text_buffer made;
    require(text_open(&made));
    fwrite(&head, sizeof head, 1, made.out);
    write_text(made.out, o->file);
    for (size_t i = 0; i < o->value_count; i++) {
        const origin_value *value = &o->values[i];
        if (!value->case_name)
            continue;
        fwrite(&value->shape, sizeof value->shape, 1, made.out);
        write_text(made.out, value->name);
        write_text(made.out, value->case_name);
    }
    size_t size;
    char *model = onnx_pack(&o->model->base, &size);
    fwrite(model, 1, size, made.out);
    free(model);
    return required(text_close(&made, length));
}

static const char *past(const char *text) {
    return text + strlen(text) + 1;
}

onnx_origin *origin_decode(const char *bytes, size_t length, case_error *error) {
    encoded_head head;
    memcpy(&head, bytes, sizeof head);
    const char *file = bytes + sizeof head;
    const char *model = past(file);
    for (uint64_t i = 0; i < head.bound_count; i++)
        model = past(past(model + sizeof(ls_shape)));
    onnx_origin *o = origin_open(file, model, length - (size_t)(model - bytes), error);
    for (const char *next = past(file); o && next < model;) {
        ls_shape shape;
        memcpy(&shape, next, sizeof shape);
        const char *name = next + sizeof shape;
        origin_bind(o, name, past(name), &shape);
        next = past(past(name));
    }
    bool has_other_files = false;
    if (o && !relocate_external_data(o->model, file, &o->arena, &has_other_files, error)) {
        origin_free(o);
        return NULL;
    }
    if (o)
        o->is_file = head.is_file && !has_other_files;
    return o;
}
