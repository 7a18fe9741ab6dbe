#include "oracle/formats/onnx/origin/traced_import.h"

#include "oracle/support/status.h"

#include <stdlib.h>

static void on_value(onnx_listener *self, const char *name, const case_node *node,
                     const ls_shape *shape) {
    onnx_origin *o = ((traced_import *)self)->origin;
    origin_value *value = origin_value_named(o, name);
    origin_bind(o, name, node->name, shape);
    if (value)
        value->is_bound = ls_op_is_bound(node->op);
}

static void on_unsupported(onnx_listener *self, size_t place) {
    ((traced_import *)self)->is_unsupported[place] = true;
}

bool traced_import_run(traced_import *t, const char *bytes, size_t length,
                       const onnx_surroundings *around, case_error *error) {
    *t = (traced_import){{on_value, on_unsupported},
                         .origin = origin_open(around->file, bytes, length, error)};
    if (!t->origin)
        return false;
    t->is_unsupported = required(calloc(t->origin->model->graph->n_node + 1, sizeof(bool)));
    onnx_surroundings heard = *around;
    heard.listener = &t->listener;
    t->c = onnx_import(bytes, length, &heard, error);
    return t->c != NULL;
}

void traced_import_close(traced_import *t) {
    case_free(t->listener.unfinished);
    case_free(t->c);
    origin_free(t->origin);
    free(t->is_unsupported);
    *t = (traced_import){0};
}
