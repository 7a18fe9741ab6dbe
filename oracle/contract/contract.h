/* The liberties that a backend may take. docs/contracts.md gives their meaning and the file format.
 */
#pragma once

#include "oracle/case/error.h"

#include <stdio.h>

enum {
    CONTRACT_FORMAT = 1,
};

typedef enum liberty {
    LIBERTY_ANY_NAN,
    LIBERTY_ZERO_SIGN,
    LIBERTY_FLUSH,
    LIBERTY_FMA,
    LIBERTY_RECIPROCAL,
    LIBERTY_ANY_ORDER,
    LIBERTY_ALGEBRA,
    LIBERTY_TOTAL,
} liberty;

extern const char *const liberty_names[LIBERTY_TOTAL];

#define EVERY_OP ((UINT64_C(1) << LS_OP_TOTAL) - 1)

/* An error is within the bound if it is within either part. */
typedef struct error_bound {
    int64_t ulp;
    double absolute;
} error_bound;

/* Zeroed, it allows nothing. It holds no pointers, so that it can cross between processes. */
typedef struct contract {
    uint64_t ops[LIBERTY_TOTAL]; /* a bit for each op that may take the liberty */
    error_bound bounds[LS_OP_TOTAL];
} contract;

static inline bool contract_grants(const contract *terms, liberty which, ls_op op) {
    return terms->ops[which] >> op & 1;
}

/* Whether the op does more than give or move cells. */
static inline bool op_computes(ls_op op) {
    return ls_op_folds(op) ||
           (ls_op_is_elementwise(op) && op != LS_OP_DETACH && op != LS_OP_KEEP_LEFT);
}

/* Whether the op's result is a sum, whose terms may cancel. */
static inline bool op_adds(ls_op op) {
    return op == LS_OP_ADD || op == LS_OP_SUB || op == LS_OP_DESCEND || op == LS_OP_SUM ||
           op == LS_OP_REDUCE_SUM || op == LS_OP_REDUCE_MEAN || op == LS_OP_MATMUL;
}

static inline bool is_bounded(error_bound bound) {
    return bound.ulp > 0 || bound.absolute > 0;
}

bool contract_is_strict(const contract *terms);

/* Adds whatever `more` allows. */
void contract_merge(contract *terms, const contract *more);

/* As case_read. */
bool contract_read(contract *terms, const char *text, size_t length, case_error *error);

/* The statements after the first, with `between` between them. */
void contract_write(FILE *out, const contract *terms, const char *between);
