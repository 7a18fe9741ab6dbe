/* The state of an import. Every value of the model, even a shape, first becomes a *draft* of a case
 * node. The drafts that the outputs need then make the case.
 *
 * An import goes on past a failure, to find all that is not supported: whatever depends on a value
 * that could not be made is itself not made, and has the id -1. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"
#include "oracle/case/names.h"
#include "oracle/formats/onnx/import.h"
#include "oracle/formats/onnx/tensor.h"

#include <string.h>

typedef struct preferred_range {
    bool is_set;
    double least, most;
} preferred_range;

typedef struct draft {
    case_node node;         /* Its name is still the model's, which may be any text. */
    bool is_value;          /* It is the value of that name, and not just a step towards it. */
    bool varies;            /* Its cells follow from those of an input. */
    bool is_seeded;         /* It is an input for which no data was given. */
    bool is_kept_by_export; /* It is such an input, and has the data that the exported case had. */
    bool is_shape;          /* It is the result of a Shape or a Size. */
    bool is_measured;       /* A Shape or a Size reads it. */
    preferred_range preferred;
    /* The cells of an int64 source, if some are past 32 bits. Its node has a *stand-in* for each of
     * those: the least or the greatest i64. */
    const int64_t *wide;
    bool has_stand_ins; /* It may have taken some from a parent. */
} draft;

/* The names of the model's graph, of a branch of an If, or of one call of a local function. */
typedef struct scope {
    name_table values;         /* 1 more than the id of each */
    const struct scope *outer; /* whose values a branch can read too */
    const struct call *call;   /* whose attributes the nodes can refer to, or NULL */
    int64_t opset;
    int depth;
} scope;

typedef struct importer {
    const onnx_surroundings *around;
    ls_arena scratch;
    onnx_store store;
    test_case *c;
    draft *drafts; /* The first is an input that nothing reads, and the model's are params. */
    size_t draft_count, draft_room;
    ls_graph *graph;    /* the same nodes, with their shapes */
    ls_tensor **folded; /* by index in `graph`: the values that the reference has computed */
    size_t folded_room;
    int64_t folding_work;
    name_table extents; /* the symbolic extents that are bound */
    name_table function_names;
    struct function *functions;
    size_t inner_node_count; /* how many nodes of functions and branches have been imported */

    scope *scope;
    const Onnx__NodeProto *op;   /* the ONNX node that is being imported, or NULL */
    const struct op_import *row; /* how that is done */
    int64_t *inputs, *outputs;   /* the ids of its values */
    const char *subject;         /* the name in the model's graph that new drafts are named after */

    bool has_failed;
    case_error *error; /* the first failure */
    /* A comma-separated list of the unsupported features found so far. */
    char unsupported[MESSAGE_BYTES - 64];
    size_t unsupported_count; /* Repeats count too. */
} importer;

/* Each records a failure and returns -1. */
int64_t import_fail(importer *im, case_trouble kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
int64_t import_unsupported(importer *im, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The model breaks ONNX's rules. */
#define import_invalid(im, ...) import_fail(im, CASE_SYNTAX, __VA_ARGS__)

/* Zeroed room that lasts as long as the import. */
void *import_scratch(importer *im, size_t count, size_t size);

void import_add_name(importer *im, name_table *table, const char *name, int64_t number);

static inline int64_t import_find_name(const name_table *table, const char *name) {
    return names_find(table, name, strlen(name));
}

/* Gives a name its meaning in the current scope. An empty name is passed over. */
void import_define(importer *im, const char *name, int64_t node);
int64_t import_lookup(importer *im, const char *name);

/* Finds the type with ONNX's number, or reports that it is not supported. */
bool import_type(importer *im, int64_t number, ls_type *type);

/* Each returns the new draft's id. */
int64_t import_source(importer *im, ls_op op, const ls_shape *shape, case_data data);
int64_t import_tensor(importer *im, ls_op source, const Onnx__TensorProto *proto);

/* Copies the lists. With `attrs` NULL, all optional keys are left out. */
int64_t import_op(importer *im, ls_op op, const int64_t *parents, size_t count,
                  const ls_attrs *attrs);

/* Returns a draft's shape, or a shape of rank 0 if `node` is -1. */
ls_shape import_shape(const importer *im, int64_t node);
