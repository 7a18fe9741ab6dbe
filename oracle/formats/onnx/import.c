#include "oracle/formats/onnx/import.h"

#include "oracle/formats/onnx/data_names.h"
#include "oracle/formats/onnx/import_inputs.h"
#include "oracle/formats/onnx/import_listener.h"
#include "oracle/formats/onnx/import_ops.h"
#include "oracle/formats/onnx/outline.h"
#include "oracle/support/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    OLDEST_OPSET = 13,
    NEWEST_OPSET = 26,
};

static bool is_default_domain(const char *name) {
    return !onnx_text(name)[0] || strcmp(name, "ai.onnx") == 0;
}

static void check_opset(importer *im, const Onnx__ModelProto *model) {
    int64_t version = 0;
    for (size_t i = 0; i < model->n_opset_import; i++)
        if (is_default_domain(model->opset_import[i]->domain))
            version = model->opset_import[i]->version;
    if (version < OLDEST_OPSET || version > NEWEST_OPSET)
        import_unsupported(im,
                           "opset %" PRId64 " (onnx.version_converter can make it one of %d to %d)",
                           version, OLDEST_OPSET, NEWEST_OPSET);
}

static const op_import *find_import(const op_import *list, const Onnx__NodeProto *node) {
    while (list->type && strcmp(list->type, onnx_text(node->op_type)) != 0)
        list++;
    return list->type && is_default_domain(node->domain) ? list : NULL;
}

static const op_import *import_for(importer *im, const Onnx__NodeProto *node) {
    const op_import *found = find_import(integer_imports, node);
    if (found && computes_at_import(im, found))
        return found;
    found = find_import(arithmetic_imports, node);
    found = found ? found : find_import(shape_imports, node);
    found = found ? found : find_import(conversion_imports, node);
    return found || !is_default_domain(node->domain) ? found
                                                     : elementwise_import(onnx_text(node->op_type));
}

/* These attributes became inputs in opset 13 or before, and ignoring one would change the
 * result. */
static void refuse_old_attributes(importer *im, const op_import *found) {
    static const char *const old[] = {"axes", "split", "starts", "min", "max"};
    for (size_t i = 0; ls_ops[found->op].rule != LS_RULE_REDUCE && i < sizeof old / sizeof *old;
         i++)
        if (attribute_named(im, old[i]))
            import_fail(im, CASE_SYNTAX, "`%s` must be an input, and not an attribute", old[i]);
}

static void import_node(importer *im, const Onnx__NodeProto *node) {
    im->op = node;
    im->subject = node->n_output > 0 ? node->output[0] : "";
    size_t first_new = im->c->node_count;
    const op_import *found = import_for(im, node);
    if (found && node->n_input <= found->most_inputs &&
        (node->n_output == 1 || (node->n_output > 1 && found->op == LS_OP_SLICE))) {
        refuse_old_attributes(im, found);
        import_define(im, im->subject, found->import(im, found->op));
    } else {
        if (found)
            import_fail(im, CASE_SYNTAX, "it cannot have %zu inputs and %zu outputs", node->n_input,
                        node->n_output);
        else if (is_default_domain(node->domain))
            import_unsupported(im, "%s", onnx_text(node->op_type));
        else
            import_unsupported(im, "%s.%s", node->domain, onnx_text(node->op_type));
        for (size_t i = 0; i < node->n_output; i++)
            import_define(im, node->output[i], node_value(-1));
    }
    for (size_t id = first_new; id < im->c->node_count; id++)
        if (!im->c->nodes[id].name)
            import_name(im, (int64_t)id, im->subject, false);
}

static void import_outputs(importer *im, const Onnx__GraphProto *graph) {
    im->op = NULL;
    im->subject = NULL;
    if (graph->n_output == 0)
        import_fail(im, CASE_SYNTAX, "the model has no output");
    for (size_t i = 0; i < graph->n_output; i++) {
        im->subject = onnx_text(graph->output[i]->name);
        // No backend would compute such an output, so it would agree whatever the backend does.
        int64_t output = import_lookup(im, im->subject).kind == VALUE_INTEGERS
                             ? import_unsupported(im, "an output that follows from shapes alone")
                             : import_node_named(im, im->subject);
        require(case_list_append(im->c, &im->c->outputs, output));
    }
}

static void import_model(importer *im, const Onnx__ModelProto *model) {
    check_opset(im, model);
    for (size_t i = 0; i < model->graph->n_output; i++) {
        const char *name = onnx_text(model->graph->output[i]->name);
        names_add(&im->output_names, &im->scratch, &(token){.text = name, .length = strlen(name)},
                  0);
    }
    find_data_names(im, model->graph);
    import_sources(im, model);
    for (size_t id = 0; id < im->c->node_count; id++)
        if (!im->c->nodes[id].name)
            import_name(im, (int64_t)id, "", false);
    for (size_t i = 0; i < model->graph->n_node; i++) {
        size_t unsupported_before = im->unsupported_count;
        import_node(im, model->graph->node[i]);
        if (im->around->listener && im->unsupported_count > unsupported_before)
            im->around->listener->on_unsupported(im->around->listener, i);
    }
    import_outputs(im, model->graph);
    tell_values(im, model->graph);
    if (im->unsupported[0])
        im->has_failed =
            !case_fail(im->error, CASE_UNSUPPORTED, "not supported: %s", im->unsupported + 2);
}

test_case *onnx_import(const char *bytes, size_t length, const onnx_surroundings *around,
                       case_error *error) {
    test_case *c = required(case_new());
    importer im = {around, .store = {&c->arena, around->file, CASE_MAX_LISTED, c}, .c = c,
                   .graph = required(ls_graph_new(NULL)), .error = error};
    const Onnx__ModelProto *model =
        onnx_unpack(&onnx__model_proto__descriptor, &im.scratch, bytes, length, error);
    if (model && model->graph)
        import_model(&im, model);
    else if (model)
        import_fail(&im, CASE_SYNTAX, "it is no ONNX model: it has no graph");

    names_free(&im.value_names);
    names_free(&im.node_names);
    names_free(&im.output_names);
    names_free(&im.data_names);
    ls_graph_free(im.graph);
    ls_arena_free(&im.scratch);
    if (model && !im.has_failed)
        return c;
    if (around->listener)
        around->listener->unfinished = c;
    else
        case_free(c);
    return NULL;
}

test_case *onnx_import_file(const onnx_surroundings *around, case_error *error) {
    size_t length = 0;
    char *bytes = onnx_load_outline(around->file, &length, error);
    test_case *c = bytes ? onnx_import(bytes, length, around, error) : NULL;
    free(bytes);
    return c;
}
