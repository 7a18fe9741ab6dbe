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
    int64_t room;   /* How many more expressions may be made before rewriting stops. */
    int depth;      /* How deeply the current rewrite is nested. */
    ls_arena arena; /* The arena owns the expressions. */
} rewriter;

const expression *rewrite_word(rewriter *r, float word);

/* Builds the expression of an elementwise op without attributes. A one-parent op ignores
 * `right`. */
const expression *rewrite_step(rewriter *r, ls_op op, const expression *left,
                               const expression *right);

/* rewrite_sum keeps `terms`, which must come from rewrite_terms. `is_alone` says that no earlier op
 * has a part in the terms, as in a matmul of two inputs. */
const expression **rewrite_terms(rewriter *r, int64_t count);
const expression *rewrite_sum(rewriter *r, const expression **terms, int64_t count, bool is_alone);
