/* A model under construction. Its nodes and tensors go by the names of their values. */
#pragma once

#include "lib/ir/graph.h"
#include "oracle/case/settings.h"
#include "oracle/formats/onnx/tensor.h"

typedef struct exporter {
    ls_arena arena;
    Onnx__GraphProto graph;
    const char *stem; /* the prefix of the names made up for values that have none in the case */
    size_t names;
    int opset;
    dynamic_axes dynamic;
} exporter;

/* Returns a new name made of `stem`, a dot and a number, which cannot clash with a name in a
 * case. */
char *export_fresh_name(exporter *ex);

/* Adds a node whose one output has a fresh name, and returns that name. */
const char *export_node(exporter *ex, const char *type, const char *const *inputs, size_t count);

#define EXPORT(ex, type, ...)                                                                      \
    export_node(ex, type, (const char *[]){__VA_ARGS__},                                           \
                sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

/* The output of the node that was added last. */
const char *export_last_name(const exporter *ex);

/* These change the node that was added last. */
void export_integer_attribute(exporter *ex, const char *name, int64_t value);
void export_list_attribute(exporter *ex, const char *name, ls_list values);
void export_word_attribute(exporter *ex, const char *name, float value);
void export_text_attribute(exporter *ex, const char *name, const char *text); /* It is borrowed. */
void export_tensor_attribute(exporter *ex, const char *name, const ls_shape *shape,
                             const float *cells);
void export_rename(exporter *ex, const char *name);

/* Gives that node `count` outputs, and returns their names. */
char **export_more_outputs(exporter *ex, size_t count);

/* Adds an initializer whose data is external. */
void export_link(exporter *ex, const char *name, const ls_shape *shape, const data_file *file);

/* These add an initializer and return its name. export_words may borrow the cells. */
const char *export_words(exporter *ex, const char *name, const ls_shape *shape, const float *cells);
const char *export_word(exporter *ex, float word);
const char *export_cell(exporter *ex, ls_type type, float cell);
const char *export_integer(exporter *ex, int64_t value);
const char *export_zeros(exporter *ex, const ls_shape *shape);
const char *export_integers(exporter *ex, ls_list values);

/* Adds a Reshape, and returns its name. */
const char *export_reshape(exporter *ex, const char *x, const ls_shape *shape);

void export_port(exporter *ex, bool is_input, const char *name, const ls_shape *shape);

/* Adds the nodes for a node of `graph` that is exported whole, on parents with these names. The
 * last of them gives the result. */
void export_op(exporter *ex, const ls_graph *graph, const ls_node *node, const char **parents);
