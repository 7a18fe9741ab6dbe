#include "oracle/formats/onnx/import/outputs.h"

#include <inttypes.h>

/* A symbolic extent that no input has may be any. */
static void check_extent(importer *im, const Onnx__TensorShapeProto__Dimension *dim,
                         const ls_shape *shape, int axis) {
    int64_t declared = -1;
    const char *name = "";
    if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE)
        declared = dim->dim_value;
    if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM) {
        name = dim->dim_param;
        declared = import_find_name(&im->extents, name);
    }
    if (declared >= 0 && declared != shape->extents[axis])
        import_invalid(im,
                       "axis %d is declared to have extent %s%s%" PRId64 ", but its shape is %s",
                       axis, name, name[0] ? " = " : "", declared, ls_shape_format(shape).text);
}

static void check_declaration(importer *im, const Onnx__TypeProto *type, const ls_shape *shape) {
    if (!type || type->value_case == ONNX__TYPE_PROTO__VALUE__NOT_SET)
        return;
    if (type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE) {
        import_unsupported(im, "an output that is no tensor");
        return;
    }
    const Onnx__TypeProto__Tensor *tensor = type->tensor_type;
    int number = onnx_number_of_type(shape->type);
    if (tensor->elem_type != 0 && tensor->elem_type != number)
        import_invalid(im, "it is declared to be %s, but is %s",
                       onnx_name_of_type(tensor->elem_type).text, onnx_name_of_type(number).text);
    if (!tensor->shape)
        return;
    if (tensor->shape->n_dim != (size_t)shape->rank) {
        import_invalid(im, "it is declared to have rank %zu, but its shape is %s",
                       tensor->shape->n_dim, ls_shape_format(shape).text);
        return;
    }
    for (int axis = 0; axis < shape->rank; axis++)
        check_extent(im, tensor->shape->dim[axis], shape, axis);
}

ls_list import_outputs(importer *im, const Onnx__GraphProto *graph) {
    int64_t *ids = import_scratch(im, graph->n_output, sizeof *ids);
    im->op = NULL;
    im->subject = NULL;
    if (graph->n_output == 0)
        import_invalid(im, "the model has no output");
    for (size_t i = 0; i < graph->n_output; i++) {
        im->subject = onnx_text(graph->output[i]->name);
        ids[i] = import_lookup(im, im->subject);
        ls_shape shape = import_shape(im, ids[i]);
        if (ids[i] >= 0)
            check_declaration(im, graph->output[i]->type, &shape);
        // The import has worked that out itself, so it would agree whatever the backend does.
        if (ids[i] >= 0 && im->drafts[ids[i]].is_shape)
            import_unsupported(im, "an output that follows from shapes alone");
    }
    return (ls_list){graph->n_output, ids};
}
