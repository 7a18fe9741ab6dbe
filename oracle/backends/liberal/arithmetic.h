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
    EXCESS_TRUNCATION,
    EXCESS_NARROW_FLUSH,
    EXCESS_UNDEFINED_CAST,
    EXCESS_VARIANCE,
    EXCESS_ATTENTION,
    EXCESS_PLACE,
    EXCESS_NONE,
} excess;

typedef struct liberal_choices {
    uint64_t seed, drawn;
    excess beyond;
    bool has_cast_freely; /* Some cast was undefined. */
} liberal_choices;

/* A word, and the product that it was rounded from, if any. */
typedef struct term {
    float word;
    bool is_product;
    float factors[2];
} term;

/* A random number below `sides`. */
uint64_t liberal_roll(liberal_choices *w, uint64_t sides);

/* Applies the liberties that any result may take: flushing, either zero and any NaN. */
float liberal_result(liberal_choices *w, float word);

/* A word that is only moved keeps its bits. */
float liberal_move(liberal_choices *w, float word);

term liberal_elementwise(liberal_choices *w, ls_op op, const ls_attrs *attrs, term left,
                         term right);

/* An exp as far off as `loose` lets that of a softmax be. */
float liberal_exp(liberal_choices *w, float x);

/* These two functions overwrite their terms. */
float liberal_reduce(liberal_choices *w, ls_op op, term *terms, int64_t count);
void liberal_softmax(liberal_choices *w, ls_op op, term *line, int64_t count);

/* Replaces each term by the sum up to it. */
void liberal_scan(liberal_choices *w, term *line, int64_t count);
