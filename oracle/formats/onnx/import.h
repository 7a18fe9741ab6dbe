/* An ONNX model as a case. docs/onnx.md says what is supported. */
#pragma once

#include "oracle/formats/bindings.h"

/* Hears how the model's own graph relates to the case. It hears nothing of what is inside a local
 * function or a subgraph. */
typedef struct onnx_listener {
    /* An input, an initializer or a node's output has the very cells of this case node. */
    void (*on_value)(struct onnx_listener *self, const char *name, const case_node *node,
                     const ls_shape *shape);
    /* The graph's node at this place is not supported, for a reason of its own. */
    void (*on_unsupported)(struct onnx_listener *self, size_t place);
    /* After a failure: the nodes that could be made, for the caller to free; or NULL. */
    test_case *unfinished;
} onnx_listener;

/* What a model needs from outside its own bytes. Any of it may be missing. */
typedef struct onnx_surroundings {
    const char *file;     /* the model's own path, from which external data is found */
    const char *data_set; /* a folder with input_0.pb and so on */
    bindings given;       /* the --input and --dim options; the case borrows their cells */
    onnx_listener *listener;
    /* The backend will run the model's own nodes. So one is not supported if a sound kernel for it
     * may differ from the case by more than a contract could know. */
    bool is_for_own_nodes;
} onnx_surroundings;

/* A well-formed case for the caller to free, whose outputs are the model's in order. Everything
 * that is not supported is named in one error. */
test_case *onnx_import(const char *bytes, size_t length, const onnx_surroundings *around,
                       case_error *error);

/* The same for `around->file`. Its large tensors stay in their files. */
test_case *onnx_import_file(const onnx_surroundings *around, case_error *error);
