#include "oracle/formats/onnx/import/inputs.h"

#include "oracle/case/difference.h"
#include "oracle/case/edit.h"
#include "oracle/case/read.h"
#include "oracle/formats/values.h"
#include "oracle/support/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct intake {
    importer *im;
    const test_case *kept; /* the sources that an export stored in the metadata, or NULL */
    size_t position;       /* the number of this input among those that have no initializer */
    char unbound[400];
    char names[400];
} intake;

static void append(char *list, size_t size, const char *format, const char *name) {
    char item[120];
    snprintf(item, sizeof item, format, name);
    if (!strstr(list, item))
        strncat(list, item, size - strlen(list) - 1);
}

static void bind_extent(intake *in, const char *name, int64_t extent) {
    token text = {.text = case_keep(in->im->c, name, strlen(name) + 1, 1), .length = strlen(name)};
    names_add(&in->im->extents, &in->im->scratch, &text, extent);
}

/* Returns the extent of a declared axis, or -1 if it is symbolic and not bound. `*name` is what
 * --dim calls the extent, and is empty for a fixed one. */
static int64_t extent_of(const intake *in, const Onnx__TensorShapeProto *declared, size_t axis,
                         path *name) {
    const Onnx__TensorShapeProto__Dimension *dim = declared->dim[axis];
    *name = path_of("%.200s.%zu", in->im->subject, axis);
    if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM &&
        dim->dim_param[0])
        *name = path_of("%.200s", dim->dim_param);
    if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
        dim->dim_value >= 0) {
        name->text[0] = '\0';
        return dim->dim_value;
    }
    binding *given = (binding *)binding_named(&in->im->around->given, name->text, false);
    if (given)
        given->is_used = true;
    return names_find(&in->im->extents, name->text, strlen(name->text));
}

/* Data must have the declared shape, and binds its symbolic extents. */
static bool fits(intake *in, const Onnx__TensorShapeProto *declared, ls_list extents) {
    if (declared && declared->n_dim != extents.length)
        return import_invalid(in->im, "it has rank %zu, but its data has rank %zu", declared->n_dim,
                              extents.length) == 0;
    for (size_t axis = 0; declared && axis < extents.length; axis++) {
        path name;
        int64_t extent = extent_of(in, declared, axis, &name);
        if (extent < 0 && extents.items[axis] >= 0)
            bind_extent(in, name.text, extents.items[axis]);
        else if (extent != extents.items[axis])
            return import_invalid(in->im,
                                  "axis %zu has extent %s%s%" PRId64 ", but in its data %" PRId64,
                                  axis, name.text, name.text[0] ? " = " : "", extent,
                                  extents.items[axis]) == 0;
    }
    return true;
}

/* The source that an export kept for this input, or NULL. */
static const case_node *kept_source(const intake *in, const ls_shape *shape) {
    const test_case *kept = in->kept;
    const case_node *node =
        kept && in->position < kept->node_count ? &kept->nodes[in->position] : NULL;
    int64_t count = ls_shape_count(shape);
    if (!node || !ls_op_is_source(node->op) || strcmp(node->name, in->im->subject) != 0 ||
        node->values.type != shape->type ||
        !lists_equal(node->attrs.of[LS_KEY_SHAPE].list, ls_shape_as_list(shape)) ||
        data_count(&node->data, count) != count)
        return NULL;
    return node;
}

static int64_t import_without_a_file(const intake *in, const ls_shape *shape) {
    test_case *c = in->im->c;
    const case_node *kept = kept_source(in, shape);
    case_data data = {DATA_UNIFORM, .seed = in->position + 1};
    domain values = {shape->type};
    if (kept) {
        values = kept->values;
        data = kept->data;
        data.words.items = case_keep(c, data.words.items, data.words.length, sizeof(float));
        data.patches = case_keep(c, data.patches, data.patch_count, sizeof(patch));
    }
    int64_t id = import_source(in->im, LS_OP_PARAM, shape, data);
    if (id < 0)
        return -1;
    draft *made = &in->im->drafts[id];
    made->node.values = values;
    made->is_seeded = true;
    made->is_kept_by_export = kept != NULL;
    return id;
}

static int64_t import_seeded(intake *in, const Onnx__TensorShapeProto *declared, ls_type type) {
    if (!declared)
        return import_invalid(in->im, "it has no shape, so it needs an --input");
    if (declared->n_dim > LS_MAX_RANK)
        return import_fail(in->im, CASE_LIMIT, "its rank is above %d", LS_MAX_RANK);
    ls_shape shape = {(int)declared->n_dim, .type = type};
    bool is_bound = true;
    for (size_t axis = 0; axis < declared->n_dim; axis++) {
        path name;
        shape.extents[axis] = extent_of(in, declared, axis, &name);
        is_bound &= shape.extents[axis] >= 0;
        if (shape.extents[axis] < 0)
            append(in->unbound, sizeof in->unbound, " --dim %.100s=N", name.text);
    }
    return is_bound ? import_without_a_file(in, &shape) : -1;
}

