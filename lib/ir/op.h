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
#include "lib/ir/ops/gradient.h"
#include "lib/ir/ops/indexing.h"
#include "lib/ir/ops/moves.h"
#include "lib/ir/ops/sources.h"

#define LS_EACH_OP(ROW)                                                                            \
    LS_EACH_SOURCE(ROW)                                                                            \
    LS_EACH_ELEMENTWISE(ROW)                                                                       \
    LS_EACH_MOVE(ROW)                                                                              \
    LS_EACH_INDEXING(ROW) LS_EACH_FOLD(ROW) LS_EACH_COMPOSITE(ROW) LS_EACH_GRADIENT(ROW)

#define LS_NUMBER_ROW(ID, ...) LS_ROW_OF_##ID,

enum {
    LS_EACH_OP(LS_NUMBER_ROW) LS_OP_TOTAL,
    LS_ANY_NUMBER = INT32_MAX,
    LS_MOST_ELEMENTWISE_PARENTS = 3,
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
    LS_RULE_WINDOWS,
    LS_RULE_PAD,
    LS_RULE_GATHER,
    LS_RULE_SCATTER,
    LS_RULE_LOCATE, /* A reduction along one axis, which must have cells. */
    LS_RULE_SCAN,   /* The result has the parent's shape, and each cell folds the terms up to it. */
    LS_RULE_COMPOSITE, /* The expansion decides. */
} ls_rule;

/* What an elementwise op makes of the bits of a NaN operand. */
typedef enum ls_nans {
    LS_NANS_VISIBLE, /* Any result may depend on them. This is always safe to say. */
    LS_NANS_KEPT,    /* They show only in a result that is a NaN. */
    LS_NANS_SETTLED, /* They never show: every NaN result is the one canonical word. */
} ls_nans;

/* How a result's type follows from those of the parents. */
typedef enum ls_typing {
    LS_TYPING_KEPT,     /* The parents have one type, which is the result's. */
    LS_TYPING_COMPARED, /* The parents have one type, and the result is bool. */
    LS_TYPING_SELECTED, /* The first parent is bool, and the others have the result's type. */
    LS_TYPING_GIVEN,    /* The attribute `type` is the result's. */
    LS_TYPING_WIDENED,  /* As LS_TYPING_KEPT, but any pair of 8-bit integers gives i32. */
    LS_TYPING_LOCATED,  /* The result is i64. */
    LS_TYPING_EXPANDED, /* The expansion checks the parents after the first, and decides. */
} ls_typing;

typedef struct ls_op_info {
    const char *name;
    int arity;            /* The parents that the op needs. */
    int optional_parents; /* How many more it may take, or LS_ANY_NUMBER. */
    ls_rule rule;
    ls_nans nans;
    ls_type_set types; /* Those that its parents may have, besides F32. */
    ls_typing typing;
    size_t index_parent;  /* The parent that holds indices, which are i32 or i64; or 0 for none. */
    size_t mask_parent;   /* A parent that may be bool, whatever the others are; or 0 for none. */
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

static inline bool ls_op_takes_type(ls_op op, ls_type type) {
    return ls_types_have(ls_ops[op].types | LS_ONLY(LS_F32), type);
}

/* The parent whose type says what the op computes in. That of a `where` is not its condition. */
static inline size_t ls_op_typed_parent(ls_op op) {
    return ls_ops[op].typing == LS_TYPING_SELECTED;
}

static inline bool ls_op_has_indices_in(ls_op op, size_t parent) {
    return parent > 0 && parent == ls_ops[op].index_parent;
}

static inline bool ls_op_has_mask_in(ls_op op, size_t parent) {
    return parent > 0 && parent == ls_ops[op].mask_parent;
}

/* Whether each result cell of an elementwise op is the word of a parent, whatever its type. */
static inline bool ls_op_passes_words(ls_op op) {
    return ls_ops[op].only_copies || ls_ops[op].typing == LS_TYPING_SELECTED;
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

/* Whether an elementwise op computes a number, and so rounds it if its type is a narrow float. */
static inline bool ls_op_rounds(ls_op op) {
    return false LS_EACH_ARITHMETIC(LS_OR_IS_OP) LS_EACH_FUNCTION(LS_OR_IS_OP);
}

/* Whether each result cell is a cell of a parent, in another place. */
static inline bool ls_op_moves(ls_op op) {
    return false LS_EACH_MOVE(LS_OR_IS_OP);
}

/* Whether the op is a pad, a gather or a scatter: no strides describe where its cells come from. */
static inline bool ls_op_indexes(ls_op op) {
    return false LS_EACH_INDEXING(LS_OR_IS_OP);
}

/* Whether a result cell is computed from any number of a parent's cells. */
static inline bool ls_op_folds(ls_op op) {
    return false LS_EACH_FOLD(LS_OR_IS_OP);
}
