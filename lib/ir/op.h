/* The op table: all that the two runtimes share about an op. The rest of the project learns the
 * ops from it too.
 *
 * Each family of ops has a list of rows in lib/ir/ops. A row is ROW(ID, name, arity, ...), where
 * the rest are fields of ls_op_info. The reference, the fast runtime and the contracts each expand
 * a list into a table of their own, by pasting `name`. So an op that one of them lacks stops the
 * build. */
#pragma once

#include "lib/ir/ops/composites.h"
#include "lib/ir/ops/elementwise.h"
#include "lib/ir/ops/folds.h"
#include "lib/ir/ops/moves.h"
#include "lib/ir/ops/sources.h"

#define LS_EACH_OP(ROW)                                                                            \
    LS_EACH_SOURCE(ROW)                                                                            \
    LS_EACH_ELEMENTWISE(ROW) LS_EACH_MOVE(ROW) LS_EACH_FOLD(ROW) LS_EACH_COMPOSITE(ROW)

#define LS_NUMBER_ROW(ID, ...) LS_ROW_OF_##ID,

enum {
    LS_EACH_OP(LS_NUMBER_ROW) LS_OP_TOTAL,
    LS_ANY_NUMBER = INT32_MAX,
    LS_MOST_ELEMENTWISE_PARENTS = 2,
};

/* How a result's shape and axes follow from the parents and attributes. */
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
    LS_RULE_NORMALISE, /* The result has the parent's shape, which must have the axis. */
    LS_RULE_SLICE,
    LS_RULE_COMPOSITE, /* The expansion decides. */
} ls_rule;

/* What an elementwise op makes of the bits of a NaN operand. */
typedef enum ls_nans {
    LS_NANS_VISIBLE, /* Any result may depend on them. This is always safe to say. */
    LS_NANS_KEPT,    /* They show only in a result that is a NaN. */
    LS_NANS_SETTLED, /* They never show: every NaN result is the one canonical word. */
} ls_nans;

typedef struct ls_op_info {
    const char *name;
    int arity;            /* The parents that the op needs. */
    int optional_parents; /* How many more it may take, or LS_ANY_NUMBER. */
    ls_rule rule;
    ls_nans nans;
    ls_key_set keys;      /* The attributes that the op needs. */
    ls_key_set optional;  /* The attributes that it takes, but can do without. */
    const char *onnx;     /* The one ONNX op that means the same, or NULL. */
    ls_expander *expand;  /* Spells the op in simpler ones, or is NULL. */
    bool only_copies;     /* This elementwise op gives its first parent's cells. */
    bool is_approximated; /* Real libraries give it with an error of some ulp. */
} ls_op_info;

extern const ls_op_info ls_ops[LS_OP_TOTAL];

/* Whether a number from a caller is an op. */
bool ls_op_exists(ls_op op);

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

static inline bool ls_op_is_composite(ls_op op) {
    return ls_ops[op].rule == LS_RULE_COMPOSITE;
}

#define LS_OR_IS_OP(ID, ...) || op == LS_OP_##ID

/* Whether each result cell is a cell of a parent, in another place. */
static inline bool ls_op_moves(ls_op op) {
    return false LS_EACH_MOVE(LS_OR_IS_OP);
}

/* Whether a result cell is computed from any number of a parent's cells. */
static inline bool ls_op_folds(ls_op op) {
    return false LS_EACH_FOLD(LS_OR_IS_OP);
}
