/* A case in memory, as it was written: it may be ill-formed. docs/cases.md gives the format. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/ir/op_set.h"
#include "lib/tensor/arena.h"
#include "oracle/case/data.h"
#include "oracle/case/layout.h"
#include "oracle/case/settings.h"

enum {
    CASE_FORMAT = 7,
    CASE_MAX_DIMS = 64,
    CASE_MAX_NODES = 100000,
    CASE_MAX_MIB = 256,
    /* The most cells of another format that are listed in a case, so that their text fits in
     * CASE_MAX_MIB. */
    CASE_MAX_LISTED = 1 << 24,
};

/* Whether the first release had the op. */
static inline bool op_is_of_format_1(ls_op op) {
    return op <= LS_OP_SLICE;
}

/* Whether the op came with the element types, in format 4. */
static inline bool op_is_of_format_4(ls_op op) {
    return op >= LS_OP_CAST && op <= LS_OP_DEQUANTIZE;
}

/* Whether the op came with those of whole models, in format 5. */
static inline bool op_is_of_format_5(ls_op op) {
    return op > LS_OP_DEQUANTIZE && op <= LS_OP_UPDATE;
}

/* A position in a case's text, counted from 1. It is zero if the case was not read from text. */
typedef struct position {
    int line, column;
} position;

typedef struct case_node {
    const char *name;
    ls_op op;
    bool has_declared;
    ls_list parents;            /* ids; -1 stands for `unknown_parent` if no node has that name */
    const char *unknown_parent; /* the first parent that is not an earlier node, or NULL */
    ls_attrs attrs;             /* a source's shape is its `shape` attribute */
    ls_list declared;
    ls_list dims;  /* for each extent of `shape`, the dim that it names or -1; empty if none does */
    domain values; /* A source's type and range. */
    case_data data;
    source_layout layout;
    unsigned spelling; /* One of spelling.h, where 0 is the plain one. */
    position at;
} case_node;

static inline bool node_reads(const case_node *node, int64_t parent) {
    for (size_t i = 0; i < node->parents.length; i++)
        if (node->parents.items[i] == parent)
            return true;
    return false;
}

/* A named extent, and the values that it may take in the instances of a template. */
typedef struct case_dim {
    const char *name;
    int64_t value, least, most, multiple;
} case_dim;

static inline bool dim_allows(const case_dim *dim, int64_t extent) {
    return extent >= dim->least && extent <= dim->most && extent % dim->multiple == 0;
}

typedef enum expect_kind {
    EXPECT_WORDS,
    EXPECT_HASH,
    EXPECT_REFUSAL,
} expect_kind;

typedef struct expectation {
    expect_kind kind;
    ls_status refusal;
    int64_t node;
    ls_type type;
    ls_list shape;
    word_list words;
    uint64_t hash;
    position at;
    size_t begin, end; /* the statement's bytes in the text */
} expectation;

/* A file that is mapped for reading. */
typedef struct mapping {
    const char *path;
    char *bytes;
    size_t size;
    struct mapping *next;
} mapping;

typedef struct test_case {
    ls_arena arena; /* holds everything that the case does not borrow */
    case_node *nodes;
    size_t node_count;
    ls_list outputs; /* ids; at least one in a finished case */
    expectation *expectations;
    size_t expectation_count;
    int64_t settings[SETTING_TOTAL];
    case_dim *dims;
    size_t dim_count;
    mapping *mappings;
    /* The model that the case was imported from, or NULL. A copy or a cut does not inherit it. */
    const struct onnx_origin *origin;
    bool is_whole_origin; /* The case is all of that model, and not a cut. */
} test_case;

/* A case with no nodes and no settings, or NULL when out of memory. */
test_case *case_new(void);
void case_free(test_case *c);

/* Each appends a shallow copy and returns it, or NULL when out of memory. */
case_node *case_add_node(test_case *c, const case_node *node);
expectation *case_add_expectation(test_case *c, const expectation *expect);
case_dim *case_add_dim(test_case *c, const case_dim *dim);

/* The dim that an extent of a node's `shape` names, or NULL. */
const case_dim *case_dim_at(const test_case *c, const case_node *node, size_t axis);

/* Whether some source says how it lies in memory. */
bool case_has_layouts(const test_case *c);

/* Whether the data of some source lies in a file. */
bool case_names_files(const test_case *c);

/* The types that the case names: those of its sources, and those that it casts or quantises to. */
ls_type_set case_types(const test_case *c);

/* A source's extents and type. A shape that is past the limits counts as empty here, and is
 * refused with the graph. */
ls_shape source_shape(const case_node *source);

/* Writes a source's cells as data_fill does. */
static inline void source_fill(const case_node *source, int64_t count, int64_t run, float *cells) {
    data_fill(&source->data, source->values, count, run, cells);
}

/* Appends to a list, which must have started empty and grown only through this function. */
bool case_list_append(test_case *c, ls_list *list, int64_t item);

/* Gives a node, in place of its own, the name "n" followed by its id. */
bool case_number_node(test_case *c, size_t id);

/* Returns the ops that the case uses, other than sources. */
op_set case_ops(const test_case *c);

static inline bool case_has_gradient(const test_case *c) {
    return ops_have(case_ops(c), LS_OP_GRADIENT);
}