static int64_t import_recorded(intake *in, const Onnx__TypeProto__Tensor *type) {
    importer *im = in->im;
    case_error error;
    const Onnx__TensorProto *proto = onnx_load_tensor(
        &im->scratch, path_of("%s/input_%zu.pb", im->around->data_set, in->position).text, &error);
    if (!proto)
        return import_fail(im, error.kind, "%s", error.message);
    if (proto->data_type != type->elem_type)
        return import_invalid(im, "it is %s, but input_%zu.pb is %s",
                              onnx_name_of_type(type->elem_type).text, in->position,
                              onnx_name_of_type(proto->data_type).text);
    return fits(in, type->shape, (ls_list){proto->n_dims, proto->dims})
               ? import_tensor(im, LS_OP_PARAM, proto)
               : -1;
}

static const Onnx__TypeProto__Tensor *tensor_type_of(const Onnx__ValueInfoProto *input) {
    bool is_tensor = input->type && input->type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    return is_tensor ? input->type->tensor_type : NULL;
}

static int64_t import_given(importer *im, const binding *given, ls_type type) {
    if (given->shape.type != type)
        return import_invalid(im, "it is %s, but its --input is %s", ls_types[type].name,
                              ls_types[given->shape.type].name);
    const data_file *file = given->data.file;
    case_error error;
    if (file && !check_packed_cells((domain){type}, file->bytes, file->count, &error))
        return import_fail(im, error.kind, "%s", error.message);
    return import_source(im, LS_OP_PARAM, &given->shape, given->data);
}

static int64_t import_input(intake *in, const Onnx__ValueInfoProto *input) {
    importer *im = in->im;
    const Onnx__TypeProto__Tensor *type = tensor_type_of(input);
    if (!type)
        return import_unsupported(im, "an input that is no tensor");
    ls_type element;
    if (!import_type(im, type->elem_type, &element))
        return -1;
    const binding *given = binding_named(&im->around->given, im->subject, true);
    if (given)
        return import_given(im, given, element);
    if (im->around->data_set)
        return import_recorded(in, type);
    return import_seeded(in, type->shape, element);
}

/* --dim and the shapes of --input come first, since any input may share their extents. */
static void apply_bindings(intake *in, const Onnx__GraphProto *graph,
                           const name_table *initializers) {
    importer *im = in->im;
    const bindings *given = &im->around->given;
    for (size_t i = 0; i < given->count; i++)
        if (!given->items[i].is_input)
            bind_extent(in, given->items[i].name, given->items[i].extent);
    for (const binding *each = given->items; each && each < given->items + given->count; each++) {
        bool is_known = !each->is_input;
        for (size_t i = 0; each->is_input && i < graph->n_input; i++) {
            im->subject = onnx_text(graph->input[i]->name);
            if (names_find(initializers, im->subject, strlen(im->subject)) >= 0)
                continue;
            append(in->names, sizeof in->names, " `%.100s`", im->subject);
            const Onnx__TypeProto__Tensor *type = tensor_type_of(graph->input[i]);
            if (strcmp(im->subject, each->name) == 0 && type)
                is_known = fits(in, type->shape, ls_shape_as_list(&each->shape));
        }
        im->subject = NULL;
        if (!is_known && names_find(initializers, each->name, strlen(each->name)) >= 0)
            import_invalid(
                im,
                "`%s` has an initializer, and so is a const; --input can set it once the "
                "model is converted to a case",
                each->name);
        else if (!is_known)
            import_invalid(im, "--input names `%s`, but the inputs are:%s", each->name, in->names);
    }
}

void import_inputs(importer *im, const Onnx__ModelProto *model) {
    const Onnx__GraphProto *graph = model->graph;
    const char *text = onnx_entry(model->metadata_props, model->n_metadata_props, ONNX_SOURCES_KEY);
    case_error error;
    test_case *kept = text ? case_read(text, strlen(text), &error) : NULL;
    if (kept)
        memcpy(im->c->settings, kept->settings, sizeof kept->settings);
    else if (text)
        import_fail(im, error.kind, "its metadata " ONNX_SOURCES_KEY ": %s", error.message);

    name_table initializers = {0};
    for (size_t i = 0; i < graph->n_initializer; i++) {
        const char *name = onnx_text(graph->initializer[i]->name);
        names_add(&initializers, &im->scratch, &(token){.text = name, .length = strlen(name)}, 0);
    }
    intake in = {im, kept};
    apply_bindings(&in, graph, &initializers);
    for (size_t i = 0; i < graph->n_input; i++) {
        im->subject = onnx_text(graph->input[i]->name);
        if (names_find(&initializers, im->subject, strlen(im->subject)) >= 0)
            continue;
        import_define(im, im->subject, import_input(&in, graph->input[i]));
        in.position++;
    }
    im->subject = NULL;
    if (in.unbound[0])
        import_invalid(im, "its inputs have symbolic extents; give%s", in.unbound);
    names_free(&initializers);
    case_free(kept);
}
