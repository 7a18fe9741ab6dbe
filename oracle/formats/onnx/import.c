#include "oracle/formats/onnx/import.h"

#include "oracle/formats/onnx/import/finish.h"
#include "oracle/formats/onnx/import/fold.h"
#include "oracle/formats/onnx/import/input_ranges.h"
#include "oracle/formats/onnx/import/inputs.h"
#include "oracle/formats/onnx/import/outputs.h"
#include "oracle/formats/onnx/import/walk.h"
#include "oracle/formats/onnx/outline.h"
#include "oracle/support/status.h"

#include <stdlib.h>

static void import_model(importer *im, const Onnx__ModelProto *model) {
    onnx_listener *listener = im->around->listener;
    scope top = {.opset = checked_opset(im, model->opset_import, model->n_opset_import, 0)};
    im->scope = &top;
    list_functions(im, model);
    import_source(im, LS_OP_INPUT, &(ls_shape){0}, (case_data){DATA_IOTA});
    import_inputs(im, model);
    import_initializers(im, model->graph);
    for (size_t place = 0; place < model->graph->n_node; place++) {
        size_t unsupported_before = im->unsupported_count;
        import_node(im, model->graph->node[place]);
        if (listener && im->unsupported_count > unsupported_before)
            listener->on_unsupported(listener, place);
    }
    ls_list outputs = import_outputs(im, model->graph);
    choose_input_ranges(im);
    finish_case(im, model->graph, outputs);
    if (im->unsupported[0])
        im->has_failed =
            !case_fail(im->error, CASE_UNSUPPORTED, "not supported: %s", im->unsupported + 2);
    names_free(&top.values);
    im->scope = NULL;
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

    free_folded_values(&im);
    names_free(&im.extents);
    names_free(&im.function_names);
    free(im.drafts);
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
