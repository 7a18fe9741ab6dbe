/* The liberties that a backend may take. docs/contracts.md gives their meaning and the file format.
 */
#pragma once

#include "oracle/case/error.h"

#include <stdio.h>

enum {
    CONTRACT_FORMAT = 2,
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

/* The words that a backend may be declared not to support. */
typedef enum exclusion {
    EXCLUDED_NAN,
    EXCLUDED_INFINITY,
    EXCLUSIONS,
} exclusion;

/* An error is within the bound if it is within either part. */
typedef struct error_bound {
    int64_t ulp;
    double absolute;
} error_bound;

/* A zeroed contract allows nothing. It holds no pointers, so that it can cross between
 * processes. */
typedef struct contract {
    op_set ops[LIBERTY_TOTAL]; /* The ops that may take each liberty. */
    error_bound bounds[LS_OP_TOTAL];
    op_set excluded[EXCLUSIONS]; /* The ops whose operands must not hold such words. */
} contract;

static inline bool contract_grants(const contract *terms, liberty which, ls_op op) {
    return ops_have(terms->ops[which], op);
}

/* Whether the op does more than give or move cells. */
static inline bool op_computes(ls_op op) {
    return ls_op_folds(op) || (ls_op_is_elementwise(op) && !ls_ops[op].only_copies);
}

static inline bool is_bounded(error_bound bound) {
    return bound.ulp > 0 || bound.absolute > 0;
}

/* Whether the contract allows no other result than the reference's. It may exclude some cases. */
bool contract_is_strict(const contract *terms);

/* Adds whatever `more` allows. */
void contract_merge(contract *terms, const contract *more);

/* Parses the text of a contract file. Reports errors as case_read does. */
bool contract_read(contract *terms, const char *text, size_t length, case_error *error);

/* Writes the contract's liberties and bounds, separated by `between`. They need only format 1. */
void contract_write(FILE *out, const contract *terms, const char *between);
