/* The error rule of each op that computes: what the contracts need beyond its entry in ls_ops. */
#pragma once

#include "lib/ir/op.h"

/* How the allowed results of an elementwise op follow from those of its operands. */
typedef enum step_kind {
    STEP_MONOTONIC, /* The op is monotonic between the seams that corners.c lists. */
    STEP_PERIODIC,  /* It swings between -1 and 1 once in 2 pi. */
    STEP_POWER,     /* As STEP_MONOTONIC, for odd, even and fractional right operands apart. */
    STEP_COPY,
    STEP_NEGATION,
    STEP_MATCHING,
    STEP_FORMULA, /* The op's expansion is followed step by step. */
    /* typed.c has the rules for these three. */
    STEP_COMPARISON,
    STEP_CHOICE,
    STEP_CAST,
} step_kind;

/* What real algebra may do to the op. */
typedef enum rewrite_kind {
    REWRITE_NONE,
    REWRITE_SUM,
    REWRITE_PRODUCT,
    REWRITE_FUNCTION,    /* A rewrite moves the result by a few roundings of itself. */
    REWRITE_LOGARITHM,   /* A relative error in the operand becomes an absolute one. */
    REWRITE_EXPONENTIAL, /* The condition number grows with the operand. */
    REWRITE_POWER,       /* It may become e^(y log x), whose exponent is rounded. */
} rewrite_kind;

/* The numbers that an op can give at all. */
typedef enum range_kind {
    RANGE_ALL,
    RANGE_NOT_NEGATIVE,
    RANGE_FROM_MINUS_ZERO,
    RANGE_NOT_POSITIVE,
    RANGE_UNIT,        /* From 0 to 1. */
    RANGE_SIGNED_UNIT, /* From -1 to 1. */
} range_kind;

typedef struct error_rule {
    step_kind step;
    rewrite_kind rewrite;
    range_kind range;
    bool adds;              /* The result is a sum, whose terms may cancel. */
    bool selects;           /* The op compares, and passes one operand on as it is. */
    bool tests_equality;    /* The result jumps where an operand equals some one word. */
    bool has_steps;         /* The result jumps at each integer, or halfway between two. */
    bool if_less, if_equal; /* When a comparison is true. */
    bool has_pole;          /* The result is singular where the last operand is zero. */
    bool loses_near_zero;   /* Real libraries need an absolute error bound for the op. */
    /* The result before it is rounded, for an op that can overflow or underflow; or NULL. */
    double (*unrounded)(double left, double right);
    double (*slope)(double); /* The derivative of a periodic op. */
} error_rule;

/* The rule of a source, a move and most composites is all zeros. */
const error_rule *error_rule_of(ls_op op);

static inline bool op_adds(ls_op op) {
    return error_rule_of(op)->adds;
}
