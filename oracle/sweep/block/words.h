/* The words of a sweep, and the order that they go in. */
#pragma once

#include "lib/tensor/type.h"

/* The words at `count` places from `first` on. Floats go by their bits or, `by_value`, from -nan
 * through -0 and +0 to nan. Integers always go by value. */
typedef struct word_range {
    ls_type type;
    bool by_value;
    uint64_t first, count;
} word_range;

/* The type may not be i64. */
word_range every_word_of(ls_type type);

/* These two use only the type and the order of `words`, and not its ends. */
float word_at(word_range words, uint64_t place);
uint64_t place_of(word_range words, float word);

typedef enum sweep_side {
    SWEEP_LEFT,
    SWEEP_RIGHT,
    /* The places count pairs: each left word in turn, with every word of the type on its right. */
    SWEEP_BOTH,
} sweep_side;

typedef struct sweep_order {
    word_range words;
    float partner; /* The operand that is not swept. */
    sweep_side side;
} sweep_order;

/* Fills in the operands of one call, which may be the same row twice. A short block is padded with
 * its last input. */
void sweep_fill(const sweep_order *block, float *const operands[2], int64_t count);
