/* Arithmetic that takes liberties at random. */
#pragma once

#include "lib/ir/attrs.h"

typedef enum excess {
    EXCESS_NAN,
    EXCESS_ZERO,
    EXCESS_FLUSH,
    EXCESS_FMA,
    EXCESS_RECIPROCAL,
    EXCESS_ORDER,
    EXCESS_ULP,
    EXCESS_ABSOLUTE,
    EXCESS_SOFTMAX,
    EXCESS_RANGE,
    EXCESS_SIGN,
    EXCESS_MOVE,
    EXCESS_NONE,
} excess;

typedef struct whim {
    uint64_t seed, drawn;
    excess beyond;
} whim;

/* A word, and the product that it was rounded from, if any. */
typedef struct term {
    float word;
    bool is_product;
    float factors[2];
} term;

/* What may become of any result. */
float whim_result(whim *w, float word);

/* A word that is only moved keeps its bits. */
float whim_move(whim *w, float word);

term whim_elementwise(whim *w, ls_op op, const ls_attrs *attrs, term left, term right);

/* These use their terms up. */
float whim_reduce(whim *w, ls_op op, term *terms, int64_t count);
void whim_softmax(whim *w, ls_op op, term *line, int64_t count);
