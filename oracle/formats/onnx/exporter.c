#include "oracle/formats/onnx/exporter.h"

#include "oracle/case/packed.h"
#include "oracle/support/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void *keep(exporter *ex, const void *items, size_t count, size_t size) {
    return required(ls_arena_copy(&ex->arena, items, count, size));
}

#define KEEP(ex, message) keep(ex, &(message), 1, sizeof(message))

/* Appends a copy of a message to a repeated field. */
#define APPEND(ex, owner, field, message)                                                          \
    ((owner)->field = required(                                                                    \
         ls_arena_grow(&(ex)->arena, (owner)->field, (owner)->n_##field, sizeof(void *))),         \
     (owner)->field[(owner)->n_##field++] = KEEP(ex, message))

char *export_fresh_name(exporter *ex) {
    size_t size = strlen(ex->stem) + 24;
    char *name = required(ls_arena_new(&ex->arena, size, 1));
    snprintf(name, size, "%s.%zu", ex->stem, ++ex->names);
    return name;
}

const char *export_node(exporter *ex, const char *type, const char *const *inputs, size_t count) {
    Onnx__NodeProto node = ONNX__NODE_PROTO__INIT;
    node.name = export_fresh_name(ex);
    node.op_type = (char *)type;
    node.n_input = count;
    node.input = keep(ex, inputs, count, sizeof *inputs);
    node.n_output = 1;
    node.output = keep(ex, &node.name, 1, sizeof node.name);
    APPEND(ex, &ex->graph, node, node);
    return node.name;
}

static Onnx__NodeProto *last_node(const exporter *ex) {
    return ex->graph.node[ex->graph.n_node - 1];
}

const char *export_last_name(const exporter *ex) {
    return last_node(ex)->output[0];
}

static Onnx__AttributeProto *add_attribute(exporter *ex, const char *name,
                                           Onnx__AttributeProto__AttributeType type) {
    Onnx__AttributeProto attribute = ONNX__ATTRIBUTE_PROTO__INIT;
    attribute.name = (char *)name;
    attribute.has_type = true;
    attribute.type = type;
    Onnx__NodeProto *node = last_node(ex);
    return APPEND(ex, node, attribute, attribute);
}

void export_integer_attribute(exporter *ex, const char *name, int64_t value) {
    Onnx__AttributeProto *attribute =
        add_attribute(ex, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INT);
    attribute->has_i = true;
    attribute->i = value;
}

void export_list_attribute(exporter *ex, const char *name, ls_list values) {
    Onnx__AttributeProto *attribute =
        add_attribute(ex, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INTS);
    attribute->n_ints = values.length;
    attribute->ints = keep(ex, values.items, values.length, sizeof *values.items);
}

void export_word_attribute(exporter *ex, const char *name, float value) {
    Onnx__AttributeProto *attribute =
        add_attribute(ex, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOAT);
    attribute->has_f = true;
    attribute->f = value;
}

void export_text_attribute(exporter *ex, const char *name, const char *text) {
    Onnx__AttributeProto *attribute =
        add_attribute(ex, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__STRING);
    attribute->has_s = true;
    attribute->s = (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
}

void export_rename(exporter *ex, const char *name) {
    last_node(ex)->name = last_node(ex)->output[0] = (char *)name;
}

char **export_more_outputs(exporter *ex, size_t count) {
    Onnx__NodeProto *node = last_node(ex);
    node->output = required(ls_arena_new(&ex->arena, count, sizeof *node->output));
    for (node->n_output = 0; node->n_output < count; node->n_output++)
        node->output[node->n_output] = export_fresh_name(ex);
    return node->output;
}

static const char *add_initializer(exporter *ex, Onnx__TensorProto tensor) {
    tensor.dims = keep(ex, tensor.dims, tensor.n_dims, sizeof *tensor.dims);
    APPEND(ex, &ex->graph, initializer, tensor);
    return tensor.name;
}

const char *export_words(exporter *ex, const char *name, const ls_shape *shape,
                         const float *cells) {
    int64_t count = ls_shape_count(shape);
    size_t bytes = packed_size(shape->type, count);
    void *packed = (void *)cells;
    if (packed_size(shape->type, 1) != sizeof *cells) {
        packed = required(ls_arena_new(&ex->arena, bytes, 1));
        pack_cells(shape->type, cells, count, packed);
    }
    return add_initializer(
        ex, onnx_tensor_message(name, shape->type, ls_shape_as_list(shape), packed, bytes));
}

void export_tensor_attribute(exporter *ex, const char *name, const ls_shape *shape,
                             const float *cells) {
    export_words(ex, "", shape, cells); // It is taken back from among the initializers.
    add_attribute(ex, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__TENSOR)->t =
        ex->graph.initializer[--ex->graph.n_initializer];
}

void export_link(exporter *ex, const char *name, const ls_shape *shape, const data_file *file) {
    Onnx__TensorProto tensor =
        onnx_tensor_message(name, shape->type, ls_shape_as_list(shape), NULL, 0);
    onnx_make_external(&tensor, &ex->arena, file->path + 1, file->offset,
                       (int64_t)packed_size(shape->type, ls_shape_count(shape)));
    add_initializer(ex, tensor);
}

const char *export_cell(exporter *ex, ls_type type, float cell) {
    return export_words(ex, export_fresh_name(ex), &(ls_shape){.type = type}, KEEP(ex, cell));
}

const char *export_word(exporter *ex, float word) {
    return export_cell(ex, LS_F32, word);
}

const char *export_integer(exporter *ex, int64_t value) {
    return add_initializer(ex, onnx_tensor_message(export_fresh_name(ex), LS_I64, (ls_list){0},
                                                   KEEP(ex, value), sizeof value));
}

const char *export_zeros(exporter *ex, const ls_shape *shape) {
    size_t count = (size_t)ls_shape_count(shape);
    float *cells = required(ls_arena_new(&ex->arena, count, sizeof *cells));
    return export_words(ex, export_fresh_name(ex), shape, memset(cells, 0, count * sizeof *cells));
}

const char *export_integers(exporter *ex, ls_list values) {
    size_t bytes = values.length * sizeof *values.items;
    return add_initializer(ex, onnx_tensor_message(export_fresh_name(ex), LS_I64,
                                                   (ls_list){1, &(int64_t){(int64_t)values.length}},
                                                   keep(ex, values.items, bytes, 1), bytes));
}

const char *export_reshape(exporter *ex, const char *x, const ls_shape *shape) {
    const char *result = EXPORT(ex, "Reshape", x, export_integers(ex, ls_shape_as_list(shape)));
    if (ls_shape_count(shape) == 0)
        export_integer_attribute(ex, "allowzero", 1);
    return result;
}

/* Dynamic extents of the inputs share a name where they are equal. A runtime then works out those
 * of the outputs by itself. */
static Onnx__TensorShapeProto__Dimension port_extent(exporter *ex, bool is_input, int axis,
                                                     int64_t extent) {
    Onnx__TensorShapeProto__Dimension dim = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__INIT;
    if (ex->dynamic == DYNAMIC_NONE || (ex->dynamic == DYNAMIC_BATCH && is_input && axis > 0)) {
        dim.value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
        dim.dim_value = extent;
    } else if (is_input) {
        char name[24] = "";
        snprintf(name, sizeof name, "n%" PRId64, extent);
        dim.value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
        dim.dim_param = KEEP(ex, name);
    }
    return dim;
}

void export_port(exporter *ex, bool is_input, const char *name, const ls_shape *shape) {
    Onnx__TensorShapeProto extents = ONNX__TENSOR_SHAPE_PROTO__INIT;
    for (int axis = 0; axis < shape->rank; axis++) {
        Onnx__TensorShapeProto__Dimension dim =
            port_extent(ex, is_input, axis, shape->extents[axis]);
        APPEND(ex, &extents, dim, dim);
    }
    Onnx__TypeProto__Tensor tensor = ONNX__TYPE_PROTO__TENSOR__INIT;
    tensor.has_elem_type = true;
    tensor.elem_type = onnx_number_of_type(shape->type);
    tensor.shape = KEEP(ex, extents);
    Onnx__TypeProto type = ONNX__TYPE_PROTO__INIT;
    type.value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    type.tensor_type = KEEP(ex, tensor);
    Onnx__ValueInfoProto port = ONNX__VALUE_INFO_PROTO__INIT;
    port.name = (char *)name;
    port.type = KEEP(ex, type);
    if (is_input)
        APPEND(ex, &ex->graph, input, port);
    else
        APPEND(ex, &ex->graph, output, port);
}
