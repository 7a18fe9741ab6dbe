/* Scalar expressions that are rewritten at random, by the laws of real numbers, as they are built.
 * Running out of memory here ends the process. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/tensor/arena.h"

/* A rewrite that an optimiser might be tempted by, and that real algebra does not allow. */
typedef enum overreach {
    OVERREACH_SCALE,
    OVERREACH_BIAS,
    OVERREACH_RELU,
    OVERREACH_EXPAND,
    OVERREACH_NONE,
} overreach;

/* A value, and the step that gave it. */
typedef struct expression {
    float word;
    ls_op op; /* LS_OP_SUM for any sum of `terms`, and LS_OP_CONST where no rewrite may look. */
    const struct expression *left, *right;
    const struct expression **terms;
    int64_t count;
} expression;

typedef struct rewriter {
    uint64_t seed, drawn;
    overreach beyond;
    int64_t room;   /* For expressions. Once it is used up, nothing more is rewritten. */
    int depth;      /* Of rewrites within rewrites. */
    ls_arena arena; /* It owns the expressions. */
} rewriter;

const expression *rewrite_word(rewriter *r, float word);

/* Of an elementwise op that has no attributes. A one-parent op ignores `right`. */
const expression *rewrite_step(rewriter *r, ls_op op, const expression *left,
                               const expression *right);

/* The sum keeps `terms`, which must come from rewrite_terms. It `is_alone` if no earlier op has a
 * part in them, as in a matmul of two inputs. */
const expression **rewrite_terms(rewriter *r, int64_t count);
const expression *rewrite_sum(rewriter *r, const expression **terms, int64_t count, bool is_alone);
