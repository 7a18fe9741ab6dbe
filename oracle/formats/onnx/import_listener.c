#include "oracle/formats/onnx/import_listener.h"

static void tell_value(importer *im, const char *name) {
    int64_t number = names_find(&im->value_names, name, strlen(name));
    if (number < 0)
        return;
    const onnx_value *value = &im->values[number];
    int64_t id = value->kind == VALUE_NODE ? value->node : value->made > 0 ? value->made : -1;
    ls_shape shape = import_shape(im, id);
    if (id >= 0)
        im->around->listener->on_value(im->around->listener, name, &im->c->nodes[id], &shape);
}

void tell_values(importer *im, const Onnx__GraphProto *graph) {
    if (!im->around->listener)
        return;
    for (size_t i = 0; i < graph->n_input; i++)
        tell_value(im, onnx_text(graph->input[i]->name));
    for (size_t i = 0; i < graph->n_initializer; i++)
        tell_value(im, onnx_text(graph->initializer[i]->name));
    for (size_t place = 0; place < graph->n_node; place++)
        for (size_t i = 0; i < graph->node[place]->n_output; i++)
            tell_value(im, graph->node[place]->output[i]);
}
