/* The op table: all that the two runtimes share about an op. The case reader and writer and the
 * fuzzers learn the ops from it too. */
#pragma once

#include <lockstep/lockstep.h>

enum {
    LS_OP_TOTAL = LS_OP_SLICE + 1,
    LS_KEY_TOTAL = LS_KEY_STEP + 1,
    LS_VARIADIC = -1, /* the arity of an op that takes one parent or more */
};

/* How a result's shape follows from the parents and attributes. */
typedef enum ls_rule {
    LS_RULE_SOURCE,
    LS_RULE_ELEMENTWISE,
    LS_RULE_RESHAPE,
    LS_RULE_FLATTEN,
    LS_RULE_BROADCAST,
    LS_RULE_SCALAR,
    LS_RULE_SWAP,
    LS_RULE_PERMUTE,
    LS_RULE_CONCAT,
    LS_RULE_REDUCE,
    LS_RULE_MATMUL,
    LS_RULE_NORMALISE, /* the same shape, which must have the axis */
    LS_RULE_SLICE,
} ls_rule;

typedef struct ls_op_info {
    const char *name;
    int arity;
    ls_rule rule;
    unsigned keys;     /* bit k: the op needs the attribute with key k */
    unsigned optional; /* bit k: it takes that attribute, but can do without */
} ls_op_info;

typedef enum ls_key_type {
    LS_TYPE_WORD,
    LS_TYPE_AXIS,  /* an integer that names an axis */
    LS_TYPE_INDEX, /* an integer that counts cells along one */
    LS_TYPE_FLAG,
    LS_TYPE_SHAPE, /* a list of extents */
    LS_TYPE_AXES,  /* a list of integers */
} ls_key_type;

typedef struct ls_key_info {
    const char *name;
    ls_key_type type;
} ls_key_info;

extern const ls_op_info ls_ops[LS_OP_TOTAL];
extern const ls_key_info ls_keys[LS_KEY_TOTAL];

static inline bool ls_op_takes(ls_op op, ls_key key) {
    return ((ls_ops[op].keys | ls_ops[op].optional) >> key) & 1U;
}

static inline bool ls_op_is_source(ls_op op) {
    return ls_ops[op].rule == LS_RULE_SOURCE;
}

/* Whether the op's cells are given to each run. */
static inline bool ls_op_is_bound(ls_op op) {
    return op == LS_OP_INPUT || op == LS_OP_PARAM;
}

static inline bool ls_op_is_elementwise(ls_op op) {
    return ls_ops[op].rule == LS_RULE_ELEMENTWISE;
}

/* Whether a result cell is computed from any number of a parent's cells. */
static inline bool ls_op_folds(ls_op op) {
    ls_rule rule = ls_ops[op].rule;
    return rule == LS_RULE_SCALAR || rule == LS_RULE_REDUCE || rule == LS_RULE_MATMUL ||
           rule == LS_RULE_NORMALISE;
}

static inline bool ls_key_is_list(ls_key key) {
    return ls_keys[key].type == LS_TYPE_SHAPE || ls_keys[key].type == LS_TYPE_AXES;
}
