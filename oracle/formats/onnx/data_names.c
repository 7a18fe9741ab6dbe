#include "oracle/formats/onnx/data_names.h"

#include "oracle/support/status.h"

/* How many of a node's inputs, from the first on, give it cells. The others give shapes or axes. */
static size_t count_data_inputs(const Onnx__NodeProto *node) {
    static const char *const shaping[] = {"Expand", "Reshape", "Slice",
                                          "Split",  "Squeeze", "Unsqueeze"};
    const char *type = onnx_text(node->op_type);
    bool has_one = strncmp(type, "Reduce", strlen("Reduce")) == 0;
    for (size_t i = 0; i < sizeof shaping / sizeof *shaping; i++)
        has_one |= strcmp(type, shaping[i]) == 0;
    if (strcmp(type, "Shape") == 0 || node->n_input == 0)
        return 0;
    return has_one ? 1 : node->n_input;
}

static void add_data_name(importer *im, const char *name) {
    if (name[0] && !import_is_data(im, name))
        require(names_add(&im->data_names, &im->scratch,
                          &(token){.text = name, .length = strlen(name)}, 0));
}

void find_data_names(importer *im, const Onnx__GraphProto *graph) {
    for (size_t i = 0; i < graph->n_output; i++)
        add_data_name(im, onnx_text(graph->output[i]->name));
    for (size_t place = graph->n_node; place-- > 0;) {
        const Onnx__NodeProto *node = graph->node[place];
        bool is_data = false;
        for (size_t i = 0; i < node->n_output; i++)
            is_data |= import_is_data(im, node->output[i]);
        for (size_t i = is_data ? count_data_inputs(node) : 0; i-- > 0;)
            add_data_name(im, node->input[i]);
    }
}
