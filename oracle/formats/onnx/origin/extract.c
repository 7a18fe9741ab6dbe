#include "oracle/formats/onnx/origin/extract.h"

#include "oracle/case/packed.h"
#include "oracle/formats/onnx/tensor.h"
#include "oracle/support/files.h"
#include "oracle/support/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Before this version of the format, each initializer had to be listed as an input too. */
    IR_WITH_PLAIN_INITIALIZERS = 4,
};

typedef struct value_mark {
    bool is_present, is_expected;
    Onnx__ValueInfoProto *input;
    const case_node *source;
} value_mark;

#define KEEP(e, item) required(ls_arena_copy(&(e)->arena, &(item), 1, sizeof(item)))

/* Appends a pointer to a repeated field. */
#define APPEND(e, message, field, item)                                                            \
    ((message)->field = required(ls_arena_grow(&(e)->arena, (void *)(message)->field,              \
                                               (message)->n_##field, sizeof(void *))),             \
     (message)->field[(message)->n_##field++] = (item))

static value_mark *mark_of(const extraction *e, const origin_value *value) {
    return &e->marks[value - e->from->values];
}

void extract_open(extraction *e, const onnx_origin *from) {
    size_t nodes = from->model->graph->n_node + 1;
    *e = (extraction){from,
                      .graph = ONNX__GRAPH_PROTO__INIT,
                      .marks = required(calloc(from->value_count + 1, sizeof(value_mark))),
                      .has_node = required(calloc(nodes, sizeof(bool))),
                      .places = required(calloc(nodes, sizeof(int64_t))),
                      .pending = required(calloc(nodes, sizeof(int64_t)))};
    e->graph.name = from->model->graph->name;
}

void extract_close(extraction *e) {
    free(e->marks);
    free(e->has_node);
    free(e->places);
    free(e->pending);
    ls_arena_free(&e->arena);
}

static Onnx__ValueInfoProto *declare(extraction *e, const char *name, const ls_shape *shape,
                                     bool is_fixed) {
    Onnx__ValueInfoProto port = ONNX__VALUE_INFO_PROTO__INIT;
    port.name = (char *)name;
    if (!shape)
        return KEEP(e, port);
    Onnx__TensorShapeProto extents = ONNX__TENSOR_SHAPE_PROTO__INIT;
    for (int axis = 0; axis < shape->rank; axis++) {
        Onnx__TensorShapeProto__Dimension dim = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__INIT;
        if (is_fixed) {
            dim.value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
            dim.dim_value = shape->extents[axis];
        }
        APPEND(e, &extents, dim, KEEP(e, dim));
    }
    Onnx__TypeProto__Tensor tensor = ONNX__TYPE_PROTO__TENSOR__INIT;
    tensor.has_elem_type = true;
    tensor.elem_type = onnx_number_of_type(shape->type);
    tensor.shape = KEEP(e, extents);
    Onnx__TypeProto type = ONNX__TYPE_PROTO__INIT;
    type.value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    type.tensor_type = KEEP(e, tensor);
    port.type = KEEP(e, type);
    return KEEP(e, port);
}

void extract_offer_input(extraction *e, const origin_value *value, const ls_shape *shape,
                         bool is_fixed) {
    mark_of(e, value)->input = declare(e, value->name, shape, is_fixed);
}

void extract_offer_const(extraction *e, const origin_value *value, const case_node *source) {
    mark_of(e, value)->source = source;
}

void extract_keep_inputs(extraction *e) {
    const Onnx__GraphProto *graph = e->from->model->graph;
    for (size_t i = 0; i < graph->n_input; i++) {
        const origin_value *value = origin_value_named(e->from, graph->input[i]->name);
        if (!value || value->initializer)
            continue;
        mark_of(e, value)->is_present = true;
        APPEND(e, &e->graph, input, graph->input[i]);
    }
}

void extract_expect(extraction *e, const origin_value *value) {
    mark_of(e, value)->is_expected = true;
}

bool extract_has(const extraction *e, const origin_value *value) {
    return mark_of(e, value)->is_present;
}

static Onnx__TensorProto *tensor_of_bytes(ls_arena *arena, const char *name, const ls_shape *shape,
                                          const void *bytes) {
    const ls_shape *kept = required(ls_arena_copy(arena, shape, 1, sizeof *shape));
    Onnx__TensorProto tensor = onnx_tensor_message(name, shape->type, ls_shape_as_list(kept), bytes,
                                                   packed_size(shape->type, ls_shape_count(shape)));
    return required(ls_arena_copy(arena, &tensor, 1, sizeof tensor));
}

Onnx__TensorProto *tensor_of_source(ls_arena *arena, const char *name, const case_node *source) {
    ls_shape shape = source_shape(source);
    int64_t count = ls_shape_count(&shape);
    float *cells = required(calloc((size_t)count + 1, sizeof *cells));
    void *bytes = required(ls_arena_new(arena, packed_size(shape.type, count) + 1, 1));
    source_fill(source, count, 0, cells);
    pack_cells(shape.type, cells, count, bytes);
    free(cells);
    return tensor_of_bytes(arena, name, &shape, bytes);
}

/* Makes a value present. Its node, if it takes one, is left pending. */
static bool require_value(extraction *e, const origin_value *value) {
    value_mark *mark = mark_of(e, value);
    if (mark->is_present)
        return true;
    mark->is_present = true;
    if (mark->input) {
        APPEND(e, &e->graph, input, mark->input);
    } else if (mark->source) {
        APPEND(e, &e->graph, initializer, tensor_of_source(&e->arena, value->name, mark->source));
    } else if (value->initializer) {
        APPEND(e, &e->graph, initializer, value->initializer);
        if (value->input && e->from->model->ir_version >= IR_WITH_PLAIN_INITIALIZERS)
            APPEND(e, &e->graph, input, value->input);
    } else if (value->producer < 0) {
        return false;
    } else if (!e->has_node[value->producer]) {
        e->has_node[value->producer] = true;
        e->pending[e->pending_count++] = e->places[e->place_count++] = value->producer;
    }
    return true;
}

/* The operand of a node that is needed only for its shape or type, and is not there; or NULL. */
static const origin_value *absent_operand(const extraction *e, const Onnx__NodeProto *node) {
    size_t last = node->n_input - 1;
    if (!e->freezes_shapes || node->n_input == 0 || node->n_output != 1 ||
        !reads_no_cells(node, last))
        return NULL;
    const origin_value *value = origin_value_named(e->from, node->input[last]);
    if (!value || !value->case_name)
        return NULL;
    return mark_of(e, origin_value_of(e->from, value->case_name))->is_expected ? NULL : value;
}

bool extract_output(extraction *e, const origin_value *value, Onnx__ValueInfoProto *declared,
                    const ls_shape *shape) {
    APPEND(e, &e->graph, output, declared ? declared : declare(e, value->name, shape, true));
    bool is_complete = require_value(e, value);
    while (is_complete && e->pending_count > 0) {
        int64_t place = e->pending[--e->pending_count];
        ls_list reads = e->from->reads[place];
        reads.length -= absent_operand(e, e->from->model->graph->node[place]) && reads.length > 0;
        for (size_t i = 0; i < reads.length; i++)
            is_complete &= require_value(e, &e->from->values[reads.items[i]]);
    }
    return is_complete;
}

/* Where a Shape starts or ends. */
static int axis_of(const Onnx__NodeProto *node, const char *name, int rank, int64_t axis) {
    for (size_t i = 0; i < node->n_attribute; i++)
        if (strcmp(onnx_text(node->attribute[i]->name), name) == 0)
            axis = node->attribute[i]->i;
    axis += axis < 0 ? rank : 0;
    return axis < 0 ? 0 : axis > rank ? rank : (int)axis;
}

/* Puts an initializer in place of a Shape or a Size. */
static void add_frozen_shape(extraction *e, const Onnx__NodeProto *node, const ls_shape *of) {
    int start = axis_of(node, "start", of->rank, 0);
    int end = axis_of(node, "end", of->rank, of->rank);
    ls_shape shape = {1, {end > start ? end - start : 0}, .type = LS_I64};
    const int64_t *cells = of->extents + start;
    int64_t count = ls_shape_count(of);
    if (strcmp(node->op_type, "Size") == 0) {
        shape.rank = 0;
        cells = KEEP(e, count);
    }
    APPEND(e, &e->graph, initializer, tensor_of_bytes(&e->arena, node->output[0], &shape, cells));
}

static const char *fresh_name(extraction *e, int64_t place) {
    char name[64];
    int64_t number = place;
    do {
        snprintf(name, sizeof name, "lockstep/%lld", (long long)number);
        number += (int64_t)e->from->model->graph->n_node;
    } while (origin_value_named(e->from, name));
    return KEEP(e, name);
}

/* Gives a CastLike one zero of the right type in place of its second operand. */
static void replace_type_operand(extraction *e, Onnx__NodeProto *node, int64_t place,
                                 ls_type type) {
    static const int64_t zero;
    char *inputs[] = {node->input[0], (char *)fresh_name(e, place)};
    node->input = KEEP(e, inputs);
    APPEND(e, &e->graph, initializer,
           tensor_of_bytes(&e->arena, inputs[1], &(ls_shape){.type = type}, &zero));
}

/* A node that gives several values may be needed for one, while another is an input. */
static void rename_given_outputs(extraction *e, Onnx__NodeProto *node, int64_t place) {
    node->output = required(
        ls_arena_copy(&e->arena, (const void *)node->output, node->n_output, sizeof(char *)));
    for (size_t i = 0; i < node->n_output; i++) {
        const origin_value *value = origin_value_named(e->from, node->output[i]);
        const value_mark *mark = value ? mark_of(e, value) : NULL;
        if (!mark || !mark->is_present || !(mark->input || mark->source))
            continue;
        path name = path_of("%s/%zu", fresh_name(e, place), i);
        node->output[i] = required(ls_arena_copy(&e->arena, name.text, strlen(name.text) + 1, 1));
    }
}

static void add_node(extraction *e, int64_t place) {
    Onnx__NodeProto node = *e->from->model->graph->node[place];
    const origin_value *absent = absent_operand(e, &node);
    if (absent && node.n_input == 1) {
        add_frozen_shape(e, &node, &absent->shape);
        return;
    }
    if (absent)
        replace_type_operand(e, &node, place, absent->shape.type);
    rename_given_outputs(e, &node, place);
    APPEND(e, &e->graph, node, KEEP(e, node));
}

static int compare_places(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

char *extract_pack(extraction *e, size_t *length) {
    qsort(e->places, e->place_count, sizeof *e->places, compare_places);
    for (size_t i = 0; i < e->place_count; i++)
        add_node(e, e->places[i]);
    Onnx__ModelProto model = *e->from->model;
    model.graph = &e->graph;
    model.n_training_info = 0;
    if (model.ir_version < IR_WITH_PLAIN_INITIALIZERS)
        model.ir_version = IR_WITH_PLAIN_INITIALIZERS;
    return onnx_pack(&model.base, length);
}
