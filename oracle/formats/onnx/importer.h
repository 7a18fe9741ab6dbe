/* The state of an import. It goes on past a failure, to find all that is not supported: whatever
 * depends on a value that could not be made is itself not made, and has the id -1. */
#pragma once

#include "lib/ir/graph.h"
#include "oracle/case/names.h"
#include "oracle/formats/onnx/import.h"
#include "oracle/formats/onnx/tensor.h"

#include <string.h>

typedef enum value_kind {
    VALUE_MISSING, /* after a failure */
    VALUE_NODE,
    VALUE_INTEGERS, /* known at import, as shapes and axes must be */
    VALUE_UNBOUND,  /* an integer input with no data, from which no output is computed */
    /* The mask `node` <= `bound`, an F32 0. A Where may make one op of itself and such a mask. */
    VALUE_NOT_POSITIVE,
    VALUE_IS_ONE, /* The mask `node` == `bound`, an F32 1. */
} value_kind;

/* What an ONNX name stands for. */
typedef struct onnx_value {
    value_kind kind;
    int64_t node, bound;
    ls_shape shape;   /* The extents of the integers. */
    ls_type type;     /* Theirs: i32 or i64. */
    ls_list integers; /* in row-major order */
    int64_t made; /* The node that stands for integers or a mask once one is needed, or else 0. */
} onnx_value;

typedef struct importer {
    const onnx_surroundings *around;
    ls_arena scratch;
    onnx_store store;
    test_case *c;
    ls_graph *graph; /* the nodes imported so far, kept for their shapes */
    name_table value_names, node_names;
    name_table output_names; /* the names of the model's outputs, which no other node may take */
    name_table data_names;   /* the values whose cells, and not just shapes, reach an output */
    onnx_value *values;
    size_t value_count;

    const Onnx__NodeProto *op; /* the ONNX node that is being imported, or NULL */
    const char *subject;       /* the ONNX name that new nodes are named after */
    bool has_failed;
    case_error *error; /* the first failure */
    /* A comma-separated list of the unsupported features found so far. */
    char unsupported[MESSAGE_BYTES - 64];
    size_t unsupported_count; /* Repeats count too. */
} importer;

/* Both record a failure and return -1. */
int64_t import_fail(importer *im, case_trouble kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
int64_t import_unsupported(importer *im, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void import_define(importer *im, const char *name, onnx_value meaning);
onnx_value import_lookup(importer *im, const char *name);

/* The node for a name, or -1. Integers and masks get theirs when it is first asked for. */
int64_t import_node_named(importer *im, const char *name);

static inline bool import_is_data(const importer *im, const char *name) {
    return names_find(&im->data_names, name, strlen(name)) >= 0;
}

static inline onnx_value node_value(int64_t node) {
    return (onnx_value){node < 0 ? VALUE_MISSING : VALUE_NODE, node};
}

/* Borrows `cells`. */
static inline onnx_value integers_value(const ls_shape *shape, ls_type type, const int64_t *cells) {
    onnx_value made = {VALUE_INTEGERS, .shape = *shape, .type = type,
                       .integers = {(size_t)ls_shape_count(shape), cells}};
    made.shape.type = LS_F32; // Every op's shape rule takes that.
    return made;
}

/* Gives a node an unused name that resembles `name`. The name of a model's output goes only to the
 * node that defines it, for which `is_owner` is set. */
void import_name(importer *im, int64_t node, const char *name, bool is_owner);

/* Finds the type with ONNX's number, or reports that it is not supported. */
bool import_type(importer *im, int64_t number, ls_type *type);

/* Imports the tensor called `subject` as a new source. An int32 or an int64 one whose cells reach
 * no output becomes a VALUE_INTEGERS instead. */
onnx_value import_tensor(importer *im, ls_op source, const Onnx__TensorProto *proto);

/* Each returns the new node's id. It borrows `data`, and copies the lists. `attrs` may be NULL. */
int64_t import_source(importer *im, ls_op op, const ls_shape *shape, case_data data);
int64_t import_op(importer *im, ls_op op, const int64_t *parents, size_t count,
                  const ls_attrs *attrs);

/* Adds a const with a copy of the cells. */
int64_t import_const(importer *im, const ls_shape *shape, const float *cells);

/* Returns a node's shape, or a shape of rank 0 if `node` is -1. */
ls_shape import_shape(const importer *im, int64_t node);
