/* The state of an import. It goes on past a failure, to find all that is not supported: whatever
 * depends on a value that could not be made is itself not made, and has the id -1. */
#pragma once

#include "lib/ir/graph.h"
#include "oracle/case/names.h"
#include "oracle/formats/onnx/import.h"
#include "oracle/formats/onnx/tensor.h"

typedef enum value_kind {
    VALUE_MISSING, /* after a failure */
    VALUE_NODE,
    VALUE_INTEGERS, /* known at import, as shapes and axes must be */
    VALUE_UNBOUND,  /* an integer input with no data */
    /* The mask `node` <= 0; this and the mask below exist only for a Where to read. */
    VALUE_NOT_POSITIVE,
    VALUE_IS_ONE,
} value_kind;

/* What an ONNX name stands for. */
typedef struct onnx_value {
    value_kind kind;
    int64_t node;
    ls_shape shape;   /* of the integers */
    ls_list integers; /* in row-major order */
} onnx_value;

typedef struct importer {
    const onnx_surroundings *around;
    ls_arena scratch;
    onnx_store store;
    test_case *c;
    ls_graph *graph; /* the nodes imported so far, kept for their shapes */
    name_table value_names, node_names;
    name_table output_names; /* the names of the model's outputs, which no other node may take */
    onnx_value *values;
    size_t value_count;

    const Onnx__NodeProto *op; /* the ONNX node that is being imported, or NULL */
    const char *subject;       /* the ONNX name that new nodes are named after */
    bool has_failed;
    case_error *error; /* the first failure */
    /* A comma-separated list of the unsupported features found so far. */
    char unsupported[MESSAGE_BYTES - 64];
} importer;

/* Both record a failure and return -1. */
int64_t import_fail(importer *im, case_trouble kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
int64_t import_unsupported(importer *im, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void import_define(importer *im, const char *name, onnx_value meaning);
onnx_value import_lookup(importer *im, const char *name);

static inline onnx_value node_value(int64_t node) {
    return (onnx_value){node < 0 ? VALUE_MISSING : VALUE_NODE, node};
}

/* Borrows `cells`. */
static inline onnx_value integers_value(const ls_shape *shape, const int64_t *cells) {
    return (onnx_value){VALUE_INTEGERS, .shape = *shape,
                        .integers = {(size_t)ls_shape_count(shape), cells}};
}

/* Gives a node an unused name that resembles `name`. The name of a model's output goes only to the
 * node that defines it, for which `is_owner` is set. */
void import_name(importer *im, int64_t node, const char *name, bool is_owner);

/* Imports a float tensor as a new source, and an integer tensor as a VALUE_INTEGERS. */
onnx_value import_tensor(importer *im, ls_op source, const Onnx__TensorProto *proto);

/* Each returns the new node's id. It borrows `data`, and copies the lists. `attrs` may be NULL. */
int64_t import_source(importer *im, ls_op op, const ls_shape *shape, case_data data);
int64_t import_op(importer *im, ls_op op, const int64_t *parents, size_t count,
                  const ls_attrs *attrs);

/* Returns a node's shape, or a shape of rank 0 if `node` is -1. */
ls_shape import_shape(const importer *im, int64_t node);
