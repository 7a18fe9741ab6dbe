#include "oracle/formats/onnx/origin/inputs.h"

#include "oracle/formats/onnx/origin/extract.h"
#include "oracle/formats/onnx/tensor.h"
#include "oracle/support/files.h"
#include "oracle/support/status.h"

#include <string.h>

enum {
    PINNED = INT32_MAX, /* In place of a position in the list of open extents. */
};

const Onnx__TensorShapeProto *declared_shape(const origin_value *value) {
    const Onnx__TypeProto *type = value->input && !value->initializer ? value->input->type : NULL;
    bool is_tensor = type && type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    return is_tensor ? type->tensor_type->shape : NULL;
}

const char *extent_name(onnx_origin *o, const origin_value *value, size_t axis) {
    const Onnx__TensorShapeProto__Dimension *dim = declared_shape(value)->dim[axis];
    if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
        dim->dim_value >= 0)
        return NULL;
    bool is_named = dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM &&
                    dim->dim_param[0];
    path name =
        is_named ? path_of("%.200s", dim->dim_param) : path_of("%.200s.%zu", value->name, axis);
    return required(ls_arena_copy(&o->arena, name.text, strlen(name.text) + 1, 1));
}

typedef struct extent_list {
    open_extent *items;
    size_t count;
    name_table seen;
} extent_list;

static void add_extents(onnx_origin *o, const origin_value *value, const bindings *given,
                        extent_list *list) {
    for (size_t axis = 0; declared_shape(value) && axis < declared_shape(value)->n_dim; axis++) {
        const char *name = extent_name(o, value, axis);
        if (!name || binding_named(given, name, false))
            continue;
        int64_t number = names_find(&list->seen, name, strlen(name));
        if (number < 0) {
            number = binding_named(given, value->name, true) ? PINNED : (int64_t)list->count;
            require(names_add(&list->seen, &o->arena,
                              &(token){.text = name, .length = strlen(name)}, number));
        }
        if (number == PINNED)
            continue;
        if ((size_t)number == list->count) {
            list->items =
                required(ls_arena_grow(&o->arena, list->items, list->count, sizeof *list->items));
            list->items[list->count++] = (open_extent){name};
        }
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a name that was seen has its item
        list->items[number].is_leading |= axis == 0;
    }
}

size_t list_open_extents(onnx_origin *o, const onnx_surroundings *around, open_extent **extents) {
    extent_list list = {0};
    // The inputs that have data come first, since any other may share their extents.
    for (int has_data = 1; !around->data_set && has_data >= 0; has_data--)
        for (size_t i = 0; i < o->value_count; i++)
            if ((binding_named(&around->given, o->values[i].name, true) != NULL) == has_data)
                add_extents(o, &o->values[i], &around->given, &list);
    names_free(&list.seen);
    *extents = list.items;
    return list.count;
}

static Onnx__TensorProto *cells_of_input(onnx_origin *o, const onnx_surroundings *around,
                                         const char *name, size_t number) {
    const binding *given = binding_named(&around->given, name, true);
    if (given) {
        case_node source = {.op = LS_OP_CONST,
                            .attrs.of[LS_KEY_SHAPE].list = ls_shape_as_list(&given->shape),
                            .values.type = given->shape.type,
                            .data = given->data};
        return tensor_of_source(&o->arena, name, &source);
    }
    case_error ignored;
    path file = path_of("%s/input_%zu.pb", onnx_text(around->data_set), number);
    Onnx__TensorProto *tensor =
        around->data_set ? (Onnx__TensorProto *)onnx_load_tensor(&o->arena, file.text, &ignored)
                         : NULL;
    if (tensor)
        tensor->name = (char *)name;
    return tensor;
}

bool settle_inputs(onnx_origin *o, const onnx_surroundings *around) {
    Onnx__GraphProto *graph = o->model->graph;
    Onnx__TensorProto **initializers = required(
        ls_arena_new(&o->arena, graph->n_initializer + graph->n_input + 1, sizeof(void *)));
    for (size_t i = 0; i < graph->n_initializer; i++)
        initializers[i] = graph->initializer[i];
    graph->initializer = initializers;
    size_t kept = 0;
    for (size_t i = 0, number = 0; i < graph->n_input; i++) {
        origin_value *value = origin_value_named(o, graph->input[i]->name);
        if (!value)
            return false;
        number += !value->initializer;
        if (value->initializer || value->is_bound) {
            graph->input[kept++] = graph->input[i];
            continue;
        }
        o->is_file = false;
        value->input = NULL;
        if (!value->is_read && !value->output)
            continue;
        value->initializer = cells_of_input(o, around, value->name, number - 1);
        if (!value->initializer)
            return false;
        initializers[graph->n_initializer++] = value->initializer;
    }
    graph->n_input = kept;
    return true;
}
