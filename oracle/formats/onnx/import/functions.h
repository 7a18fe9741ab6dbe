/* A model's local functions. */
#pragma once

#include "oracle/formats/onnx/import/importer.h"

typedef struct function {
    const Onnx__FunctionProto *proto;
    Onnx__AttributeProto **defaults;
    size_t default_count;
} function;

typedef struct call {
    const function *called;
    const Onnx__NodeProto *node;
} call;

static inline bool is_default_domain(const char *name) {
    return !onnx_text(name)[0] || strcmp(name, "ai.onnx") == 0;
}

void list_functions(importer *im, const Onnx__ModelProto *model);

/* Returns NULL if the node calls no local function. */
const function *function_called_by(importer *im, const Onnx__NodeProto *node);

/* A node of a function's body as one call has it: with the call's attributes, and without the
 * inputs that the call leaves out. With `in` NULL, it is the node itself. */
const Onnx__NodeProto *node_in_call(importer *im, const call *in, const Onnx__NodeProto *node);
