/* The ONNX model that a case was imported from, and which of its values each case node holds. It
 * lets a backend run the model's own nodes, and a report use their names.
 *
 * A *place* is a position among the nodes of the model's graph. */
#pragma once

#include "oracle/case/names.h"
#include "oracle/formats/onnx/import.h"
#include "oracle/formats/onnx/message.h"

/* An input, an initializer or an output of a node. */
typedef struct origin_value {
    const char *name;
    int64_t producer;                     /* The place of its node, or -1. */
    Onnx__ValueInfoProto *input, *output; /* Its entries in the graph's lists, or NULL. */
    Onnx__TensorProto *initializer;
    bool is_read;          /* By some node. */
    const char *case_name; /* The case node with the same cells, or NULL if it was folded. */
    ls_shape shape;        /* That node's. */
    bool is_bound;         /* That node is the input or a param. Only an import sets this. */
} origin_value;

typedef struct onnx_origin {
    ls_arena arena;
    Onnx__ModelProto *model; /* Its large tensors are external data. */
    const char *file;
    bool is_file; /* The model is just what that file holds. */
    origin_value *values;
    size_t value_count;
    ls_list *reads; /* By place: the values that the node reads, in its subgraphs too. */
    name_table by_name, by_case_name;
} onnx_origin;

/* Parses the outline of `file`, or of a model that was made from it. Returns NULL on failure. */
onnx_origin *origin_open(const char *file, const char *bytes, size_t length, case_error *error);
void origin_free(onnx_origin *o);

/* The value with this name in the model, or NULL. */
origin_value *origin_value_named(const onnx_origin *o, const char *name);

/* The first value that a case node holds, or NULL for a step within one of the model's nodes. */
origin_value *origin_value_of(const onnx_origin *o, const char *case_name);

/* Records that a case node holds a value. Values must come in the model's order. */
void origin_bind(onnx_origin *o, const char *name, const char *case_name, const ls_shape *shape);

/* Whether a node reads no more of this input than its shape or its type. */
bool reads_no_cells(const Onnx__NodeProto *node, size_t input);

/* A node's name or, if it has none, that of its first output. */
const char *origin_node_name(const onnx_origin *o, int64_t place);

/* For each id of the case, the place of the model's node that it is a step of, or -1. The caller
 * frees the array. */
int64_t *origin_places(const onnx_origin *o, const test_case *c);

/* The origin as bytes for a worker of the same build, which the caller frees. */
char *origin_encode(const onnx_origin *o, size_t *length);

/* In the result, the locations of external data are relative to the root folder. `is_file` is
 * cleared if that changes what the file says. */
onnx_origin *origin_decode(const char *bytes, size_t length, case_error *error);
