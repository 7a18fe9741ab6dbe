/* The liberties that a backend may take. docs/contracts.md gives their meaning and the file format.
 */
#pragma once

#include "oracle/case/error.h"

#include <stdio.h>

enum {
    CONTRACT_FORMAT = 5,
};

typedef enum liberty {
    LIBERTY_ANY_NAN,
    LIBERTY_ZERO_SIGN,
    LIBERTY_FLUSH,
    LIBERTY_FMA,
    LIBERTY_RECIPROCAL,
    LIBERTY_ANY_ORDER,
    LIBERTY_ALGEBRA,
    /* The liberties from here on need format 3. */
    LIBERTY_EXTRA_PRECISION,
    LIBERTY_DOUBLE_ROUNDING,
    LIBERTY_SATURATE,
    LIBERTY_UNDEFINED_CAST,
    LIBERTY_TF32_OPERANDS,
    LIBERTY_BF16_OPERANDS,
    LIBERTY_F16_ACCUMULATOR,
    LIBERTY_BF16_ACCUMULATOR,
    /* These need format 4. */
    LIBERTY_F16_FACTORS,
    LIBERTY_BF16_FACTORS,
    LIBERTY_NARROW_BACKWARD,
    /* These need format 5. */
    LIBERTY_FOLDED_CONSTANTS,
    LIBERTY_NARROW_SCORES,
    LIBERTY_TOTAL,
} liberty;

/* The oldest format that has the liberty. */
static inline int format_of_liberty(liberty which) {
    if (which < LIBERTY_F16_FACTORS)
        return which < LIBERTY_EXTRA_PRECISION ? 1 : 3;
    return which < LIBERTY_FOLDED_CONSTANTS ? 4 : 5;
}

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
    /* What the lines that end in `for TYPE` add. Such a bound counts in the ulp of its type, which
     * is a narrow float. */
    op_set typed_ops[LS_TYPE_TOTAL][LIBERTY_TOTAL];
    error_bound typed_bounds[LS_F8E5M2 + 1][LS_OP_TOTAL];
} contract;

static inline bool contract_grants(const contract *terms, liberty which, ls_op op) {
    return ops_have(terms->ops[which], op);
}

/* Whether some line gives the liberty to some op, of any type. */
bool contract_mentions(const contract *terms, liberty which);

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

/* Writes the contract's liberties and bounds, separated by `between`. */
void contract_write(FILE *out, const contract *terms, const char *between);

/* The oldest format that holds what contract_write writes. */
int contract_format_of(const contract *terms);
